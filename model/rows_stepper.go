package model

import (
	"math"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/model/activation"
	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/solvers/problem"
)

// A stepper trains a network with hidden layers one row at a time. It never forms
// a gradient: each layer's weights get a rank-one update in place. It
// keeps them padded and transposed so that every loop runs along whole vectors.
type stepper struct {
	layers []steppedLayer
	rows   *dataset.Rows
	inTurn bool
	decay  float64 // the penalty that goes with the mean loss

	targets   []float64
	loss      problem.RowLoss
	residuals *residualLoss // nil unless a step in turn evaluates the outputs again
	// outputs, unless nil, is the top layer as one kernel steps it. With appliesFirst, that kernel
	// also multiplies the first layer's delta by f′.
	outputs      *kernel.OutputLayer
	appliesFirst bool

	// scale multiplies the first layer's weights if the rows are sparse, so that the
	// penalty can shrink them all at once.
	scale float64
}

type steppedLayer struct {
	layer
	// The first layer has a row of weights for each input, and its biases as the
	// offsets. The others have a row for each unit, and zeros there.
	weights kernel.Panel
	biases  []float64
	biased  float64 // 1 if the biases are trained, and 0 if they stay zero

	sums    []float64        // padded, like out
	out     []float64        // the outputs; the same memory as sums if the activation works in place
	table   activation.Table // views of sums and out
	delta   []float64        // ∂ℓ/∂z
	updated []float64        // in a step in turn, delta as it is after the update
}

// RowStepper returns a stepper that starts at x.
func (p *Problem) RowStepper(x []float64, inTurn bool) problem.RowStepper {
	s := &stepper{rows: p.trainingRows(), inTurn: inTurn, decay: p.variables.L2() / p.Sum().Weight, scale: 1,
		targets: p.rowTargets(), loss: p.rowLoss(problem.GradientRule), layers: make([]steppedLayer, len(p.layers))}
	if inTurn && !p.top().f.IsLinear() {
		s.residuals = s.loss.(*residualLoss)
	}
	for l := range s.layers {
		s.layers[l].start(p.layers[l], l == 0, x)
	}
	if form, ok := s.outputForm(); ok {
		s.fuseOutputs(form)
	}
	return s
}

// outputForm describes the outputs and their loss, if the kernel knows them.
func (s *stepper) outputForm() (form kernel.OutputForm, ok bool) {
	if s.inTurn {
		form = kernel.InTurn
	}
	top, link := &s.layers[len(s.layers)-1], problem.LinkOf(s.loss)
	residuals, _ := s.loss.(*residualLoss)
	switch {
	case link == problem.IdentityLink:
		return form, true
	case link == problem.LogitLink:
		return form | kernel.LogisticOutputs, true
	case top.Function == Logistic && top.Slope == 1 && !residuals.loss.Robust():
		return form | kernel.LogisticOutputs | kernel.TimesSlope, true
	}
	return 0, false
}

func (s *stepper) fuseOutputs(form kernel.OutputForm) {
	top, below := &s.layers[len(s.layers)-1], &s.layers[len(s.layers)-2]
	s.outputs = &kernel.OutputLayer{Weights: top.weights, Biases: top.biases, Biased: top.biased,
		Inputs: below.out, Delta: below.delta, Factor: kernel.Riccati{1}, Form: form}
	if below.hasRiccati && len(s.layers) == 2 {
		s.outputs.Factor, s.appliesFirst = below.riccati, true
	}
}

