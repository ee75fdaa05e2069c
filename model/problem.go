package model

import (
	"errors"
	"fmt"

	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/model/internal/variables"
	"github.com/gradus/gradus/solvers/problem"
)

// Problem is the training objective of a network as a function of its weights,
// or of one layer's. It implements every problem interface of package problem.
// On one thread, only the first evaluation of each kind allocates.
type Problem struct {
	*training
	variables variables.Set
	span             // of the variables
	terms     []term // see Curvature
}

func newProblem(t *training, set variables.Set) Problem {
	p := Problem{training: t, variables: set}
	p.from, p.to, p.low, p.high = set.Span()
	return p
}

// training is what a problem shares with those of its layers.
type training struct {
	sweeper
	init Init
	data *dataset.Rows // as given; see trainingRows

	weight float64 // of each row's loss: 1, or 1/n for a mean

	byLayer []Problem
	packed  []float64  // the terms of a curvature matrix
	single  *singleRow // once a batch has been of one row
}

// New returns the problem of fitting a network to rows. It is cheap: working
// memory is taken when it is first needed.
func New(n Network, o Objective, train *dataset.Rows) (*Problem, error) {
	n, o, err := resolve(n, o)
	if err != nil {
		return nil, err
	}
	a, err := newArchitecture(n, o, train.Inputs, train.Outputs)
	switch {
	case err != nil:
		return nil, err
	case train.N == 0:
		return nil, badinput.Errorf("there are no training rows")
	case Classifies(n, o) && train.Class == nil:
		return nil, badinput.Errorf("cross_entropy and the step and sign outputs need a target with classes")
	case a.radial != nil && a.radial.units > train.N:
		return nil, badinput.Errorf("%d rbf units need as many training rows for their centres, and there are %d", a.radial.units, train.N)
	}
	t := &training{init: n.Init, data: train, weight: 1}
	t.architecture = a
	if o.Reduce == "mean" {
		t.weight /= float64(train.N)
	}
	return new(newProblem(t, variables.All(a.shapes(), o.L2.On(train.N)))), nil
}

// Twin returns the same problem with working memory of its own, so that neither
// reuses the other's forward pass. They share the centres that Start
// places, and must be used by the same goroutine.
func (p *Problem) Twin() *Problem {
	t := &training{init: p.init, data: p.data, weight: p.weight}
	t.architecture, t.threads = p.architecture, p.threads
	return new(newProblem(t, variables.All(p.shapes(), p.variables.L2())))
}

// SetThreads lets large evaluations use as many threads as available returns at
// their start. The results are the same for any number.
func (p *Problem) SetThreads(available func() int) { p.threads = available }

// Release gives the working memory back for other problems to use. The problem
// stays usable, but not the layers that it has handed out.
func (p *Problem) Release() {
	p.release()
	p.packed = nil
}

// Bytes estimates the working memory of values, gradients and curvature
// products on one thread.
func (p *Problem) Bytes() float64 {
	rows, width, inputs := p.data.N, p.width, p.levels[0].values
	numbers := 4*p.dim + 6*p.blockRows()*width + min(rows*width, cacheLimit)
	if p.radial != nil {
		numbers += p.radial.size() + rows*inputs
	}
	if p.radial != nil || p.data.Sparse == nil {
		numbers += 2*p.blockRows()*inputs + min(rows*inputs, cacheLimit)
	}
	return 8 * float64(numbers)
}

// ExtraBytes estimates what a method's needs add to Bytes: the outputs of
// frozen layers, a block of the Jacobian and, if the method asks for whole
// curvature matrices, their terms.
func (p *Problem) ExtraBytes(needs problem.Need, matrices bool) float64 {
	numbers, largest := 0, p.dim
	if needs&problem.NeedLayers != 0 {
		numbers, largest = p.data.N*(p.width-p.top().units), 0
		for l := range p.layers {
			largest = max(largest, p.layers[l].size())
		}
	}
	if needs&problem.NeedHessian != 0 && p.keepsDeltas() {
		numbers += p.data.N * p.width
	}
	if needs&problem.NeedFactors != 0 {
		largest = min(largest, p.data.N*p.top().units) // more weights than that are never held whole
	}
	if needs&problem.NeedResiduals != 0 || matrices {
		numbers += 2 * p.blockRows() * largest
	}
	bytes := float64(8 * float64(numbers))
	if matrices {
		bytes += float64(16 * float64(largest) * float64(largest))
	}
	return bytes
}

