package main

// The values of kernel.Update.
const (
	assign integer = iota
	plus
	minus
)

func defineProducts() {
	define("gemm", "func(p *product)", func() { newGEMM().panels() })
	define("dots", "func(p *product)", emitDots)
	define("outer", "func(w, x, y []float64)", emitOuter)
}

func emitOuter() {
	row, x := start("w"), start("x")
	times(length("x"), func() {
		factor := pack{target.broadcast(target.width(), memory{base: x})}
		c := newCursor([]string{"y"})
		c.bases["w"] = row
		c.run(length("y"), 4, func(c *cursor) { c.write("w", mul(c.read("y"), factor)) })
		increase(row, inBytes(argument("y_len")))
		increase(x, integer(8))
	})
}

// gemm emits C (update) A·B. It covers C with panels of columns, and each panel
// with tiles of up to four rows by three vectors. A tile stays in registers
// while the inner index runs, and its panel of B stays in cache for the next.
type gemm struct {
	p           *register // the product
	aRows       strided
	aStep, bRow *register // in bytes
	column      *register // the panel's first
	a, c        *register // the tile's first entries

	vectors int  // in a row of the panel
	last    part // of the last of them; nil if that is whole
}

func newGEMM() *gemm {
	k := &gemm{p: copyOf(argument("p"))}
	k.aRows = newStrided(k.field("aRow"))
	k.aStep, k.bRow, k.column = inBytes(k.field("aStep")), inBytes(k.field("bRow")), copyOf(integer(0))
	return k
}

func (k *gemm) field(name string) memory { return field(k.p, "product_"+name) }

func (k *gemm) panels() {
	width, next, done := target.width(), newLabel("panel"), newLabel("done")
	mark(next)
	left := computed(k.field("cols"), subInteger, k.column)
	target.jumpIf(left, atMost, integer(0), done)
	// panelIf takes a panel if at least so many columns are left.
	panelIf := func(least, rows, vectors int, ragged bool) {
		when(left, atLeast, integer(least), func() {
			k.panel(rows, vectors, ragged)
			jump(next)
		})
	}
	// A single row needs a longer tile to hide the latency of its multiply-adds.
	when(k.field("rows"), equal, integer(1), func() { panelIf(8*width, 1, 8, false) })
	// For the same reason, four vectors are better split evenly.
	even := newLabel("even")
	when(left, atMost, integer(4*width), func() { target.jumpIf(left, greater, integer(3*width), even) })
	for vectors := 3; vectors > 0; vectors-- {
		if vectors == 2 {
			mark(even)
		}
		panelIf(vectors*width, 4, vectors, false)
		panelIf((vectors-1)*width+1, 4, vectors, true)
	}
	mark(done)
}

func (k *gemm) panel(rows, vectors int, ragged bool) {
	k.vectors, k.last = vectors, nil
	if ragged {
		k.last = target.part(remainder(k.field("cols")))
	}
	k.a, k.c = copyOf(k.field("a")), address(at(copyOf(k.field("c")), k.column))
	if rows == 1 {
		k.tile(1)
	} else {
		k.tiles()
	}
	increase(k.column, integer(vectors*target.width()))
}

// part returns that of vector i of a tile or of a row, or nil if it is whole.
func (k *gemm) part(i int) part {
	if i%k.vectors == k.vectors-1 {
		return k.last
	}
	return nil
}

// tiles covers the rows of a panel. A tile of one or two rows would wait on its
// own multiply-adds, so the last nine or six go in threes.
func (k *gemm) tiles() {
	left, threes := copyOf(k.field("rows")), newLabel("threes")
	whileAtLeast(left, 4, func() {
		target.jumpIf(left, equal, integer(9), threes)
		target.jumpIf(left, equal, integer(6), threes)
		k.tile(4)
	})
	mark(threes)
	whileAtLeast(left, 3, func() { k.tile(3) })
	for rest := 1; rest < 3; rest++ {
		when(left, equal, integer(rest), func() { k.tile(rest) })
	}
}

func (k *gemm) tile(rows int) {
	sums, width := k.startTile(rows), target.width()
	a, b := copyOf(k.a), address(at(copyOf(k.field("b")), k.column))
	times(copyOf(k.field("depth")), func() {
		if rows == 1 && k.last == nil {
			entry := pack{target.factor(width, memory{base: a})}
			for j := range sums {
				addProduct(sums[j:j+1], entry, pack{target.deferred(width, nth(memory{base: b}, j))})
			}
		} else {
			row := repeat(k.vectors, func(j int) vector { return loadVector(nth(memory{base: b}, j), k.part(j)) })
			for i := range rows {
				addProduct(sums[i*k.vectors:][:k.vectors], pack{target.factor(width, k.aRows.row(a, i))}, row)
			}
		}
		increase(a, k.aStep)
		increase(b, k.bRow)
	})
	k.negateForMinus(sums)
	k.storeTile(sums, rows)
}

// place returns that of vector i of the tile in C.
func (k *gemm) place(cRows strided, i int) memory {
	return nth(cRows.row(k.c, i/k.vectors), i%k.vectors)
}

// startTile returns the tile's sums, by rows, at their starting values.
func (k *gemm) startTile(rows int) pack {
	sums := zeros(rows * k.vectors)
	when(k.field("update"), unequal, assign, func() {
		cRows := newStrided(k.field("cRow"))
		for i, sum := range sums {
			loadInto(sum, k.place(cRows, i), k.part(i))
		}
		k.negateForMinus(sums)
		if rows == 4 {
			k.prefetchBelow(cRows)
		}
	})
	return sums
}

// prefetchBelow fetches the next tile of C, if this one takes long enough.
func (k *gemm) prefetchBelow(cRows strided) {
	when(k.field("depth"), atLeast, integer(24), func() {
		below, bytes := copyOf(k.c), 8*target.width()*k.vectors
		cRows.skip(below)
		for i := range 4 {
			for offset := 0; offset < bytes; offset += cacheLine {
				target.prefetch(cRows.row(below, i).plus(offset))
			}
			target.prefetch(cRows.row(below, i).plus(bytes - 8))
		}
	})
}

func (k *gemm) negateForMinus(sums pack) {
	when(k.field("update"), equal, minus, func() { update(xorOp, sums, bits(signBit)) })
}

// storeTile also moves on to the tile below.
func (k *gemm) storeTile(sums pack, rows int) {
	cRows := newStrided(k.field("cRow"))
	var parts pack
	var places []memory
	for i, sum := range sums {
		if k.part(i) != nil {
			parts, places = append(parts, sum), append(places, k.place(cRows, i))
		} else {
			target.store(sum, k.place(cRows, i))
		}
	}
	if k.last != nil {
		k.last.store(remainder(k.field("cols")), parts, places)
	}
	switch rows {
	case 4:
		cRows.skip(k.c)
		k.aRows.skip(k.a)
	case 3:
		increase(k.c, cRows.triple)
		increase(k.a, k.aRows.triple)
	}
}