func (l *steppedLayer) start(shape layer, first bool, x []float64) {
	width := kernel.PanelWidth(shape.units)
	vectors := kernel.NewMatrix(4, width)
	*l = steppedLayer{layer: shape, out: vectors.Row(0), updated: vectors.Row(1), delta: vectors.Row(2), biases: vectors.Row(3)}
	if first {
		l.weights = kernel.NewPanel(l.inputs, l.units)
		l.biases = l.weights.Row(l.inputs)
		kernel.Copy(l.weights.Matrix().View(0, 0, l.inputs, l.units), l.layer.weights(x))
	} else {
		l.weights = kernel.NewPanel(l.units, l.inputs)
		kernel.Transpose(l.weights.Matrix().View(0, 0, l.units, l.inputs), l.layer.weights(x))
	}
	if l.bias {
		l.biased = 1
		copy(l.biases, l.biasesIn(x))
	}
	l.sums, l.table = l.out, activation.Table{Z: l.out[:l.units], F: l.out[:l.units]}
	switch {
	case !l.f.InPlace():
		more := kernel.NewMatrix(4, width)
		l.sums = more.Row(0)
		more.Cols = l.units
		l.table.Z, l.table.D1, l.table.D2, l.table.D3 = more.Row(0), more.Row(1), more.Row(2), more.Row(3)
	case first:
		// Whole vectors are faster. The padding must then put out zeros, or the layer
		// above would learn from it, so a function that is positive at 0 is given −∞.
		l.table.Z, l.table.F = l.out, l.out
		if f, _ := l.f.Scalar()(0); f != 0 {
			kernel.Fill(l.biases[l.units:], math.Inf(-1))
		}
	}
}

// mulFirst multiplies d by f′.
func (l *steppedLayer) mulFirst(d []float64) { l.f.MulFirst(d[:len(l.table.F)], &l.table, 0) }

func (s *stepper) Weights(x []float64) {
	s.rescale()
	for i := range s.layers {
		l := &s.layers[i]
		if i == 0 {
			kernel.Copy(l.layer.weights(x), l.weights.Matrix().View(0, 0, l.inputs, l.units))
		} else {
			kernel.Transpose(l.layer.weights(x), l.weights.Matrix().View(0, 0, l.units, l.inputs))
		}
		if l.bias {
			copy(l.biasesIn(x), l.biases)
		}
	}
}

// Work counts a step in turn by layers. The last layer's gradient follows an objective,
// and so does that of any layer for which the one above is evaluated again.
func (s *stepper) Work() []problem.RowWork {
	work := []problem.RowWork{{Values: 1, Gradients: 1, Visits: 1}}
	if !s.inTurn {
		return work
	}
	work[0].Layer = len(s.layers)
	for k := 1; k < len(s.layers); k++ {
		work = append(work, problem.RowWork{Layer: k, Gradients: 1})
		if !s.layers[k].f.IsLinear() {
			work[k].Values = 1
		}
	}
	return work
}

func (s *stepper) Step(rows []int32, steps []float64) {
	// Data of up to this many numbers fit in the L2 cache, and need no prefetching.
	const cached, ahead = 32 << 10, 4
	first, top := &s.layers[0], len(s.layers)-1
	outputs, fetch := s.layers[top].units, len(s.rows.X) > cached
	for k, row := range rows {
		if fetch && k+ahead < len(rows) {
			kernel.Prefetch(s.inputs(rows[k+ahead]))
			kernel.Prefetch(s.targets[int(rows[k+ahead])*outputs:][:outputs])
		}
		step := steps[k]
		keep := 1 - float64(step*s.decay)
		if s.rows.Sparse != nil {
			s.sumSparse(row)
		} else if k == 0 { // a later row's sums come with the update before it
			first.weights.VecMat(first.sums, s.inputs(row))
		}
		first.f.Forward(&first.table)
		for l := 1; l < top; l++ {
			s.layers[l].forward(&s.layers[l-1])
		}
		if y := s.targets[int(row)*outputs:][:outputs]; s.outputs != nil {
			s.outputs.Step(y, step, keep)
		} else {
			s.stepOutputs(y, step, keep)
		}
		for l := top - 1; l > 0; l-- {
			s.stepHidden(&s.layers[l], &s.layers[l-1], step, keep)
		}
		if !s.appliesFirst {
			first.mulFirst(first.delta)
		}
		gain := -step
		switch {
		case s.rows.Sparse != nil:
			s.updateSparse(row, keep, gain)
		case k+1 < len(rows):
			first.weights.RankOneUpdateThenVecMat(keep, s.inputs(row), gain, first.delta, gain*first.biased, first.sums, s.inputs(rows[k+1]))
		default:
			first.weights.RankOneUpdate(keep, s.inputs(row), gain, first.delta, gain*first.biased)
		}
	}
}

