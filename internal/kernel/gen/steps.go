package main

// These follow the kernel package's steps.go operation for operation.

func defineSteps() {
	defineNarrow("sparseSteps", "func(m *SparseModel, steps []SparseStep, features, logistic, exchange int) (left int)", emitSparseSteps)
	defineNarrow("stepOutputs", "func(l *OutputLayer, targets []float64, step, keep float64)", emitStepOutputs)
}

// firstTwice and secondTwice return one number of a pair in both lanes.
func firstTwice(pair pack) pack  { return apply(evensOp, pair, pair) }
func secondTwice(pair pack) pack { return apply(oddsOp, pair, pair) }

func twice(m memory) pack { return pack{target.broadcast(2, m)} }

func emitSparseSteps() {
	const ahead = 6 // steps, whose rows are being fetched
	model, step, steps := copyOf(argument("m")), start("steps"), length("steps")
	ofModel := func(name string) *register { return copyOf(field(model, "SparseModel_"+name)) }
	ofStep := func(name string) pack { return pack{load(2, field(step, "SparseStep_"+name))} }
	// entry returns the address in one of the model's slices that a step's field gives.
	entry := func(slice string, size int, step *register, name string) *register {
		return address(memory{base: ofModel(slice), index: copyOf(field(step, "SparseStep_"+name)), scale: size})
	}
	s := sparsePairs{pairs: ofModel("Pairs"), count: copyOf(argument("features")), outside: newLabel("done")}
	row := func() sparsePairs {
		s.index, s.values = entry("Columns", 4, step, "from"), entry("Values", 8, step, "from")
		s.left = computed(field(step, "SparseStep_to"), subInteger, field(step, "SparseStep_from"))
		return s
	}
	times(steps, func() {
		when(steps, greater, integer(ahead), func() {
			later := computed(literal("$SparseStep__size"), mulInteger, copyOf(integer(ahead)))
			increase(later, step)
			prefetchRange(entry("Columns", 4, later, "from"), entry("Columns", 4, later, "to"))
			prefetchRange(entry("Values", 8, later, "from"), entry("Values", 8, later, "to"))
			target.prefetch(memory{base: entry("Records", 8, later, "record")})
		})
		terms := mul(row().dot(), ofStep("Basis"))
		biasPlace, record := memory{base: ofModel("Bias")}, memory{base: entry("Records", 8, step, "record")}
		bias := pack{load(2, biasPlace)}
		d := add(add(firstTwice(terms), secondTwice(terms)), firstTwice(bias))
		ifElse(argument("logistic"), unequal, integer(0),
			func() { target.binary(subOp, d[0], logistic(d)[0], twice(record)[0]) },
			func() { update(subOp, d, twice(record)) })
		when(argument("exchange"), unequal, integer(0), func() {
			kept := twice(record.plus(8))
			target.store(d[0].first(1), record.plus(8))
			update(subOp, d, kept)
		})
		biasMap := memory{base: address(field(step, "SparseStep_BiasMap"))}
		carried := add(mul(pack{load(2, biasMap)}, firstTwice(bias)), mul(pack{load(2, biasMap.plus(16))}, secondTwice(bias)))
		target.store(add(carried, mul(ofStep("BiasGain"), d))[0], biasPlace)
		s.checked = true
		row().add(mul(ofStep("Gain"), d))
		increase(step, literal("$SparseStep__size"))
	})
	mark(s.outside)
	target.storeInteger(steps, argument("left"))
}

// The bits of kernel.OutputForm.
const (
	logisticOutputs integer = 1 << iota
	timesSlope
	inTurn
)

// An outputStep emits the step of one output after another.
type outputStep struct {
	layer, form, width *register
	inputs, weights    *register // the latter are the output's
	output             *register // its number
}

func (o outputStep) field(name string) memory { return field(o.layer, "OutputLayer_"+name) }

