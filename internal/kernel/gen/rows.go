package main

import "github.com/gradus/gradus/internal/kernel/series"

func defineRows() {
	defineNarrow("prefetch", "func(first *byte, size int)", emitPrefetch)
	define("descend", "func(x, mean, square, g []float64, meanKeep, meanGain, squareKeep, squareGain, keep, step, epsilon float64)", emitDescend)
	define("recombine", "func(x, y, g []float64, yy, yg, yx, xx, xg, xy float64)", emitRecombine)
	define("dotBoth", "func(x, y, z []float64) (first, second float64)", emitDotBoth)
	define("axpyBoth", "func(x, y, z []float64, a, b float64)", emitAxpyBoth)
	defineNarrow("pairDot", "func(index []int32, values, pairs []float64) (first, second float64, left int)", emitPairDot)
	defineNarrow("pairAdd", "func(index []int32, values, pairs []float64, first, second float64) (left int)", emitPairAdd)
	defineNarrow("panelVecMat", "func(p *Panel, y, x []float64)", emitPanelVecMat)
	defineNarrow("panelRankOne", "func(p *Panel, y, x []float64, keep, gain, offsetGain float64)", emitPanelRankOne)
	defineNarrow("panelRankOneVecMat", "func(p *Panel, y, x, sums, next []float64, keep, gain, offsetGain float64)", emitPanelRankOneVecMat)
}

const cacheLine = 64 // bytes

// prefetchRange fetches the bytes from next up to end, and spoils both. It takes the last
// byte by itself, so that the length of its loop depends on the size alone and not on the
// alignment, and is well predicted.
func prefetchRange(next, end *register) {
	decrease(end, integer(1))
	loop := newLabel("line")
	mark(loop)
	target.prefetch(memory{base: next})
	increase(next, integer(cacheLine))
	target.jumpIf(next, less, end, loop) // with sign, as the end of a nil slice is −1 by now
	target.prefetch(memory{base: end})
}

func emitPrefetch() {
	first := copyOf(argument("first"))
	prefetchRange(first, computed(first, addInteger, argument("size")))
}

func emitDescend() {
	meanKeep, meanGain := parameter("meanKeep"), parameter("meanGain")
	squareKeep, squareGain := parameter("squareKeep"), parameter("squareGain")
	step, epsilon := xor(parameter("step"), bits(signBit)), parameter("epsilon")
	keep, negligible := parameter("keep"), number(series.Negligible)
	entrywise([]string{"x", "mean", "square", "g"}, 2, func(c *cursor) {
		g := c.read("g")
		mean := addProduct(mul(g, meanGain), meanKeep, c.read("mean"))
		mean = sub(add(mean, negligible), negligible)
		c.write("mean", mean)
		square := addProduct(mul(mul(g, squareGain), g), squareKeep, c.read("square"))
		c.write("square", square)
		c.write("x", addProduct(mul(c.read("x"), keep), step, div(mean, add(sqrt(square), epsilon))))
	})
}

func emitRecombine() {
	yy, yg, yx := parameter("yy"), parameter("yg"), parameter("yx")
	xx, xg, xy := parameter("xx"), parameter("xg"), parameter("xy")
	entrywise([]string{"x", "y", "g"}, 2, func(c *cursor) {
		x, g := c.read("x"), c.read("g")
		y := addProduct(addProduct(mul(c.read("y"), yy), yg, g), yx, x)
		c.write("y", y)
		c.write("x", addProduct(addProduct(mul(x, xx), xg, g), xy, y))
	})
}

// A strip is some vectors' worth of a panel's columns.
type strip struct {
	vectors         int
	y, top, offsets *register // its first entries in y, in the first row and in the offsets
	stride          *register // in bytes
}

// panelLanes divides the width of every panel.
const panelLanes = 4

// strips covers a panel with strips of at most so many vectors, the widest first.
func strips(widest int, body func(s strip)) {
	p := copyOf(argument("p"))
	s := strip{y: start("y"), top: copyOf(field(p, "Panel_data")), stride: inBytes(field(p, "Panel_width"))}
	s.offsets = computed(field(p, "Panel_rows"), mulInteger, s.stride)
	increase(s.offsets, s.top)
	left := copyOf(field(p, "Panel_width"))
	for _, s.vectors = range []int{8, 4, 3, 2, 1} {
		if s.vectors > widest {
			continue
		}
		whileAtLeast(left, s.vectors*panelLanes, func() {
			body(s)
			for _, first := range []*register{s.y, s.top, s.offsets} {
				increase(first, integer(8*s.vectors*panelLanes))
			}
		})
	}
}

func (s strip) place(first *register, i int) memory { return nth(memory{base: first}, i) }

func (s strip) read(first *register) pack {
	return repeat(s.vectors, func(i int) vector { return load(panelLanes, s.place(first, i)) })
}

// eachRow runs body with the address of each row, and its entry of x as a factor.
func (s strip) eachRow(body func(row *register, x pack)) {
	row, x := copyOf(s.top), start("x")
	loop, test := newLabel("row"), newLabel("test")
	jump(test)
	mark(loop)
	body(row, pack{target.factor(panelLanes, memory{base: x})})
	increase(x, integer(8))
	increase(row, s.stride)
	mark(test)
	target.jumpIf(row, below, s.offsets, loop)
}

