package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// defineTranspose emits the transpose of a matrix of at least 4 × 4, by blocks of
// that size in both tiers. Strips of eight rows fill whole cache lines of dst. The
// last strip, and the last block of each, overlap the one before.
func defineTranspose() {
	define("transpose", "func(dst, a *Matrix)", func(*tier) {
		dst, a := Load(Param("dst"), GP64()), Load(Param("a"), GP64())
		from, to := newStrided(field(a, "Matrix_Stride")), newStrided(field(dst, "Matrix_Stride"))
		strips := func(height int) {
			cover(field(a, "Matrix_Rows"), height, func(i reg.Register) {
				cover(field(a, "Matrix_Cols"), 4, func(j reg.Register) {
					source, target := entry(a, from, i, j), entry(dst, to, j, i)
					for block := range height / 4 {
						transposeBlock(to, target, 32*block, from, source)
						from.skip(source)
					}
				})
			})
		}
		done := newLabel("done")
		CMPQ(field(a, "Matrix_Rows"), Imm(8))
		unless(JL, func() {
			strips(8)
			JMP(done)
		})
		strips(4)
		mark(done)
	})
}

// cover runs body at 0, step, 2·step, …, and last at size − step.
func cover(size Mem, step int, body func(i reg.Register)) {
	i, last := zeroed(), whole(size)
	SUBQ(U32(step), last)
	loop, done := newLabel("cover"), newLabel("covered")
	mark(loop)
	body(i)
	CMPQ(i, last)
	JGE(done)
	ADDQ(U32(step), i)
	CMPQ(i, last)
	JLE(loop)
	MOVQ(last, i)
	JMP(loop)
	mark(done)
}

// entry returns the address of entry (i, j) of a matrix.
func entry(matrix reg.Register, rows strided, i, j reg.Register) reg.Register {
	place := whole(rows.stride)
	IMULQ(i, place)
	ADDQ(field(matrix, "Matrix_Data"), place)
	LEAQ(at(place, j), place)
	return place
}

func transposeBlock(to strided, target reg.Register, offset int, from strided, source reg.Register) {
	for half := range 2 {
		// Two columns of rows 0 and 2, and of rows 1 and 3.
		pairs := repeat(2, func(i int) reg.VecVirtual {
			v := YMM()
			VBROADCASTF128(from.row(source, i).Offset(16*half), v)
			VINSERTF128(Imm(1), from.row(source, i+2).Offset(16*half), v, v)
			return v
		})
		for j, unpack := range []binary{VUNPCKLPD, VUNPCKHPD} {
			VMOVUPD(avx2.apply(unpack, pairs[:1], pairs[1:])[0], to.row(target, 2*half+j).Offset(offset))
		}
	}
}
