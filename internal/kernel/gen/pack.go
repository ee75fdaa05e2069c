package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A pack is the registers that hold one quantity for several vectors of entries.
// An operation on packs is emitted for each in turn, which interleaves independent
// chains of instructions. A pack of one, such as a constant, serves them all.
type pack []reg.VecVirtual

func (p pack) at(i int) reg.VecVirtual { return p[i%len(p)] }

// A binary is an instruction in Go's order of operands: y, x, then x op y.
type binary = func(...Op)

func (t *tier) load(m Mem) reg.VecVirtual {
	v := t.vector()
	VMOVUPD(m, v)
	return v
}

func (t *tier) broadcast(m Mem) reg.VecVirtual {
	v := t.vector()
	VBROADCASTSD(m, v)
	return v
}

func (t *tier) zero() reg.VecVirtual {
	v := t.vector()
	VXORPD(v, v, v)
	return v
}

// repeat returns a pack of n registers, each made by f.
func repeat(n int, f func(i int) reg.VecVirtual) pack {
	p := make(pack, n)
	for i := range p {
		p[i] = f(i)
	}
	return p
}

// parameter returns a float64 parameter in every lane.
func (t *tier) parameter(name string) pack {
	basic, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return pack{t.broadcast(basic.Addr)}
}

var words = map[uint64]Mem{}

// bits returns a word in every lane.
func (t *tier) bits(word uint64) pack {
	if _, known := words[word]; !known {
		words[word] = ConstData(fmt.Sprintf("word%016x", word), U64(word))
	}
	return pack{t.broadcast(words[word])}
}

// number returns x in every lane.
func (t *tier) number(x float64) pack { return t.bits(math.Float64bits(x)) }

// numbers returns x in n registers, for an instruction that overwrites them.
func (t *tier) numbers(n int, x float64) pack {
	return repeat(n, func(int) reg.VecVirtual { return t.number(x)[0] })
}

const signBit = 1 << 63

// apply returns x op y in new registers.
func (t *tier) apply(op binary, x, y pack) pack {
	return repeat(max(len(x), len(y)), func(i int) reg.VecVirtual {
		v := t.vector()
		op(y.at(i), x.at(i), v)
		return v
	})
}

// update sets x = x op y, and returns x.
func update(op binary, x, y pack) pack {
	for i := range x {
		op(y.at(i), x[i], x[i])
	}
	return x
}

// shifted returns the words of x shifted by op.
func (t *tier) shifted(op binary, x pack, places uint64) pack {
	return repeat(len(x), func(i int) reg.VecVirtual {
		v := t.vector()
		op(Imm(places), x[i], v)
		return v
	})
}

// addProduct sets sum += x·y with one rounding, and returns sum.
func addProduct(sum, x, y pack) pack {
	for i := range sum {
		VFMADD231PD(y.at(i), x.at(i), sum[i])
	}
	return sum
}

// horner sets p = p·x + c with one rounding, and returns p.
func horner(p, x, c pack) pack {
	for i := range p {
		VFMADD213PD(c.at(i), x.at(i), p[i])
	}
	return p
}

// polynomial returns c[0] + c[1]·x + …, by Horner's rule.
func (t *tier) polynomial(x pack, c ...float64) pack {
	p := t.numbers(len(x), c[len(c)-1])
	for i := len(c) - 2; i >= 0; i-- {
		horner(p, x, t.number(c[i]))
	}
	return p
}

// atLeast and atMost bound x in place. The processor returns the second operand
// if either is NaN, so that must be x.
func atLeast(x, low pack) pack { return bound(VMAXPD, x, low) }
func atMost(x, high pack) pack { return bound(VMINPD, x, high) }

func bound(op binary, x, limit pack) pack {
	for i := range x {
		op(x[i], limit.at(i), x[i])
	}
	return x
}
