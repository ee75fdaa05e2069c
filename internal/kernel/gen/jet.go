package main

// These follow the kernel package's portable_jet.go operation for operation.

func defineJets() {
	define("jetForward", "func(value, first, second, weights []float64, c0, c1, c2 float64)", jetForward)
	defineMap("riccatiTangent", []string{"change", "delta", "value"}, []string{"c0", "c1", "c2"}, 2, func(c *cursor, n []pack) pack {
		slope, ratio := riccati{n[0], n[1], n[2], add(n[2], n[2])}.at(c, "value")
		return addProduct(mul(slope, c.read("change")), mul(ratio, c.read("delta")), c.read("dst"))
	})
	define("jetBackward", "func(dValue, dFirst, dSecond, value, first, second, weights []float64, c0, c1, c2 float64)", jetBackward)
}

// riccati holds the coefficients of f′ = c₀ + c₁f + c₂f².
type riccati struct{ c0, c1, c2, twiceC2 pack }

func newRiccati() riccati {
	c2 := parameter("c2")
	return riccati{parameter("c0"), parameter("c1"), c2, add(c2, c2)}
}

// at returns f′ and f″/f′ for the values in a slice.
func (r riccati) at(c *cursor, name string) (slope, ratio pack) {
	return horner(horner(c.read(name), r.c2, r.c1), c.read(name), r.c0), horner(c.read(name), r.twiceC2, r.c1)
}

// eachFirst runs body with the cursor moved to each first derivative in turn.
func eachFirst(c *cursor, body func(c *cursor, weight pack)) {
	moved, weights := *c, start("weights")
	moved.index = copyOf(c.index)
	times(length("weights"), func() {
		body(&moved, pack{target.broadcast(target.width(), memory{base: weights})})
		increase(weights, integer(8))
		increase(moved.index, argument("value_len"))
	})
}

func ifSecond(body func()) { when(argument("second_len"), unequal, integer(0), body) }

func jetForward() {
	r := newRiccati()
	entrywise([]string{"value", "first", "second"}, 2, func(c *cursor) {
		slope, ratio := r.at(c, "value")
		squares := zeros(c.vectors)
		eachFirst(c, func(c *cursor, weight pack) {
			z := c.read("first")
			addProduct(squares, mul(z, weight), z)
			c.write("first", mul(slope, z))
		})
		ifSecond(func() { c.write("second", mul(slope, addProduct(c.read("second"), ratio, squares))) })
	})
}

func jetBackward() {
	r := newRiccati()
	entrywise([]string{"dValue", "dFirst", "dSecond", "value", "first", "second"}, 1, func(c *cursor) {
		slope, ratio := r.at(c, "value")
		twice, products, squares := zeros(1), zeros(1), zeros(1)
		ifSecond(func() {
			d := c.read("dSecond")
			target.binary(addOp, twice[0].first(c.lanes), d[0], d[0])
			target.binary(mulOp, products[0].first(c.lanes), d[0], c.read("second")[0])
			c.write("dSecond", mul(d, slope))
		})
		eachFirst(c, func(c *cursor, weight pack) {
			a, d := c.read("first"), c.read("dFirst")
			weighted := mul(mul(weight, twice), a)
			addProduct(products, d, a)
			addProduct(squares, weighted, a)
			c.write("dFirst", addProduct(mul(slope, d), ratio, weighted))
		})
		c.write("dValue", addProduct(addProduct(mul(slope, c.read("dValue")), ratio, products), r.c2, squares))
	})
}
