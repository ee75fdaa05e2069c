package main

import "strings"

// The numbers of partial sums, as in the portable tier.
const (
	vectorLanes  = 16
	productLanes = 8
)

// partialSums returns so many lanes of zeros.
func partialSums(lanes int) pack { return zeros(lanes / target.width()) }

// inLanes runs step over count entries, vector after vector of the lanes, and calls
// advance after each full round. It uses up count. rest is the part that count
// leaves of a vector; step is given it, or nil for a whole vector.
func inLanes(lanes int, count *register, rest func() part, advance func(), step func(i int, p part)) {
	vectors := lanes / target.width()
	whileAtLeast(count, lanes, func() {
		for i := range vectors {
			step(i, nil)
		}
		advance()
	})
	done := newLabel("summed")
	for i := range vectors {
		target.jumpIf(count, equal, integer(0), done)
		if i == vectors-1 {
			step(i, rest())
			break
		}
		when(count, less, integer(target.width()), func() {
			step(i, rest())
			jump(done)
		})
		step(i, nil)
		decrease(count, integer(target.width()))
	}
	mark(done)
}

// reduce runs step over the slices with the number of the vector of partial sums
// that the entries belong to.
func reduce(slices []string, step func(i int, read func(name string) pack)) {
	c, count := newCursor(slices), length(slices[0])
	advance := func() { increase(c.index, integer(vectorLanes)) }
	inLanes(vectorLanes, count, func() part { return target.part(count) }, advance, func(i int, p part) {
		step(i, func(name string) pack { return pack{loadVector(c.place(name, i), p)} })
	})
}

// narrow combines, by op, the upper half of the lanes with the lower until so many
// are left.
func narrow(op vectorOp, p pack, lanes int) pack {
	for len(p) > 1 {
		p = apply(op, p[:len(p)/2], p[len(p)/2:])
	}
	for p[0].lanes > lanes {
		p = apply(op, p, pack{target.upperHalf(p[0])})
	}
	return p
}

// fold combines all the lanes by op, the upper half with the lower each time,
// and adds zero.
func fold(op vectorOp, p pack) pack {
	two := narrow(op, p, 2)
	return add(apply(op, two, apply(oddsOp, two, two)), pack{zero(1)})
}

// result returns the lowest lane of x.
func result(name string, x pack) { target.store(x[0].first(1), argument(name)) }

func defineReductions() {
	defineSum := func(name string, slices []string, add func(sum pack, read func(string) pack)) {
		define(name, "func("+strings.Join(slices, ", ")+" []float64) float64", func() {
			sums := partialSums(vectorLanes)
			reduce(slices, func(i int, read func(string) pack) { add(sums[i:i+1], read) })
			result("ret", fold(addOp, sums))
		})
	}
	defineSum("sum", []string{"x"}, func(sum pack, read func(string) pack) { update(addOp, sum, read("x")) })
	defineSum("sumAbs", []string{"x"}, func(sum pack, read func(string) pack) { update(addOp, sum, abs(read("x"))) })
	defineSum("dot", []string{"x", "y"}, func(sum pack, read func(string) pack) { addProduct(sum, read("x"), read("y")) })
	defineSum("squaredDistance", []string{"x", "y"}, func(sum pack, read func(string) pack) {
		difference := sub(read("x"), read("y"))
		addProduct(sum, difference, difference)
	})

	// A maximum forgets NaNs. The sum of the sizes is NaN just if one of them is.
	define("maxAbs", "func(x []float64) float64", func() {
		largest, sums, unsigned := partialSums(vectorLanes), partialSums(vectorLanes), bits(signBit-1)
		reduce([]string{"x"}, func(i int, read func(string) pack) {
			size := and(read("x"), unsigned)
			update(maxOp, largest[i:i+1], size)
			update(addOp, sums[i:i+1], size)
		})
		result("ret", apply(minOp, fold(maxOp, largest), fold(addOp, sums))) // the sum is no smaller, and wins if it is NaN
	})
}