func emitPanelVecMat() {
	strips(8, func(s strip) {
		sums := s.read(s.offsets)
		s.eachRow(func(row *register, x pack) {
			for i := range sums {
				addProduct(sums[i:i+1], x, pack{target.deferred(panelLanes, s.place(row, i))})
			}
		})
		for i, sum := range sums {
			target.store(sum, s.place(s.y, i))
		}
	})
}

// updateOffsets adds offsetGain·y to the strip's offsets, and returns them.
func (s strip) updateOffsets(offsetGain, y pack) pack {
	return repeat(s.vectors, func(i int) vector {
		place := s.place(s.offsets, i)
		offsets := addProduct(pack{load(panelLanes, place)}, offsetGain, y[i:i+1])[0]
		target.store(offsets, place)
		return offsets
	})
}

// updateVector sets vector i of a row to keep times itself plus x·y[i], and returns it.
func (s strip) updateVector(row *register, i int, keep, x, y pack) pack {
	kept := mul(keep, pack{target.deferred(panelLanes, s.place(row, i))})
	updated := addProduct(kept, x, y[i:i+1])
	target.store(updated[0], s.place(row, i))
	return updated
}

func emitPanelRankOne() {
	keep, gain, offsetGain := parameter("keep"), parameter("gain"), parameter("offsetGain")
	strips(8, func(s strip) {
		y := s.read(s.y)
		s.updateOffsets(offsetGain, y)
		y = mul(y, gain)
		s.eachRow(func(row *register, x pack) {
			for i := range y {
				s.updateVector(row, i, keep, x, y)
			}
		})
	})
}

// emitPanelRankOneVecMat holds both y and the sums in registers, so its strips are narrower.
func emitPanelRankOneVecMat() {
	keep, gain, offsetGain := parameter("keep"), parameter("gain"), parameter("offsetGain")
	out := start("sums")
	strips(4, func(s strip) {
		y := s.read(s.y)
		sums := s.updateOffsets(offsetGain, y)
		y = mul(y, gain)
		next := start("next")
		s.eachRow(func(row *register, x pack) {
			entry := pack{target.factor(panelLanes, memory{base: next})}
			for i := range y {
				addProduct(sums[i:i+1], entry, s.updateVector(row, i, keep, x, y))
			}
			increase(next, integer(8))
		})
		for i, sum := range sums {
			target.store(sum, s.place(out, i))
		}
		increase(out, integer(8*s.vectors*panelLanes))
	})
}

// A sparsePairs is a sparse vector beside the pairs that it indexes.
type sparsePairs struct {
	index, values, left *register // a loop uses these up
	pairs, count        *register
	outside             label // is where a loop ends at an index that is out of range, with some left
	checked             bool  // an earlier loop has seen the indices
}

// each runs body on the entries, with whether it is at an odd one, and the places of its
// value and of its pair.
func (s sparsePairs) each(body func(odd int, value, pair memory)) {
	for _, entries := range []int{4, 2, 1} {
		whileAtLeast(s.left, entries, func() {
			for k := range entries {
				i := newRegister(integers)
				target.loadInt32(i, memory{base: s.index, offset: 4 * k})
				if !s.checked {
					target.jumpIf(i, notBelow, s.count, s.outside)
				}
				increase(i, i)
				body(k%2, memory{base: s.values, offset: 8 * k}, at(s.pairs, i))
			}
			increase(s.index, integer(4*entries))
			increase(s.values, integer(8*entries))
		})
	}
}

// dot returns the sum of the values times their pairs.
func (s sparsePairs) dot() pack {
	sums := pack{zero(2), zero(2)}
	s.each(func(odd int, value, pair memory) {
		addProduct(sums[odd:odd+1], pack{target.factor(2, value)}, pack{target.deferred(2, pair)})
	})
	return add(sums[:1], sums[1:])
}

// add adds each value times the two factors to its pair.
func (s sparsePairs) add(factors pack) {
	s.each(func(_ int, value, pair memory) {
		target.store(horner(pack{target.broadcast(2, value)}, factors, pack{target.deferred(2, pair)})[0], pair)
	})
}

// withPairs runs body on the kernel's parameters, and sets its result left.
func withPairs(body func(s sparsePairs)) {
	s := sparsePairs{index: start("index"), values: start("values"), left: length("index"),
		pairs: start("pairs"), count: computed(argument("pairs_len"), shiftRight, integer(1)), outside: newLabel("done")}
	body(s)
	mark(s.outside)
	target.storeInteger(s.left, argument("left"))
}

func emitPairDot() {
	withPairs(func(s sparsePairs) {
		total := s.dot()
		result("first", total)
		result("second", apply(oddsOp, total, total))
	})
}

func emitPairAdd() {
	factors := pack{target.newVector(2)}
	target.binary(evensOp, factors[0], target.broadcast(2, argument("first")), target.broadcast(2, argument("second")))
	withPairs(func(s sparsePairs) { s.add(factors) })
}

func emitDotBoth() {
	first, second := partialSums(vectorLanes), partialSums(vectorLanes)
	reduce([]string{"x", "y", "z"}, func(i int, read func(string) pack) {
		x := read("x")
		addProduct(first[i:i+1], x, read("y"))
		addProduct(second[i:i+1], x, read("z"))
	})
	result("first", fold(addOp, first))
	result("second", fold(addOp, second))
}

func emitAxpyBoth() {
	a, b := parameter("a"), parameter("b")
	entrywise([]string{"x", "y", "z"}, 4, func(c *cursor) {
		x := c.read("x")
		c.write("y", addProduct(c.read("y"), a, x))
		c.write("z", addProduct(c.read("z"), b, x))
	})
}