// Lacks returns the reason why one of the needs cannot be met, or nil.
func (p *Problem) Lacks(needs problem.Need) error {
	const derivatives = problem.NeedGradient | problem.NeedResiduals | problem.NeedGaussNewton | problem.NeedHessian
	for l := p.from; l < len(p.layers) && needs&derivatives != 0; l++ {
		if layer := &p.layers[l]; layer.f.Vanishes(1) {
			return fmt.Errorf("it needs derivatives, and those of the %s activation are zero wherever they exist: use logistic or tanh, or train a single layer with perceptron or adaline", layer.threshold())
		}
	}
	switch {
	case needs&problem.NeedResiduals != 0 && p.likelihood != nil:
		return errors.New("it needs residuals, and cross_entropy is no sum of squares")
	case needs&problem.NeedLinear != 0 && len(p.layers) > 1:
		return errors.New("it needs a linear model, and the network has hidden layers")
	case needs&problem.NeedStepper != 0 && p.to-p.from < 2:
		return errors.New("it steps through several layers, and only one is being trained")
	}
	return nil
}

// Dim returns the number of weights.
func (p *Problem) Dim() int { return p.high - p.low }

// Layers returns the number of weights in each layer. A radial-basis layer has
// none, and is not counted.
func (p *Problem) Layers() []int { return p.variables.Layers() }

// Layer returns the objective as a function of layer k alone, counted from 1,
// with the others held at their values in x.
func (p *Problem) Layer(k int, x []float64) problem.Problem {
	p.variables.Hold(x)
	for l := len(p.byLayer); l < len(p.layers); l++ {
		p.byLayer = append(p.byLayer, newProblem(p.training, p.variables.OfLayer(l)))
	}
	return &p.byLayer[p.from+k-1]
}

// trainingRows returns the data as the first layer with weights reads them.
func (p *Problem) trainingRows() *dataset.Rows { return p.radial.features(p.data) }

// begin sets up a job on all the training rows, for the caller to complete.
func (p *Problem) begin(visit func(*block) float64, x, total []float64) *job {
	p.job = job{visit: visit, rows: p.trainingRows(), w: p.variables.Weights(x), span: p.span, scale: p.weight, total: total}
	return &p.job
}

// evaluate runs the job that begin set up, and returns the objective. See
// sweeper.sweep for work, and cache.plan for final.
func (p *Problem) evaluate(work int, final bool) float64 {
	p.cached = true
	p.cache.plan(p.block(0), final)
	f := float64(p.weight * p.sweep(work))
	p.cache.settle()
	return f + p.variables.Penalty(p.job.w)
}

// Value returns the objective at x.
func (p *Problem) Value(x []float64) float64 {
	p.begin((*block).value, x, nil)
	return p.evaluate(p.rowWork(), false)
}

// Gradient stores the gradient at x in g, and returns the objective.
func (p *Problem) Gradient(g, x []float64) float64 {
	p.begin((*block).addGradient, x, g).overwrites = true
	f := p.evaluate(3*p.rowWork(), !p.cache.hadProduct)
	p.cache.hadProduct = false
	p.variables.AddPenalty(g, x)
	return f
}

// Sum describes the objective as a sum over rows.
func (p *Problem) Sum() problem.Sum {
	sum := problem.Sum{Rows: p.data.N, Weight: 1, Penalty: p.variables.Penalties()}
	if p.weight == 1 {
		sum.Weight = float64(p.data.N)
	}
	return sum
}

// BatchValue returns the mean loss of the listed rows, without the penalty.
func (p *Problem) BatchValue(x []float64, batch []int32) float64 {
	return p.evaluateBatch((*block).value, x, nil, batch)
}

// BatchGradient stores the gradient of BatchValue in g, and returns its value.
func (p *Problem) BatchGradient(g, x []float64, batch []int32) float64 {
	return p.evaluateBatch((*block).addGradient, x, g, batch)
}

func (p *Problem) evaluateBatch(visit func(*block) float64, x, g []float64, batch []int32) float64 {
	if len(batch) == 1 && p.Dim() == p.dim {
		if p.single == nil {
			p.single = newSingleRow(p)
		}
		return p.single.evaluate(g, p.variables.Weights(x), p.trainingRows(), int(batch[0]))
	}
	if p.from > 0 {
		// The frozen layers are computed once, for all the rows.
		p.cache.expire(&p.architecture, p.variables.Weights(x))
		if !p.cache.levels[p.from].fresh {
			p.Value(x)
		}
	}
	j := p.begin(visit, x, g)
	j.list, j.scale, j.overwrites, p.cached = batch, 1/float64(len(batch)), true, false
	return p.sweep(3*p.rowWork()) / float64(len(batch))
}
