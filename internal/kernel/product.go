package kernel

// Update says what a product does to its destination, which must not overlap
// either factor.
type Update int

// The destination is replaced by the product, gains it or loses it.
const (
	Assign Update = iota
	Plus
	Minus
)

// product describes C (update) A·B or A·Bᵀ, with C of rows × cols. Entry (i, k)
// of A is a[i*aRow+k*aStep], so that A may be a transpose.
type product struct {
	c, a, b           []float64
	rows, cols, depth int
	cRow, bRow        int
	aRow, aStep       int
	update            Update
}

// Long products are cut so that a panel of B stays in the first cache, and the
// block of A that passes over it in the second.
const (
	blockDepth = 128
	blockRows  = 192
)

// multiply is gemm, by blocks if the product is large.
func multiply(p *product) {
	if p.depth <= blockDepth && p.rows <= blockRows || p.cols == 0 || p.depth == 0 {
		gemm(p)
		return
	}
	block, pieces := *p, (p.depth+blockDepth-1)/blockDepth
	step := (p.depth + pieces - 1) / pieces
	for i := 0; i < p.rows; i += blockRows {
		block.c, block.rows, block.update = p.c[i*p.cRow:], min(blockRows, p.rows-i), p.update
		for k := 0; k < p.depth; k += step {
			block.a, block.b, block.depth = p.a[i*p.aRow+k*p.aStep:], p.b[k*p.bRow:], min(step, p.depth-k)
			gemm(&block)
			block.update = max(block.update, Plus)
		}
	}
}

// MulAB updates C with A·B. Each entry is one chain of fused multiply-adds in
// the order of the inner index, starting from the old entry, so splitting a
// product along any dimension changes no bit but the sign of a zero. It is vectorised along the rows
// of B and C, and is the fastest form unless those are very short.
func MulAB(c Matrix, update Update, a, b Matrix) {
	a.check(c.Rows, b.Rows)
	b.check(a.Cols, c.Cols)
	c.check(a.Rows, b.Cols)
	if b.Rows == 1 && update == Assign && a.Stride == 1 && c.Stride == c.Cols { // an outer product
		SetOuter(c.Data, a.Data[:a.Rows], b.Data[:b.Cols])
		return
	}
	multiply(&product{c.Data, a.Data, b.Data, c.Rows, c.Cols, b.Rows, c.Stride, b.Stride, a.Stride, 1, update})
}

// MulAtB updates C with Aᵀ·B, as MulAB would.
func MulAtB(c Matrix, update Update, a, b Matrix) {
	a.check(b.Rows, c.Rows)
	b.check(a.Rows, c.Cols)
	c.check(a.Cols, b.Cols)
	multiply(&product{c.Data, a.Data, b.Data, c.Rows, c.Cols, b.Rows, c.Stride, b.Stride, 1, a.Stride, update})
}

// MulABt updates C with A·Bᵀ. Each entry is a dot product in eight lanes. It is
// vectorised along the rows of A and B, and suits long ones.
func MulABt(c Matrix, update Update, a, b Matrix) {
	a.check(c.Rows, b.Cols)
	b.check(c.Cols, a.Cols)
	c.check(a.Rows, b.Rows)
	if c.Cols == 1 && c.Stride == 1 { // the kernel works on several rows of B at once
		a, b, c.Rows, c.Cols = b, a, 1, c.Rows
	}
	dots(&product{c.Data, a.Data, b.Data, c.Rows, c.Cols, b.Cols, c.Stride, b.Stride, a.Stride, 1, update})
}

// MatVec updates y with A·x, as MulABt would.
func MatVec(y []float64, update Update, a Matrix, x []float64) {
	a.check(len(y), len(x))
	dots(&product{y, x, a.Data, 1, len(y), len(x), 0, a.Stride, 0, 1, update})
}

// VecMat updates y with xᵀ·A, that is Aᵀ·x, as MulAB would.
func VecMat(y []float64, update Update, x []float64, a Matrix) {
	a.check(len(x), len(y))
	multiply(&product{y, x, a.Data, 1, len(y), len(x), 0, a.Stride, 0, 1, update})
}

// The products below are those of one row of data with a layer's weights w, which have
// no gaps between their rows. They spare the caller a Matrix, whose copies would cost
// as much as so small a product.

// SetVecMat is VecMat with Assign, for the len(x) × len(y) matrix in w.
func SetVecMat(y, x, w []float64) {
	multiply(&product{y, x, w[: len(x)*len(y) : len(w)], 1, len(y), len(x), 0, len(y), 0, 1, Assign})
}

// SetMatVec is MatVec with Assign, for the len(y) × len(x) matrix in w.
func SetMatVec(y, w, x []float64) {
	dots(&product{y, x, w[: len(x)*len(y) : len(w)], 1, len(y), len(x), 0, len(x), 0, 1, Assign})
}

// SetOuter stores the len(x) × len(y) matrix x·yᵀ in w.
func SetOuter(w, x, y []float64) { outer(w[:len(x)*len(y):len(w)], x, y) }

// symmetricStrip is the height of the strips that cover a triangle.
const symmetricStrip = 12

// MulAtA updates the upper triangle of C with that of Aᵀ·A, at about half the
// cost of MulAtB. It also writes some entries below the diagonal.
func MulAtA(c Matrix, update Update, a Matrix) {
	for i, n := 0, a.Cols; i < n; i += symmetricStrip {
		height := min(symmetricStrip, n-i)
		MulAtB(c.View(i, i, height, n-i), update, a.View(0, i, a.Rows, height), a.View(0, i, a.Rows, n-i))
	}
}

// MulAAt updates the upper triangle of C with that of A·Aᵀ, at about half the
// cost of MulABt. It also writes some entries below the diagonal.
func MulAAt(c Matrix, update Update, a Matrix) {
	for i, n := 0, a.Rows; i < n; i += symmetricStrip {
		height := min(symmetricStrip, n-i)
		MulABt(c.View(i, i, height, n-i), update, a.View(i, 0, height, a.Cols), a.View(i, 0, n-i, a.Cols))
	}
}
