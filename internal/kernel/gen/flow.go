package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var labels int

func newLabel(name string) LabelRef {
	labels++
	return LabelRef(fmt.Sprintf("%s%d", name, labels))
}

func mark(label LabelRef) { Label(string(label)) }

// unless emits code that the jump passes over.
func unless(jump func(Op), body func()) {
	skip := newLabel("skip")
	jump(skip)
	body()
	mark(skip)
}

// whileAtLeast runs body, and takes step from count, as long as count ≥ step.
func whileAtLeast(count reg.Register, step int, body func()) {
	CMPQ(count, U32(step))
	unless(JL, func() {
		loop := newLabel("loop")
		mark(loop)
		body()
		SUBQ(U32(step), count)
		CMPQ(count, U32(step))
		JGE(loop)
	})
}

// whole returns a new register with the value of op.
func whole(op Op) reg.GPVirtual {
	r := GP64()
	MOVQ(op, r)
	return r
}

func zeroed() reg.GPVirtual {
	r := GP64()
	XORQ(r, r)
	return r
}

// address returns a new register with the address of m.
func address(m Mem) reg.GPVirtual {
	r := GP64()
	LEAQ(m, r)
	return r
}

// at is the number at index i from base.
func at(base, i reg.Register) Mem { return Mem{Base: base, Index: i, Scale: 8} }

// field is a field of the Go struct that p points to, named as go_asm.h names it:
// "product_rows". That of a slice is its address.
func field(p reg.Register, name string) Mem { return Mem{Base: p, Symbol: Symbol{Name: name}} }

// inBytes returns a new register with 8 times the value of op.
func inBytes(op Op) reg.GPVirtual {
	r := whole(op)
	SHLQ(Imm(3), r)
	return r
}

// strided addresses up to four rows that lie a stride apart.
type strided struct{ stride, triple reg.Register }

func newStrided(elements Op) strided {
	stride := inBytes(elements)
	return strided{stride, address(Mem{Base: stride, Index: stride, Scale: 2})}
}

func (s strided) row(base reg.Register, i int) Mem {
	return [...]Mem{
		{Base: base},
		{Base: base, Index: s.stride, Scale: 1},
		{Base: base, Index: s.stride, Scale: 2},
		{Base: base, Index: s.triple, Scale: 1},
	}[i]
}

// skip moves base on by four rows.
func (s strided) skip(base reg.Register) { LEAQ(Mem{Base: base, Index: s.stride, Scale: 4}, base) }
