package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A tier is an instruction set. The two differ in the width of a register, in how
// they load and store a part of one, and in one step of adding up its lanes.
// AVX-512 keeps to its F, DQ and VL subsets.
type tier struct {
	width  int // numbers in a register
	vector func() reg.VecVirtual
}

var (
	avx2   = &tier{4, YMM}
	avx512 = &tier{8, ZMM}
)

// A part is the first lanes of a register, at least one and fewer than all.
type part struct {
	*tier
	mask reg.Register // an opmask for AVX-512; for AVX2, the address of a vector mask
}

var maskTable Mem

// part prepares the first count lanes.
func (t *tier) part(count reg.Register) part {
	if maskTable.Base == nil { // eight words of ones, then eight of zeros
		maskTable = GLOBL("masks", RODATA|NOPTR)
		for i := range 16 {
			DATA(8*i, I64(i/8-1))
		}
	}
	mask, back := address(maskTable.Offset(64)), inBytes(count)
	SUBQ(back, mask)
	if t == avx2 {
		return part{t, mask}
	}
	opmask := K()
	VPMOVQ2M(t.load(Mem{Base: mask}), opmask)
	return part{t, opmask}
}

// load reads the part, and gives zeros in the other lanes without touching
// their memory.
func (p part) load(m Mem) reg.VecVirtual {
	v := p.vector()
	if p.tier == avx512 {
		VMOVUPD_Z(m, p.mask, v)
	} else {
		VMOVUPD(Mem{Base: p.mask}, v)
		VMASKMOVPD(m, v, v)
	}
	return v
}

// store writes the part of each register, which it may spoil. count must be what
// the part was made from. AVX2 branches on it, as its masked store is slow on AMD's
// processors.
func (p part) store(count reg.Register, values []reg.VecVirtual, places []Mem) {
	if p.tier == avx512 {
		for i, v := range values {
			VMOVUPD(v, p.mask, places[i])
		}
		return
	}
	done := newLabel("stored")
	CMPQ(count, Imm(2))
	unless(JB, func() {
		for i, v := range values {
			VMOVUPD(v.AsX(), places[i])
		}
		JE(done)
		for i, v := range values {
			VEXTRACTF128(Imm(1), v, v.AsX())
			VMOVSD(v.AsX(), places[i].Offset(16))
		}
		JMP(done)
	})
	for i, v := range values {
		VMOVSD(v.AsX(), places[i])
	}
	mark(done)
}

// An access reads and writes the lanes that one step of a loop works on.
type access struct {
	load  func(Mem) reg.VecVirtual
	store func(reg.VecVirtual, Mem)
}

// leftovers runs step on the last count entries of an entrywise operation, fewer
// than a register holds, from the given index. AVX2 takes two and then one, so that
// a later load of the same entries can be served from the store buffer.
func (t *tier) leftovers(count, index reg.Register, step func(access)) {
	if t == avx512 {
		p := t.part(count)
		step(access{p.load, func(v reg.VecVirtual, m Mem) { VMOVUPD(v, p.mask, m) }})
		return
	}
	for i, move := range []func(...Op){VMOVUPD, VMOVSD} {
		TESTQ(U32(2-i), count)
		unless(JZ, func() {
			step(access{
				func(m Mem) reg.VecVirtual { return loadLow(move, m) },
				func(v reg.VecVirtual, m Mem) { move(v.AsX(), m) },
			})
			ADDQ(Imm(2), index)
		})
	}
}

// loadLow loads into the low half of a YMM register. The processor clears the
// rest, which avo does not know: the idiom before it, which costs nothing, says so.
func loadLow(move func(...Op), m Mem) reg.VecVirtual {
	v := avx2.zero()
	move(m, v.AsX())
	return v
}

// narrow combines, by op, the upper half of the lanes with the lower until four
// are left.
func (t *tier) narrow(op binary, lanes pack) reg.VecVirtual {
	for len(lanes) > 1 {
		half := len(lanes) / 2
		for i := range half {
			op(lanes[i+half], lanes[i], lanes[i])
		}
		lanes = lanes[:half]
	}
	if t == avx2 {
		return lanes[0]
	}
	four := YMM()
	VEXTRACTF64X4(Imm(1), lanes[0], four)
	op(four, lanes[0].AsY(), four)
	return four
}
