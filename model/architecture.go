package model

import (
	"errors"

	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/machine"
	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/model/activation"
	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/solvers/problem"
)

// An architecture is a network and its loss, sized for its data.
type architecture struct {
	// layers are those with weights. Under cross-entropy the last is linear, and
	// the loss applies the logistic function or softmax itself.
	layers []layer
	dim    int
	levels []level
	width  int     // numbers that a row needs at all levels but the first
	radial *radial // a layer of Gaussian units below the first, or nil

	likelihood *likelihood  // nil for a loss of residuals
	loss       problem.Loss // of one residual, without a likelihood
}

// Level l is what layer l reads, and the last level is the outputs.
type level struct {
	values int // of one row, with a constant 1 for the biases
	stored int // the values, and after them what the activation below keeps
}

// newArchitecture takes canonical settings.
func newArchitecture(n Network, o Objective, inputs, outputs int) (architecture, error) {
	a := architecture{likelihood: likelihoodOf(o.Loss, outputs), layers: make([]layer, 0, len(n.Hidden)+1)}
	a.loss = problem.NamedLoss(string(o.Loss), o.Delta)
	if inputs < 1 || outputs < 1 {
		return a, badinput.Errorf("a network needs an input and an output, and the data give %d and %d", inputs, outputs)
	}
	weights := 0.0 // unlike dim, it cannot overflow
	for l := range len(n.Hidden) + 1 {
		next := layer{inputs: inputs, units: outputs, bias: *n.Bias, offset: a.dim, Activation: n.Output}
		if l < len(n.Hidden) {
			next.units, next.Activation = n.Hidden[l], n.activation(l)
		}
		if next.Function == RBF {
			a.radial = &radial{inputs: inputs, units: next.units, width: next.Width}
		} else {
			next.f = next.resolve()
			next.riccati, next.hasRiccati = next.f.Riccati()
			a.layers = append(a.layers, next)
			a.dim += next.size()
		}
		weights += float64(float64(next.fan()) * float64(next.units))
		inputs = next.units
	}
	if 8*weights > machine.Memory() {
		return a, badinput.Errorf("the network's %.3g weights alone need %s, and there are %s of memory", weights, machine.Size(8*weights), machine.Size(machine.Memory()))
	}
	a.layOutLevels()
	return a, nil
}

func (a *architecture) layOutLevels() {
	a.levels = append(make([]level, 0, len(a.layers)+1), level{a.layers[0].fan(), a.layers[0].fan()})
	for l, below := range a.layers {
		values := below.units
		if l+1 < len(a.layers) {
			values = a.layers[l+1].fan()
		}
		a.levels = append(a.levels, level{values, values + below.kept()})
		a.width += values + below.kept()
	}
}

// resolve checks the settings and returns them in canonical form.
func resolve(n Network, o Objective) (Network, Objective, error) {
	clash := Check(n, o)
	n, o = Canonical(n, o)
	if err := errors.Join(clash, settings.Check(&n), settings.Check(&o)); err != nil {
		return n, o, badinput.Errorf("%w", err)
	}
	return n, o, nil
}

func (a *architecture) top() *layer { return &a.layers[len(a.layers)-1] }

// shapes returns the place of each layer among the weights.
func (a *architecture) shapes() []problem.Shape {
	shapes := make([]problem.Shape, len(a.layers))
	for k, l := range a.layers {
		shapes[k] = problem.Shape{Offset: l.offset, Rows: l.inputs, Cols: l.units, Biases: l.size() - l.inputs*l.units}
	}
	return shapes
}

// signed tells whether the codes 0 and 1 of the classes in rows become −1 and 1,
// to suit the range of the output.
func (a *architecture) signed(rows *dataset.Rows) bool {
	return rows.Coded && a.top().f.Low == -1 && a.top().f.High == 1
}

// blockRows returns how many rows go through the network together: fewer as it
// gets wider, to stay in cache. Each choice is a whole number of the kernels'
// tiles and an odd number of cache lines, so that a matrix's rows spread over
// the sets of the cache.
func (a *architecture) blockRows() int {
	switch {
	case a.width <= 32:
		return 216
	case a.width <= 4096:
		return 120
	}
	return 24
}

// A layer computes a = f(Wᵀx + b).
type layer struct {
	inputs, units int
	bias          bool
	offset        int // of its first weight among the network's
	Activation        // as it was declared
	f             activation.Layer
	// riccati gives f′ from f, if hasRiccati. Several sweeps then become one.
	riccati    kernel.Riccati
	hasRiccati bool
}

// fan is the number of weights of one unit, its bias included.
func (l *layer) fan() int {
	if l.bias {
		return l.inputs + 1
	}
	return l.inputs
}

func (l *layer) size() int { return l.fan() * l.units }

// matrix views the layer's part of the network's weights w, biases included.
func (l *layer) matrix(w []float64) kernel.Matrix {
	return kernel.Shape(w[l.offset:], l.fan(), l.units)
}

// weights is matrix without the biases.
func (l *layer) weights(w []float64) kernel.Matrix {
	return kernel.Shape(w[l.offset:], l.inputs, l.units)
}

// biasesIn returns the layer's biases among w. It must have some.
func (l *layer) biasesIn(w []float64) []float64 { return w[l.offset+l.inputs*l.units:][:l.units] }

// kept returns how many values of a row the activation keeps besides the outputs:
// none, or the sums and f′.
func (l *layer) kept() int {
	if l.f.InPlace() {
		return 0
	}
	return 2 * l.units
}
