// Package iterate holds the weights of a method that samples rows, in the form in
// which its steps cost least. A method is written once, against [State], and
// paths.go chooses the form: whole vectors for any finite sum, or for a linear
// model a lazy one whose steps touch only the non-zeros of the sampled rows.
package iterate

// A State holds the weights x, an estimate g of the gradient, and one more vector
// y that starts at zero: a velocity, an average or a sum of gradients.
type State interface {
	// ClipAndDecay prepares the next update. Unless clip is 0, it limits the norm of
	// g, with the penalty's gradient, to clip. It multiplies the weights, biases aside,
	// by 1 − decay. [Use] must announce either.
	ClipAndDecay(clip, decay float64)
	// Move updates y and x from g.
	Move(m *Move)
	// Vectors returns x and y, for reading.
	Vectors() (x, y []float64)

	// Sample sets g to the mean gradient at x of the losses of upcoming[:size]. The
	// rest of upcoming are the rows that come next.
	Sample(upcoming []int32, size int)
	// Exchange keeps g for the sampled rows, which always come together as that
	// group, and subtracts from g what was kept for them before.
	Exchange(group int)
	// Anchor notes x, and sets y to the mean gradient of all the losses there.
	Anchor()
	// SubtractAnchored subtracts from g the same rows' gradient at the anchor.
	SubtractAnchored()

	// Descends tells whether ℓ(x − g/L) ≤ ℓ(x) − ‖g‖²/2L for the sampled loss ℓ. That
	// holds for every L from the Lipschitz constant of ∇ℓ up.
	Descends(lipschitz float64) bool
	// Agreement returns the product of g with the g of the previous call.
	Agreement() float64
	// Zero tells whether g is zero.
	Zero() bool
}

// A Move replaces y and then x, each by a linear combination. That of x sees the
// new y. Being linear, it can be put off for the features that a sparse row lacks.
type Move struct{ Y, X Combination }

// A Combination holds the coefficients of x, y, g and the penalty's gradient.
type Combination struct{ X, Y, G, Penalty float64 }

// KeepY returns the combination that leaves y alone.
func KeepY() Combination { return Combination{Y: 1} }

// Downhill returns the combination x − step·(g + penalty).
func Downhill(step float64) Combination { return Combination{X: 1, G: -step, Penalty: -step} }

// factor returns the coefficient of a weight with that penalty.
func (c Combination) factor(penalty float64) float64 { return c.X + float64(c.Penalty*penalty) }

// matrix returns what the move does to a weight with that penalty, g aside.
func (m *Move) matrix(penalty float64) pairMap {
	yx := m.Y.factor(penalty)
	return pairMap{m.X.factor(penalty) + float64(m.X.Y*yx), m.X.Y * m.Y.Y, yx, m.Y.Y}
}

// gains returns the coefficients of g in the new x and y.
func (m *Move) gains() (x, y float64) { return m.X.G + float64(m.X.Y*m.Y.G), m.Y.G }

// AllRows returns the rows from 0 to n − 1.
func AllRows(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}
