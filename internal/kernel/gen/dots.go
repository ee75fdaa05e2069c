package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// emitDots emits C (update) A·Bᵀ. Four rows of B at a time stay in cache while the
// rows of A pass, and their four sums are folded together.
func emitDots(t *tier) {
	p := Load(Param("p"), GP64())
	count := whole(field(p, "product_depth"))
	ANDQ(U32(t.width-1), count)
	d := dots{tier: t, p: p, rest: t.part(count), bRows: newStrided(field(p, "product_bRow"))}
	d.b, d.c = whole(field(p, "product_b")), whole(field(p, "product_c"))
	left := whole(field(p, "product_cols"))
	whileAtLeast(left, 4, func() {
		d.strip(4)
		d.bRows.skip(d.b)
		ADDQ(Imm(4*8), d.c)
	})
	for cols := 1; cols < 4; cols++ {
		CMPQ(left, U32(cols))
		unless(JNE, func() { d.strip(cols) })
	}
}

type dots struct {
	*tier
	p     reg.Register
	rest  part // of the last register of a row
	bRows strided
	b, c  reg.Register // the strip's first row of B and column of C
}

// strip computes up to four columns of C.
func (d *dots) strip(cols int) {
	row := zeroed()
	loop, done := newLabel("row"), newLabel("rows")
	mark(loop)
	CMPQ(row, field(d.p, "product_rows"))
	JGE(done)
	place := func(base Op, stride string) reg.GPVirtual {
		offset := inBytes(field(d.p, stride))
		IMULQ(row, offset)
		ADDQ(base, offset)
		return offset
	}
	sums := d.products(place(field(d.p, "product_a"), "product_aRow"), cols)
	d.store(sums, Mem{Base: place(d.c, "product_cRow")}, cols)
	INCQ(row)
	JMP(loop)
	mark(done)
}

// products returns those of a row of A with the strip's rows of B, side by side.
func (d *dots) products(a reg.Register, cols int) reg.VecVirtual {
	lanes := make([]pack, cols)
	for j := range lanes {
		lanes[j] = d.zeros(productLanes)
	}
	b := whole(d.b)
	advance := func() {
		ADDQ(Imm(8*productLanes), a)
		ADDQ(Imm(8*productLanes), b)
	}
	d.inLanes(productLanes, whole(field(d.p, "product_depth")), func() part { return d.rest }, advance, func(i int, load func(Mem) reg.VecVirtual) {
		x := pack{load(Mem{Base: a, Disp: 8 * d.width * i})}
		for j := range lanes {
			addProduct(lanes[j][i:i+1], x, pack{load(d.bRows.row(b, j).Offset(8 * d.width * i))})
		}
	})
	fours := repeat(cols, func(j int) reg.VecVirtual { return d.narrow(VADDPD, lanes[j]) })
	// Lanes 2 and 3 go onto 0 and 1, for two sums in each register; then 1 onto 0.
	twos := repeat(2, func(j int) reg.VecVirtual {
		low, high := YMM(), YMM()
		VPERM2F128(Imm(0x20), fours.at(j+2), fours.at(j), low)
		VPERM2F128(Imm(0x31), fours.at(j+2), fours.at(j), high)
		VADDPD(high, low, low)
		return low
	})
	sums := update(VADDPD, avx2.apply(VUNPCKLPD, twos[:1], twos[1:]), avx2.apply(VUNPCKHPD, twos[:1], twos[1:]))
	return update(VADDPD, sums, pack{avx2.zero()})[0]
}

// store updates cols entries of C.
func (d *dots) store(sums reg.VecVirtual, c Mem, cols int) {
	if cols == 3 {
		third := XMM()
		VEXTRACTF128(Imm(1), sums, third)
		d.store(sums, c, 2)
		d.store(third, c.Offset(16), 1)
		return
	}
	move, value, old := VMOVUPD, sums.AsX(), XMM()
	switch cols {
	case 1:
		move = VMOVSD
	case 4:
		value, old = sums, YMM()
	}
	done := newLabel("updated")
	CMPQ(field(d.p, "product_update"), Imm(plus))
	JB(done)
	move(c, old)
	unless(JE, func() {
		VSUBPD(value, old, value)
		JMP(done)
	})
	VADDPD(value, old, value)
	mark(done)
	move(value, c)
}
