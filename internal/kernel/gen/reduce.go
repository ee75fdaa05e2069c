package main

import (
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The numbers of partial sums, as in the portable tier.
const (
	vectorLanes  = 16
	productLanes = 8
)

// inLanes runs step over count entries, register after register of the lanes, and
// calls advance after each full round. It uses up count. rest is the part that
// count leaves of a register; what lies beyond it reads as zero.
func (t *tier) inLanes(lanes int, count reg.Register, rest func() part, advance func(), step func(i int, load func(Mem) reg.VecVirtual)) {
	registers := lanes / t.width
	whileAtLeast(count, lanes, func() {
		for i := range registers {
			step(i, t.load)
		}
		advance()
	})
	done := newLabel("summed")
	for i := range registers {
		TESTQ(count, count)
		JZ(done)
		if i == registers-1 {
			step(i, rest().load)
			break
		}
		CMPQ(count, U32(t.width))
		unless(JGE, func() {
			step(i, rest().load)
			JMP(done)
		})
		step(i, t.load)
		SUBQ(U32(t.width), count)
	}
	mark(done)
}

// reduce runs step over the slices with the number of the register that the
// entries belong to.
func (t *tier) reduce(slices []string, step func(i int, read func(name string) pack)) {
	c, count := t.newCursor(slices)
	advance := func() { ADDQ(Imm(vectorLanes), c.index) }
	t.inLanes(vectorLanes, count, func() part { return t.part(count) }, advance, func(i int, load func(Mem) reg.VecVirtual) {
		step(i, func(name string) pack { return pack{load(c.place(name, i))} })
	})
}

func (t *tier) zeros(lanes int) pack {
	return repeat(lanes/t.width, func(int) reg.VecVirtual { return t.zero() })
}

// fold combines all the lanes by op, the upper half with the lower each time,
// and adds zero. The result is in the lowest lane.
func (t *tier) fold(op binary, lanes pack) reg.VecVirtual {
	four, two, one, zero := t.narrow(op, lanes), XMM(), XMM(), XMM()
	VEXTRACTF128(Imm(1), four, two)
	op(two, four.AsX(), two)
	VUNPCKHPD(two, two, one)
	op(one, two, one)
	VXORPD(zero, zero, zero)
	VADDSD(zero, one, one)
	return one
}

func returnNumber(x reg.VecVirtual) {
	result, err := ReturnIndex(0).Resolve()
	if err != nil {
		panic(err)
	}
	VMOVSD(x, result.Addr)
}

func defineReductions() {
	defineSum := func(name string, slices []string, add func(sum pack, read func(string) pack)) {
		define(name, "func("+strings.Join(slices, ", ")+" []float64) float64", func(t *tier) {
			sums := t.zeros(vectorLanes)
			t.reduce(slices, func(i int, read func(string) pack) { add(sums[i:i+1], read) })
			returnNumber(t.fold(VADDPD, sums))
		})
	}
	defineSum("sum", []string{"x"}, func(sum pack, read func(string) pack) { update(VADDPD, sum, read("x")) })
	defineSum("dot", []string{"x", "y"}, func(sum pack, read func(string) pack) { addProduct(sum, read("x"), read("y")) })
	defineSum("squaredDistance", []string{"x", "y"}, func(sum pack, read func(string) pack) {
		difference := update(VSUBPD, read("x"), read("y"))
		addProduct(sum, difference, difference)
	})

	// A maximum forgets NaNs. The sum of the sizes is NaN just if one of them is.
	define("maxAbs", "func(x []float64) float64", func(t *tier) {
		largest, sums, unsigned := t.zeros(vectorLanes), t.zeros(vectorLanes), t.bits(signBit-1)
		t.reduce([]string{"x"}, func(i int, read func(string) pack) {
			size := update(VANDPD, read("x"), unsigned)
			update(VMAXPD, largest[i:i+1], size)
			update(VADDPD, sums[i:i+1], size)
		})
		result := t.fold(VMAXPD, largest)
		VMINSD(t.fold(VADDPD, sums), result, result) // the sum is no smaller, and wins if it is NaN
		returnNumber(result)
	})
}
