package main

import "strings"

// A cursor reads and writes slice parameters at the current step of a loop.
type cursor struct {
	bases   map[string]*register
	index   *register
	vectors int  // in this step
	lanes   int  // of each
	part    part // of the vector, or nil for all its lanes
}

// newCursor starts at the first entries of the slices.
func newCursor(slices []string) *cursor {
	c := &cursor{bases: map[string]*register{}, index: copyOf(integer(0)), vectors: 1, lanes: target.width()}
	for _, name := range slices {
		c.bases[name] = start(name)
	}
	return c
}

func (c *cursor) place(name string, i int) memory { return nth(at(c.bases[name], c.index), i) }

// readOne returns vector i of the step.
func (c *cursor) readOne(name string, i int) vector {
	v := target.newVector(c.lanes)
	loadInto(v, c.place(name, i), c.part)
	return v
}

func (c *cursor) read(name string) pack {
	return repeat(c.vectors, func(i int) vector { return c.readOne(name, i) })
}

func (c *cursor) write(name string, values pack) {
	for i := range c.vectors {
		if c.part != nil {
			c.part.store(nil, values, []memory{c.place(name, i)})
		} else {
			target.store(values.at(i).first(c.lanes), c.place(name, i))
		}
	}
}

// entrywise runs step over the slices, whose length is the first one's, several
// vectors at a time while they last.
func entrywise(slices []string, vectors int, step func(c *cursor)) {
	newCursor(slices).run(length(slices[0]), vectors, step)
}

// run is entrywise for so many entries. It uses up left.
func (c *cursor) run(left *register, vectors int, step func(c *cursor)) {
	for _, c.vectors = range []int{vectors, 1} {
		whileAtLeast(left, c.vectors*c.lanes, func() {
			step(c)
			increase(c.index, integer(c.vectors*c.lanes))
		})
	}
	when(left, unequal, integer(0), func() {
		if target == avx512 {
			c.part = target.part(left)
			step(c)
			return
		}
		// Two entries and then one, so that a later load of the same entries can be
		// served from the store buffer.
		for _, c.lanes = range []int{2, 1} {
			when(left, has, integer(c.lanes), func() {
				step(c)
				increase(c.index, integer(c.lanes))
			})
		}
	})
}

// defineMap defines a kernel that sets dst from the given slices and numbers.
func defineMap(name string, slices, numbers []string, vectors int, value func(c *cursor, numbers []pack) pack) {
	slices = append([]string{"dst"}, slices...)
	signature := "func(" + strings.Join(slices, ", ") + " []float64"
	if numbers != nil {
		signature += ", " + strings.Join(numbers, ", ") + " float64"
	}
	define(name, signature+")", func() {
		var values []pack
		for _, number := range numbers {
			values = append(values, parameter(number))
		}
		entrywise(slices, vectors, func(c *cursor) { c.write("dst", value(c, values)) })
	})
}

func defineVectors() {
	x, xy, a := []string{"x"}, []string{"x", "y"}, []string{"a"}
	for _, k := range []struct {
		name string
		op   vectorOp
	}{{"add", addOp}, {"sub", subOp}, {"mul", mulOp}, {"div", divOp}, {"larger", maxOp}} {
		defineMap(k.name, xy, nil, 4, func(c *cursor, _ []pack) pack { return apply(k.op, c.read("x"), c.read("y")) })
	}
	defineMap("fill", nil, a, 4, func(_ *cursor, n []pack) pack { return n[0] })
	defineMap("scale", x, a, 4, func(c *cursor, n []pack) pack { return mul(c.read("x"), n[0]) })
	defineMap("shift", x, a, 4, func(c *cursor, n []pack) pack { return add(c.read("x"), n[0]) })
	defineMap("addScaled", xy, a, 4, func(c *cursor, n []pack) pack { return addProduct(c.read("x"), n[0], c.read("y")) })
	defineMap("combine", xy, []string{"a", "b"}, 4, func(c *cursor, n []pack) pack {
		return addProduct(mul(c.read("y"), n[1]), n[0], c.read("x"))
	})
	defineMap("mulAdd", xy, nil, 4, func(c *cursor, _ []pack) pack { return addProduct(c.read("dst"), c.read("x"), c.read("y")) })
	defineMap("clamp", x, []string{"low", "high"}, 4, func(c *cursor, n []pack) pack { return limit(raise(c.read("x"), n[0]), n[1]) })
	defineMap("mulQuadratic", xy, []string{"c0", "c1", "c2"}, 4, func(c *cursor, n []pack) pack {
		factor := horner(horner(c.read("y"), n[2], n[1]), c.read("y"), n[0])
		return mul(factor, c.read("x"))
	})
	defineMap("gate", xy, nil, 4, func(c *cursor, _ []pack) pack {
		// The bits of |y|, less one, are negative only for a zero. Their sign, less
		// one, is the mask.
		one := bits(1)
		isZero := shifted(apply(subWordsOp, abs(c.read("y")), one), -63)
		return and(apply(subWordsOp, isZero, one), c.read("x"))
	})
	defineMap("where", []string{"z", "x", "y"}, []string{"threshold"}, 4, func(c *cursor, n []pack) pack {
		return choose(exceeds(c.read("z"), n[0]), c.read("x"), c.read("y"))
	})
	defineMap("sqrtEach", x, nil, 2, func(c *cursor, _ []pack) pack { return sqrt(c.read("x")) })
}