func (s *stepper) inputs(row int32) []float64 {
	return s.rows.X[int(row)*s.rows.Inputs:][:s.rows.Inputs]
}

func (s *stepper) stepOutputs(y []float64, step, keep float64) {
	top, below := &s.layers[len(s.layers)-1], &s.layers[len(s.layers)-2]
	z, delta := top.sums[:len(y)], top.delta[:len(y)]
	top.sum(below)
	if s.residuals == nil {
		s.loss.Derivative(delta, z, y)
		top.updateAndBackward(below, step, keep, s.inTurn)
		return
	}
	// The update is of rank one, so the new sums follow from the old.
	shift := step * (kernel.Dot(below.out, below.out) + top.biased)
	for k := range z {
		out, derivative := s.residuals.at(z[k])
		dLoss := s.residuals.lossDerivative(out - y[k])
		delta[k] = dLoss * derivative
		_, derivative = s.residuals.at(float64(keep*(z[k]-top.biases[k])) + top.biases[k] - float64(shift*delta[k]))
		top.updated[k] = dLoss * derivative
	}
	top.update(below, step, keep)
	top.backward(below, top.updated)
}

func (s *stepper) stepHidden(l, below *steppedLayer, step, keep float64) {
	if !s.inTurn || l.f.IsLinear() {
		l.mulFirst(l.delta)
		l.updateAndBackward(below, step, keep, s.inTurn)
		return
	}
	copy(l.updated, l.delta)
	l.mulFirst(l.delta)
	l.update(below, step, keep)
	l.forward(below)
	l.mulFirst(l.updated)
	l.backward(below, l.updated)
}

// sum computes the sums of a layer above the first.
func (l *steppedLayer) sum(below *steppedLayer) {
	copy(l.sums[:l.units], l.biases)
	kernel.MatVec(l.sums[:l.units], kernel.Plus, l.weights.Matrix(), below.out)
}

func (l *steppedLayer) forward(below *steppedLayer) {
	l.sum(below)
	l.f.Forward(&l.table)
}

// updateAndBackward updates the layer, and propagates its delta through the new weights, or the old.
func (l *steppedLayer) updateAndBackward(below *steppedLayer, step, keep float64, throughNew bool) {
	if !throughNew {
		l.backward(below, l.delta)
	}
	l.update(below, step, keep)
	if throughNew {
		l.backward(below, l.delta)
	}
}

// backward sets the delta below to ∂ℓ/∂out, which mulFirst then turns into ∂ℓ/∂z.
func (l *steppedLayer) backward(below *steppedLayer, delta []float64) {
	l.weights.VecMat(below.delta, delta)
}

// update moves a layer above the first.
func (l *steppedLayer) update(below *steppedLayer, step, keep float64) {
	l.weights.RankOneUpdate(keep, l.delta, -step, below.out, 0)
	if l.bias {
		kernel.Axpy(l.biases[:l.units], -step, l.delta)
	}
}

func (s *stepper) sumSparse(row int32) {
	first := &s.layers[0]
	columns, values := s.rows.Sparse.Row(int(row))
	kernel.SparseVecMat(first.sums, columns, values, first.weights.Matrix())
	kernel.AddScaled(first.sums, first.biases, s.scale, first.sums)
}

func (s *stepper) updateSparse(row int32, keep, gain float64) {
	const smallest = 1e-30
	s.scale *= keep
	if math.Abs(s.scale) < smallest {
		s.rescale()
	}
	first := &s.layers[0]
	columns, values := s.rows.Sparse.Row(int(row))
	kernel.Axpy(first.biases, gain*first.biased, first.delta)
	kernel.Scale(first.delta, gain/s.scale, first.delta)
	kernel.SparseRankOne(first.weights.Matrix(), columns, values, first.delta)
}

func (s *stepper) rescale() {
	if s.scale != 1 {
		weights := s.layers[0].weights.Matrix().Data
		kernel.Scale(weights, s.scale, weights)
		s.scale = 1
	}
}
