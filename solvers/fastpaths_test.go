package solvers_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/model/activation"
	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/solvers"
	"github.com/gradus/gradus/solvers/problem"
)

// plainSum hides a problem's fast paths, but not the scale of its rows or its shapes.
type plainSum struct{ shapedSum }

type shapedSum interface {
	problem.StiffeningSum
	problem.Shaped
}

// drawnRows describes random rows. With classes, they determine the outputs.
type drawnRows struct {
	n, inputs, outputs, classes int
	nonZeros                    int // drawn for each row; 0 for dense rows
	seed                        uint64
}

func (d drawnRows) rows() *dataset.Rows {
	r := rand.New(rand.NewPCG(d.seed, 7))
	rows := &dataset.Rows{N: d.n, Inputs: d.inputs, Outputs: d.outputs, Classes: d.classes, Coded: d.classes > 0, Levels: [2]float64{0, 1}}
	if d.classes > 0 {
		rows.Outputs = d.classes
		if d.classes == 2 {
			rows.Outputs = 1
		}
	}
	if d.nonZeros > 0 {
		rows.Sparse = &dataset.Sparse{Start: []int{0}}
	}
	rows.Y = make([]float64, d.n*rows.Outputs)
	for i := range d.n {
		lean := d.addInputs(rows, r) + 0.3*r.NormFloat64()
		y := rows.Y[i*rows.Outputs:][:rows.Outputs]
		if d.classes == 0 {
			for k := range y {
				y[k] = math.Sin(lean + float64(k))
			}
			continue
		}
		class := int(float64(d.classes) * (0.5 + 0.499*math.Tanh(lean)))
		rows.Class = append(rows.Class, int32(class))
		if d.classes == 2 {
			y[0] = float64(class)
		} else {
			y[class] = 1
		}
	}
	return rows
}

// addInputs draws a row, and returns a linear function of it.
func (d drawnRows) addInputs(rows *dataset.Rows, r *rand.Rand) (lean float64) {
	size := 1 / math.Sqrt(float64(d.inputs))
	if d.nonZeros == 0 {
		for j := range d.inputs {
			rows.X = append(rows.X, size*r.NormFloat64())
			lean += float64(j%3*2-2) * rows.X[len(rows.X)-1]
		}
		return lean
	}
	// Low columns are the common ones, as words are.
	s, last := rows.Sparse, -1
	size = 1 / math.Sqrt(float64(d.nonZeros))
	for k := range d.nonZeros {
		place := (float64(k) + r.Float64()) / float64(d.nonZeros)
		if j := int(float64(d.inputs) * place * place * place); j > last {
			last, s.Columns, s.Values = j, append(s.Columns, int32(j)), append(s.Values, size*r.NormFloat64())
			lean += float64(j%3*2-2) * s.Values[len(s.Values)-1]
		}
	}
	s.Start = append(s.Start, len(s.Columns))
	return lean
}

