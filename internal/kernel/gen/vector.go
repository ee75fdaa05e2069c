package main

import (
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A cursor reads and writes slice parameters at the current step of a loop.
type cursor struct {
	*tier
	access
	bases   map[string]reg.Register
	index   reg.Register
	vectors int // in this step
}

func (c *cursor) place(name string, i int) Mem {
	return at(c.bases[name], c.index).Offset(8 * c.width * i)
}

func (c *cursor) read(name string) pack {
	return repeat(c.vectors, func(i int) reg.VecVirtual { return c.access.load(c.place(name, i)) })
}

func (c *cursor) write(name string, values pack) {
	for i := range c.vectors {
		c.store(values.at(i), c.place(name, i))
	}
}

// newCursor starts at the first entries of the slices. It returns the length of the first.
func (t *tier) newCursor(slices []string) (*cursor, reg.Register) {
	c := &cursor{tier: t, bases: map[string]reg.Register{}, index: zeroed(), vectors: 1}
	c.access = access{t.load, func(v reg.VecVirtual, m Mem) { VMOVUPD(v, m) }}
	for _, name := range slices {
		c.bases[name] = Load(Param(name).Base(), GP64())
	}
	return c, Load(Param(slices[0]).Len(), GP64())
}

// entrywise runs step over the slices, several vectors at a time while they last.
func (t *tier) entrywise(slices []string, vectors int, step func(c *cursor)) {
	c, left := t.newCursor(slices)
	for _, c.vectors = range []int{vectors, 1} {
		whileAtLeast(left, c.vectors*t.width, func() {
			step(c)
			ADDQ(U32(c.vectors*t.width), c.index)
		})
	}
	TESTQ(left, left)
	unless(JZ, func() {
		t.leftovers(left, c.index, func(a access) {
			c.access = a
			step(c)
		})
	})
}

// defineMap defines a kernel that sets dst from the given slices and numbers.
func defineMap(name string, slices, numbers []string, vectors int, value func(c *cursor, numbers []pack) pack) {
	slices = append([]string{"dst"}, slices...)
	signature := "func(" + strings.Join(slices, ", ") + " []float64"
	if numbers != nil {
		signature += ", " + strings.Join(numbers, ", ") + " float64"
	}
	define(name, signature+")", func(t *tier) {
		var values []pack
		for _, number := range numbers {
			values = append(values, t.parameter(number))
		}
		t.entrywise(slices, vectors, func(c *cursor) { c.write("dst", value(c, values)) })
	})
}

func defineVectors() {
	x, xy, a := []string{"x"}, []string{"x", "y"}, []string{"a"}
	for _, k := range []struct {
		name string
		op   binary
	}{{"add", VADDPD}, {"sub", VSUBPD}, {"mul", VMULPD}, {"div", VDIVPD}, {"larger", VMAXPD}} {
		defineMap(k.name, xy, nil, 4, func(c *cursor, _ []pack) pack { return update(k.op, c.read("x"), c.read("y")) })
	}
	defineMap("fill", nil, a, 4, func(_ *cursor, n []pack) pack { return n[0] })
	defineMap("scale", x, a, 4, func(c *cursor, n []pack) pack { return update(VMULPD, c.read("x"), n[0]) })
	defineMap("shift", x, a, 4, func(c *cursor, n []pack) pack { return update(VADDPD, c.read("x"), n[0]) })
	defineMap("addScaled", xy, a, 4, func(c *cursor, n []pack) pack { return addProduct(c.read("x"), n[0], c.read("y")) })
	defineMap("combine", xy, []string{"a", "b"}, 4, func(c *cursor, n []pack) pack {
		return addProduct(update(VMULPD, c.read("y"), n[1]), n[0], c.read("x"))
	})
	defineMap("mulAdd", xy, nil, 4, func(c *cursor, _ []pack) pack { return addProduct(c.read("dst"), c.read("x"), c.read("y")) })
	defineMap("clamp", x, []string{"low", "high"}, 4, func(c *cursor, n []pack) pack { return atMost(atLeast(c.read("x"), n[0]), n[1]) })
	defineMap("mulQuadratic", xy, []string{"c0", "c1", "c2"}, 4, func(c *cursor, n []pack) pack {
		factor := horner(horner(c.read("y"), n[2], n[1]), c.read("y"), n[0])
		return update(VMULPD, factor, c.read("x"))
	})
	defineMap("gate", xy, nil, 4, func(c *cursor, _ []pack) pack {
		// The bits of |y|, less one, are negative only for a zero. Their sign, less
		// one, is the mask.
		one := c.bits(1)
		zero := c.shifted(VPSRLQ, update(VPSUBQ, update(VANDPD, c.read("y"), c.bits(signBit-1)), one), 63)
		return update(VANDPD, update(VPSUBQ, zero, one), c.read("x"))
	})
	defineMap("sqrtEach", x, nil, 2, func(c *cursor, _ []pack) pack {
		roots := c.read("x")
		for _, v := range roots {
			VSQRTPD(v, v)
		}
		return roots
	})
}
