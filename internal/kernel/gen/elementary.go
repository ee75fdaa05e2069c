package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"

	"github.com/gradus/gradus/internal/kernel/series"
)

// These follow the kernel package's elementary.go operation for operation; the
// reasons are there.

func defineElementary() {
	x := []string{"x"}
	defineMap("expEach", x, nil, 3, func(c *cursor, _ []pack) pack { return c.exp(c.read("x")) })
	defineMap("logisticEach", x, nil, 3, func(c *cursor, _ []pack) pack { return c.logistic(c.read("x")) })
	defineMap("tanhEach", x, nil, 4, func(c *cursor, _ []pack) pack { return c.tanh() })
	defineMap("log1pEach", x, nil, 2, func(c *cursor, _ []pack) pack { return c.log1p(c.read("x")) })
}

// round returns factor·x rounded to a whole number, plus series.Rounder.
func (t *tier) round(x pack, factor float64) pack {
	return addProduct(t.numbers(len(x), series.Rounder), x, t.number(factor))
}

func (t *tier) unround(rounded pack) pack { return t.apply(VSUBPD, rounded, t.number(series.Rounder)) }

func (t *tier) powerOfTwo(rounded pack) pack { return t.shifted(VPSLLQ, rounded, 52) }

func (t *tier) expParts(r pack) (even, odd pack) {
	z := t.apply(VMULPD, r, r)
	odd = update(VMULPD, t.polynomial(z, 0.5, series.Odd1, series.Odd2), r)
	return t.polynomial(z, 1, series.Even1, series.Even2), odd
}

// exp spoils x, as do logistic and log1p.
func (t *tier) exp(x pack) pack {
	atMost(atLeast(x, t.number(series.ExpLow)), t.number(series.ExpHigh))
	k := t.unround(t.round(x, math.Log2E))
	even, odd := t.expParts(addProduct(addProduct(x, k, t.number(-series.Ln2)), k, t.number(-series.Ln2Rest)))
	y := horner(update(VDIVPD, odd, update(VSUBPD, even, odd)), t.number(2), t.number(1))
	half := t.round(k, 0.5)
	update(VMULPD, y, t.powerOfTwo(half))
	rest := update(VADDPD, update(VSUBPD, k, t.unround(half)), t.number(series.Rounder))
	return update(VMULPD, y, t.powerOfTwo(rest))
}

func (t *tier) logistic(x pack) pack {
	atMost(atLeast(x, t.number(series.LogisticLow)), t.number(series.LogisticHigh))
	rounded := t.round(x, -math.Log2E)
	k := t.unround(rounded)
	even, odd := t.expParts(addProduct(addProduct(x, k, t.number(series.Ln2)), k, t.number(series.Ln2Rest)))
	sum := t.apply(VADDPD, even, odd)
	return update(VDIVPD, sum, horner(update(VSUBPD, even, odd), t.powerOfTwo(rounded), sum))
}

// tanh sets 2ᵏ aside in dst, with the sign of x, so that the registers hold four
// vectors side by side. A layer of one row waits on the series that much less.
func (c *cursor) tanh() pack {
	x := c.read("x")
	a := atMost(c.apply(VANDPD, x, c.bits(signBit-1)), c.number(series.TanhHigh))
	rounded := c.round(a, 2*math.Log2E)
	update(VANDPD, x, c.bits(signBit))
	for i := range x {
		update(VORPD, x[i:i+1], c.powerOfTwo(rounded[i:i+1]))
	}
	c.write("dst", x)
	k := update(VSUBPD, rounded, c.number(series.Rounder))
	even, odd := c.expParts(addProduct(update(VADDPD, a, a), k, c.number(-series.Ln2)))
	y := make(pack, len(a))
	one, sign := c.number(1), c.bits(signBit)
	for i := range y { // one at a time, for want of registers
		signed := pack{c.access.load(c.place("dst", i))}
		above := c.apply(VANDNPD, sign, signed)
		below := c.apply(VSUBPD, above, one)
		update(VADDPD, above, one)
		even, odd := even[i:i+1], odd[i:i+1]
		top := addProduct(c.apply(VMULPD, below, even), above, odd)
		update(VDIVPD, top, addProduct(update(VMULPD, even, above), below, odd))
		y[i] = update(VORPD, top, update(VANDPD, signed, sign))[0]
	}
	return y
}

func (t *tier) log1p(x pack) pack {
	const oneBits, mantissa, twoTo52 = 1023 << 52, 1<<52 - 1, 0x1p52
	u := t.apply(VADDPD, x, t.number(1))
	small := update(VDIVPD, update(VSUBPD, x, t.apply(VSUBPD, u, t.number(1))), u)
	bits := update(VPADDQ, u, t.bits(oneBits-series.SqrtHalfBits))
	// A small whole number becomes a float in the last bits of 2⁵².
	k := update(VSUBPD, update(VORPD, t.shifted(VPSRLQ, bits, 52), t.number(twoTo52)), t.number(twoTo52+1023))
	f := update(VSUBPD, update(VPADDQ, update(VANDPD, bits, t.bits(mantissa)), t.bits(series.SqrtHalfBits)), t.number(1))
	s := t.apply(VDIVPD, f, t.apply(VADDPD, f, t.number(2)))
	z := t.apply(VMULPD, s, s)
	p := t.polynomial(z, series.Log[:]...)
	for i := range p {
		VFMSUB213PD(f[i], z[i], p[i])
	}
	rest := addProduct(addProduct(small, k, t.number(series.Ln2Rest)), s, p)
	return addProduct(update(VADDPD, f, rest), k, t.number(series.Ln2))
}