// drawProblem draws a small network, with or without hidden layers, and its rows.
func drawProblem(t *rapid.T, tb testing.TB, hidden bool) *model.Problem {
	rows := drawnRows{n: rapid.IntRange(1, 60).Draw(t, "rows"), inputs: rapid.IntRange(1, 40).Draw(t, "inputs"),
		outputs: rapid.IntRange(1, 3).Draw(t, "outputs"), nonZeros: rapid.IntRange(0, 3).Draw(t, "non-zeros"), seed: rapid.Uint64().Draw(t, "seed")}
	losses := []model.LossName{model.Squared, model.CrossEntropy, model.SoftL1}
	activations := []model.Activation{{Function: model.Tanh, Slope: 0.5}, {Function: model.Logistic, Slope: 2}}
	// A linear model can land exactly on a kink, and Huber's constant slopes can
	// cancel exactly in Kesten's product. Rounding would then choose the path.
	for _, name := range activation.Names() {
		if f := activation.Lookup(name); !f.Vanishes(1) && (hidden || !f.Vanishes(2) || name == "linear") {
			activations = append(activations, model.Activation{Function: model.ActivationName(name)})
		}
	}
	if hidden {
		losses = append(losses, model.Huber)
	}
	function := rapid.SampledFrom(activations)
	objective := model.Objective{Delta: 0.3, Loss: rapid.SampledFrom(losses).Draw(t, "loss"),
		Reduce: rapid.SampledFrom([]string{"mean", "sum"}).Draw(t, "reduce"),
		L2:     model.Penalty{Weight: rapid.SampledFrom([]float64{0, 1e-3, 0.1, 4}).Draw(t, "l2")}}
	network := model.Network{Hidden: []int{}, Bias: new(rapid.Bool().Draw(t, "bias")), Init: model.Init{Normal: 0.3}}
	if objective.Loss == model.CrossEntropy {
		rows.classes = rows.outputs + 1
	} else {
		network.Output = function.Draw(t, "output")
	}
	if hidden {
		network.Hidden = rapid.SliceOfN(rapid.IntRange(1, 9), 1, 3).Draw(t, "hidden")
		network.Activation = rapid.SliceOfN(function, len(network.Hidden), len(network.Hidden)).Draw(t, "activation")
		for l, units := range network.Hidden {
			if f := network.Activation[l]; units > 1 && units%3 == 0 {
				network.Activation[l] = model.Activation{Mix: []model.Units{{Function: model.Logistic, Count: 1}, {Function: f.Function, Count: units - 1}}}
			}
		}
	}
	if rows.n > 3 && rapid.IntRange(0, 5).Draw(t, "rbf") == 5 {
		network.Hidden = append([]int{3}, network.Hidden...)
		network.Activation = append([]model.Activation{{Function: model.RBF}}, network.Activation...)
	}
	return networkOn(tb, network, objective, rows.rows())
}

// comparePaths fails unless solver takes the same steps with and without the
// problem's fast paths, and returns the counts of both.
func comparePaths(t *rapid.T, tb testing.TB, p *model.Problem, solver solvers.Solver) (fast, plain solvers.Counts) {
	start, stop := p.Start(1), solvers.Stop{MaxIterations: 3}
	got, want := minimize(tb, p, start, solver, stop), minimize(tb, plainSum{p}, start, solver, stop)
	if distance := floats.Distance(got.X, want.X, 2); !(distance <= 1e-9*(1+floats.Norm(want.X, 2))) || got.Iterations != want.Iterations {
		t.Fatalf("after %d and %d iterations, the paths end %g apart:\n%v\n%v", got.Iterations, want.Iterations, distance, got.X, want.X)
	}
	return got.Counts, want.Counts
}

// Under l2: 4, a step of 0.25 wipes out the weights, which no basis can undo.
var rowSettings = []string{
	`sgd "step":0.25`, `sgd "decay":2,"power":0.7`, `sgd "momentum":0.9`, `sgd "momentum":0.2,"decay":1`,
	`asg "step":0.1`, `asg "average_from":1.5,"decay":1`, `dual-averaging "step":0.1`, `dual-averaging "from":"last"`,
	`kesten "decay":0.5`, `hybrid "growth":1.3`, `hybrid "form":"weighted","growth":1.6`, `adagrad "epsilon":1e-3`,
	`iag "reweight":false`, `iag "step":0.01`, `sag "step":0.05`, `sag "reweight":true`, `sag "sampling":"lipschitz"`,
	`saga "step":0.25`, `saga "sampling":"uniform"`, `saga "sampling":"lipschitz"`, `svrg "step":0.1`, `svrg "anchor_every":2`,
}

func TestLazyUpdatesEqualPlainOnes(t *testing.T) {
	for _, text := range rowSettings {
		t.Run(text, func(outer *testing.T) {
			rapid.Check(outer, func(t *rapid.T) {
				sampling := fmt.Sprintf(`,"batch":%d,"order":%q`, rapid.SampledFrom([]int{1, 1, 2, 7, 100}).Draw(t, "batch"),
					rapid.SampledFrom([]string{"random", "shuffle", "cyclic"}).Draw(t, "order"))
				fast, plain := comparePaths(t, outer, drawProblem(t, outer, false), configured(outer, text+sampling))
				// Only a linear model spares svrg its second gradient, and a line search its visit.
				if fast.J != plain.J && !strings.HasPrefix(text, "svrg") || fast.F > plain.F || fast.Passes != fast.J {
					t.Fatalf("the lazy path counts %+v, and the plain one %+v", fast, plain)
				}
			})
		})
	}
}

