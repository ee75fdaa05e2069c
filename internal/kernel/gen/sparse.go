package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func defineSparse() {
	const signature = "func(a *Matrix, y []float64, index []int32, values []float64) int"
	define("sparseVecMat", signature, func(t *tier) {
		t.bands(func(b band) {
			sums := t.zeros(b.vectors * t.width)
			b.eachEntry(func(row reg.Register, value pack) {
				for j := range sums {
					addProduct(sums[j:j+1], value, b.read(row, j))
				}
			})
			for j, sum := range sums {
				b.write(b.y, j, sum)
			}
		})
	})
	define("sparseRankOne", signature, func(t *tier) {
		t.bands(func(b band) {
			y := repeat(b.vectors, func(j int) reg.VecVirtual { return b.read(b.y, j)[0] })
			b.eachEntry(func(row reg.Register, value pack) {
				for j := range y {
					b.write(row, j, addProduct(b.read(row, j), value, y[j:j+1])[0])
				}
			})
		})
	})
}

// A band is up to eight registers' worth of the columns of A, and of y.
type band struct {
	*tier
	vectors int
	last    *part        // of the last register; nil if that is full
	ragged  reg.Register // the columns in it
	matrix  reg.Register
	y, top  reg.Register // the band's first entries in y and in the first row
	left    reg.Register // entries of the sparse vector
	done    LabelRef
}

// bands covers the columns, the last of them with a single band so that the
// sparse vector is read as seldom as possible, and returns the entries left.
func (t *tier) bands(body func(b band)) {
	const most = 8
	b := band{tier: t, vectors: most, matrix: Load(Param("a"), GP64()), y: Load(Param("y").Base(), GP64()), left: zeroed(), done: newLabel("done")}
	b.top = whole(field(b.matrix, "Matrix_Data"))
	cols := whole(field(b.matrix, "Matrix_Cols"))
	whileAtLeast(cols, most*t.width, func() {
		body(b)
		ADDQ(U32(8*most*t.width), b.y)
		ADDQ(U32(8*most*t.width), b.top)
	})
	for b.vectors = 1; b.vectors <= most; b.vectors++ {
		CMPQ(cols, U32(b.vectors*t.width))
		unless(JG, func() {
			b.last, b.ragged = nil, whole(cols)
			ANDQ(U32(t.width-1), b.ragged)
			unless(JNZ, func() {
				TESTQ(cols, cols)
				unless(JZ, func() { body(b) })
				JMP(b.done)
			})
			b.last = new(t.part(b.ragged))
			body(b)
			JMP(b.done)
		})
	}
	mark(b.done)
	Store(b.left, ReturnIndex(0))
}

func (b band) read(base reg.Register, j int) pack {
	m := Mem{Base: base, Disp: 8 * b.width * j}
	if b.last != nil && j == b.vectors-1 {
		return pack{b.last.load(m)}
	}
	return pack{b.load(m)}
}

func (b band) write(base reg.Register, j int, v reg.VecVirtual) {
	m := Mem{Base: base, Disp: 8 * b.width * j}
	if b.last != nil && j == b.vectors-1 {
		b.last.store(b.ragged, pack{v}, []Mem{m})
		return
	}
	VMOVUPD(v, m)
}

// eachEntry runs body with the address of each entry's row, and its value in every lane.
func (b band) eachEntry(body func(row reg.Register, value pack)) {
	index, values := Load(Param("index").Base(), GP64()), Load(Param("values").Base(), GP64())
	Load(Param("index").Len(), b.left)
	whileAtLeast(b.left, 1, func() {
		row := GP64()
		MOVLQSX(Mem{Base: index}, row)
		CMPQ(row, field(b.matrix, "Matrix_Rows"))
		JAE(b.done)
		IMULQ(field(b.matrix, "Matrix_Stride"), row)
		LEAQ(at(b.top, row), row)
		body(row, pack{b.broadcast(Mem{Base: values})})
		ADDQ(Imm(4), index)
		ADDQ(Imm(8), values)
	})
}