func emitStepOutputs() {
	o := outputStep{layer: copyOf(argument("l")), output: copyOf(integer(0))}
	panel := address(o.field("Weights"))
	o.form, o.width = copyOf(o.field("Form")), copyOf(field(panel, "Panel_width"))
	o.inputs, o.weights = copyOf(o.field("Inputs")), copyOf(field(panel, "Panel_data"))
	times(length("targets"), func() {
		gain, back := o.derivatives()
		ifElse(o.form, has, inTurn, func() { o.move(gain, back, true) }, func() { o.move(gain, back, false) })
		target.address(o.weights, at(o.weights, o.width))
		increase(o.output, integer(1))
	})
}

// dot returns the product of the inputs with x, in every lane.
func (o outputStep) dot(x *register) pack {
	sums, i, left := partialSums(productLanes), copyOf(integer(0)), copyOf(o.width)
	for _, vectors := range []int{2, 1} {
		whileAtLeast(left, vectors*panelLanes, func() {
			for k := range vectors {
				addProduct(sums[k:k+1], pack{load(panelLanes, nth(at(x, i), k))}, pack{target.deferred(panelLanes, nth(at(o.inputs, i), k))})
			}
			increase(i, integer(vectors*panelLanes))
		})
	}
	four := add(sums[:1], sums[1:])
	lower, upper := target.exchange(four[0], four[0])
	two := add(pack{lower}, pack{upper})
	return add(add(firstTwice(two), secondTwice(two)), pack{zero(panelLanes)})
}

// derivatives moves the bias. It returns the factors on the inputs in the weights' move,
// and on the weights in Delta.
func (o outputStep) derivatives() (gain, back pack) {
	everywhere := func(m memory) pack { return pack{target.broadcast(panelLanes, m)} }
	slope := func(p pack) pack { return mul(p, sub(number(1), p)) }
	biasPlace := at(copyOf(o.field("Biases")), o.output)
	weighted := o.dot(o.weights)
	p := add(weighted, everywhere(biasPlace))
	when(o.form, has, logisticOutputs, func() {
		value := logistic(p)
		target.binary(orOp, p[0], value[0], value[0]) // a move
	})
	back = sub(p, everywhere(at(start("targets"), o.output)))
	gain = mul(xor(parameter("step"), bits(signBit)), back)
	when(o.form, has, timesSlope, func() {
		old := slope(p)
		update(mulOp, gain, old)
		ifElse(o.form, has, inTurn, func() {
			kept := addProduct(everywhere(biasPlace), parameter("keep"), weighted)
			update(mulOp, back, slope(logistic(addProduct(kept, gain, add(o.dot(o.inputs), everywhere(o.field("Biased")))))))
		}, func() { update(mulOp, back, old) })
	})
	target.store(addProduct(everywhere(biasPlace), gain, everywhere(o.field("Biased")))[0].first(1), biasPlace)
	return gain, back
}

// move updates the output's weights, and adds its share to Delta.
func (o outputStep) move(gain, back pack, throughNew bool) {
	keep, delta, coefficients := parameter("keep"), copyOf(o.field("Delta")), address(o.field("Factor"))
	c := repeat(3, func(k int) vector { return target.broadcast(panelLanes, memory{base: coefficients, offset: 8 * k}) })
	sweep := func(share func(through pack, place memory) pack) {
		i := copyOf(integer(0))
		whileAtLeast(copyOf(o.width), panelLanes, func() {
			input := func() pack { return pack{load(panelLanes, at(o.inputs, i))} }
			a, through := input(), pack{load(panelLanes, at(o.weights, i))}
			moved := addProduct(mul(keep, through), gain, a)
			target.store(moved[0], at(o.weights, i))
			if throughNew {
				through = moved
			}
			through = mul(through, horner(horner(input(), c[2:], c[1:2]), a, c[:1]))
			target.store(share(through, at(delta, i))[0], at(delta, i))
			increase(i, integer(panelLanes))
		})
	}
	ifElse(o.output, equal, integer(0),
		func() { sweep(func(through pack, _ memory) pack { return mul(back, through) }) },
		func() {
			sweep(func(through pack, place memory) pack { return addProduct(pack{load(panelLanes, place)}, back, through) })
		})
}