func TestANetworksOwnStepsEqualPlainOnes(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{`sgd "step":0.05`, `sgd "decay":2,"order":"random"`, `adaline "batch":1`}).Draw(t, "solver")
		if fast, plain := comparePaths(t, outer, drawProblem(t, outer, true), configured(outer, text)); fast != plain {
			t.Fatalf("the network's own steps count %+v, and the plain ones %+v", fast, plain)
		}
	})
}

// A step of 1/l2 leaves no scale to divide by.
func TestASparseNetworkSurvivesTotalDecay(outer *testing.T) {
	rows := drawnRows{n: 20, inputs: 30, outputs: 2, nonZeros: 3}.rows()
	p := networkOn(outer, model.Network{}, model.Objective{L2: model.Penalty{Weight: 4}}, rows)
	rapid.Check(outer, func(t *rapid.T) {
		comparePaths(t, outer, p, &solvers.SGD{StepSchedule: solvers.StepSchedule{Step: rapid.SampledFrom([]float64{0.25, 0.2499}).Draw(t, "step")}})
	})
}

// A countedLinear counts the calls of its loss.
type countedLinear struct {
	*model.Problem
	loss *countedLoss
}

type countedLoss struct {
	problem.RowLoss
	slopes, trials int64
	sums           float64 // the first of the last row that was sampled
}

func (c countedLinear) LinearModel(rule problem.LearningRule) problem.LinearModel {
	m := c.Problem.LinearModel(rule)
	c.loss.RowLoss, m.Loss = m.Loss, c.loss
	return m
}

func (c *countedLoss) Derivative(slope, z, y []float64) float64 {
	c.slopes, c.sums = c.slopes+1, z[0]
	return c.RowLoss.Derivative(slope, z, y)
}

// Value does not count the loss that comes with a slope.
func (c *countedLoss) Value(z, y []float64) float64 {
	if z[0] != c.sums {
		c.trials++
	}
	return c.RowLoss.Value(z, y)
}

func TestLinearModelsCountWhatTheyEvaluate(t *testing.T) {
	rows := drawnRows{n: 50, inputs: 30, classes: 2, nonZeros: 4}.rows()
	for _, text := range append(rowSettings, "perceptron", "backprop", "adaline") {
		p := countedLinear{networkOn(t, model.Network{Hidden: []int{}}, model.Objective{Loss: model.CrossEntropy}, rows), new(countedLoss)}
		got := minimize(t, p, p.Start(1), configured(t, text), solvers.Stop{MaxPasses: 6.5}).Counts
		want := solvers.Counts{F: p.loss.slopes + p.loss.trials, J: p.loss.slopes, Passes: p.loss.slopes}
		if got != want || got.Passes < 6*50 {
			t.Errorf("%s: the run counted %+v, and the loss %+v", text, got, want)
		}
	}
}

// A loss that is wrapped tells no link, so its steps are taken one at a time.
func TestQueuedStepsHaveTheBitsOfImmediateOnes(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		p, text := drawProblem(t, outer, false), rapid.SampledFrom(rowSettings).Draw(t, "solver")
		stop := solvers.Stop{MaxPasses: rapid.SampledFrom([]float64{2, 3.5}).Draw(t, "passes")}
		queued := minimize(outer, p, p.Start(1), configured(outer, text), stop)
		immediate := minimize(outer, countedLinear{p, new(countedLoss)}, p.Start(1), configured(outer, text), stop)
		if queued.Digest != immediate.Digest || queued.Counts != immediate.Counts {
			t.Fatalf("queued steps end at %v, and immediate ones at %v", queued.X, immediate.X)
		}
	})
}
