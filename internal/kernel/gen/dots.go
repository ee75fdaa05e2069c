package main

// emitDots emits C (update) A·Bᵀ. Four rows of B at a time stay in cache while the
// rows of A pass, and their four sums are folded together.
func emitDots() {
	d := dots{p: copyOf(argument("p"))}
	d.rest, d.bRows = target.part(remainder(d.field("depth"))), newStrided(d.field("bRow"))
	d.b, d.c = copyOf(d.field("b")), copyOf(d.field("c"))
	left := copyOf(d.field("cols"))
	whileAtLeast(left, 4, func() {
		d.strip(4)
		d.bRows.skip(d.b)
		increase(d.c, integer(4*8))
	})
	for cols := 1; cols < 4; cols++ {
		when(left, equal, integer(cols), func() { d.strip(cols) })
	}
}

type dots struct {
	p     *register
	rest  part // of the last vector of a row
	bRows strided
	b, c  *register // the strip's first row of B and column of C
}

func (d *dots) field(name string) memory { return field(d.p, "product_"+name) }

// strip computes up to four columns of C. A whole strip takes the rows of A in pairs,
// which saves loads and hides the latency of the multiply-adds.
func (d *dots) strip(cols int) {
	row := copyOf(integer(0))
	if cols == 4 {
		d.eachRow(row, 2, func() { d.pairOfRows(row) })
	}
	d.eachRow(row, 1, func() {
		sums := d.products([]*register{d.place(d.field("a"), "aRow", row, 0)}, 0, cols)
		d.store(foldFour(sums), d.result(row, 0), cols)
	})
}

// eachRow runs body, and moves row on, while so many rows are left.
func (d *dots) eachRow(row *register, rows int, body func()) {
	loop, done := newLabel("row"), newLabel("rows")
	mark(loop)
	target.jumpIf(computed(row, addInteger, integer(rows)), greater, d.field("rows"), done)
	body()
	increase(row, integer(rows))
	jump(loop)
	mark(done)
}

// place returns the address of row + i in a matrix.
func (d *dots) place(base operand, stride string, row *register, i int) *register {
	offset := inBytes(computed(row, addInteger, integer(i)))
	target.calculate(mulInteger, offset, d.field(stride))
	increase(offset, base)
	return offset
}

// result returns the strip's place in row + i of C.
func (d *dots) result(row *register, i int) memory { return memory{base: d.place(d.c, "cRow", row, i)} }

// pairOfRows keeps eight vectors of partial sums, which are those of all the strip's
// columns or of half of them.
func (d *dots) pairOfRows(row *register) {
	cols := 4 * target.width() / productLanes
	for first := 0; first < 4; first += cols {
		a := []*register{d.place(d.field("a"), "aRow", row, 0), d.place(d.field("a"), "aRow", row, 1)}
		sums := d.products(a, first, cols)
		if cols == 4 {
			d.store(foldFour(sums[:4]), d.result(row, 0), 4)
			d.store(foldFour(sums[4:]), d.result(row, 1), 4)
			continue
		}
		both := foldFour(sums)
		second := target.upperHalf(both)
		d.store(both, d.result(row, 0).plus(8*first), 2)
		d.store(second, d.result(row, 1).plus(8*first), 2)
	}
}

// products returns the partial sums of some rows of A, one after another, with so many
// of the strip's rows of B from the first given. It uses up a.
func (d *dots) products(a []*register, first, cols int) []pack {
	lanes := make([]pack, len(a)*cols)
	for k := range lanes {
		lanes[k] = partialSums(productLanes)
	}
	b := copyOf(d.b)
	advance := func() {
		for _, row := range append([]*register{b}, a...) {
			increase(row, integer(8*productLanes))
		}
	}
	inLanes(productLanes, copyOf(d.field("depth")), func() part { return d.rest }, advance, func(i int, p part) {
		x := repeat(len(a), func(r int) vector { return loadVector(nth(memory{base: a[r]}, i), p) })
		for j := range cols {
			y := pack{loadVector(nth(d.bRows.row(b, first+j), i), p)}
			for r := range x {
				addProduct(lanes[r*cols+j][i:i+1], x[r:r+1], y)
			}
		}
	})
	return lanes
}

// foldFour returns the totals of up to four sets of partial sums, side by side.
func foldFour(lanes []pack) vector {
	fours := repeat(len(lanes), func(j int) vector { return narrow(addOp, lanes[j], 4)[0] })
	// Lanes 2 and 3 go onto 0 and 1, for two sums in each vector; then 1 onto 0.
	twos := repeat(2, func(j int) vector {
		lower, upper := target.exchange(fours.at(j), fours.at(j+2))
		return add(pack{lower}, pack{upper})[0]
	})
	sums := add(apply(evensOp, twos[:1], twos[1:]), apply(oddsOp, twos[:1], twos[1:]))
	return add(sums, pack{zero(4)})[0]
}

// store updates cols entries of C.
func (d *dots) store(sums vector, c memory, cols int) {
	if cols == 3 {
		third := target.upperHalf(sums)
		d.store(sums, c, 2)
		d.store(third, c.plus(16), 1)
		return
	}
	sums = sums.first(cols)
	when(d.field("update"), unequal, assign, func() {
		old := load(cols, c)
		ifElse(d.field("update"), equal, minus,
			func() { target.binary(subOp, sums, old, sums) },
			func() { target.binary(addOp, sums, old, sums) })
	})
	target.store(sums, c)
}
