package solvers_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/solvers"
)

func thesisBackprop(t testing.TB) func(seed uint64) solvers.Result {
	logistic := model.Activation{Function: model.Logistic}
	p := networkOnFile(t, "thesis/dados.csv", model.Network{Activation: []model.Activation{logistic}, Output: logistic,
		Bias: new(false), Init: model.Init{Uniform: []float64{0, 1}, Generator: "numpy"}}, model.Objective{Reduce: "sum"})
	return func(seed uint64) solvers.Result {
		return minimize(t, p, p.Start(seed), configured(t, `backprop "step":0.3`), solvers.Stop{RelativeChange: 1e-3})
	}
}

func TestThesisBackpropRow(t *testing.T) {
	r := thesisBackprop(t)(1)
	if r.Iterations != 290 || math.Abs(r.Objective-0.077852141220623) > 1e-13 {
		t.Errorf("%d passes end at %v", r.Iterations, r.Objective)
	}
	const rows = 290 * 200
	if want := []solvers.Counts{{}, {F: rows, J: rows}, {F: rows, J: rows, Passes: rows}}; !slices.Equal(r.Layers, want) {
		t.Errorf("the layers count %+v, want %+v", r.Layers, want)
	}
}

// A unitFunction is an activation, with its derivative in terms of its value.
type unitFunction struct {
	name     model.ActivationName
	f, slope func(float64) float64
}

var (
	tanhUnit     = unitFunction{model.Tanh, math.Tanh, func(f float64) float64 { return 1 - f*f }}
	linearUnit   = unitFunction{model.Linear, func(z float64) float64 { return z }, func(float64) float64 { return 1 }}
	logisticUnit = unitFunction{model.Logistic, func(z float64) float64 { return 1 / (1 + math.Exp(-z)) }, func(f float64) float64 { return f * (1 - f) }}
)

// correctInTurn is a step of the rule, written with matrices, for hidden units of tanh.
func correctInTurn(layers []*mat.Dense, output unitFunction, x, y []float64, step, l2 float64) {
	functions := append(slices.Repeat([]unitFunction{tanhUnit}, len(layers)-1), output)
	apply := func(l int, in []float64) []float64 {
		var z mat.VecDense
		z.MulVec(layers[l].T(), mat.NewVecDense(len(in)+1, append(slices.Clone(in), 1)))
		out := z.RawVector().Data
		for k, u := range out {
			out[k] = functions[l].f(u)
		}
		return out
	}
	deltas := func(l int, errors, out []float64) (d []float64) {
		for k, e := range errors {
			d = append(d, e*functions[l].slope(out[k]))
		}
		return d
	}
	levels := [][]float64{x}
	for l := range layers {
		levels = append(levels, apply(l, levels[l]))
	}
	errors := floats.SubTo(make([]float64, len(y)), levels[len(layers)], y)
	for l, w := range slices.Backward(layers) {
		delta := deltas(l, errors, levels[l+1])
		for i, in := range levels[l] {
			floats.Scale(1-step*l2, w.RawRowView(i))
			floats.AddScaled(w.RawRowView(i), -step*in, delta)
		}
		floats.AddScaled(w.RawRowView(len(levels[l])), -step, delta)
		delta, errors = deltas(l, errors, apply(l, levels[l])), nil
		for i := range levels[l] {
			errors = append(errors, floats.Dot(w.RawRowView(i), delta))
		}
	}
}

func TestBackpropUsesTheCorrectedLayerAbove(t *testing.T) {
	for _, widths := range [][]int{{3, 5, 1}, {2, 6, 5, 3}, {4, 3, 1, 2, 1}} {
		for _, output := range []unitFunction{tanhUnit, linearUnit, logisticUnit} {
			inputs, outputs := widths[0], widths[len(widths)-1]
			rows := drawnRows{n: 9, inputs: inputs, outputs: outputs}.rows()
			p := networkOn(t, model.Network{Hidden: widths[1 : len(widths)-1], Output: model.Activation{Function: output.name}},
				model.Objective{L2: model.Penalty{Weight: 0.05}}, rows)
			want, layers := p.Start(1), []*mat.Dense{}
			got := minimize(t, p, want, configured(t, `backprop "step":0.2`), solvers.Stop{MaxIterations: 1})
			for l, rest := 1, want; l < len(widths); l++ {
				size := (widths[l-1] + 1) * widths[l]
				layers, rest = append(layers, mat.NewDense(widths[l-1]+1, widths[l], rest[:size])), rest[size:]
			}
			for i := range rows.N {
				correctInTurn(layers, output, rows.X[i*inputs:][:inputs], rows.Y[i*outputs:][:outputs], 0.2, 0.05)
			}
			if !floats.EqualApprox(got.X, want, 1e-12) {
				t.Errorf("%v, %s: got %v, want %v", widths, output.name, got.X, want)
			}
		}
	}
}

// A linear output is not evaluated again, so the hidden layer costs no objective.
func TestBackpropCountsByLayerWithinItsBudget(t *testing.T) {
	p := networkOn(t, model.Network{Hidden: []int{3, 3}}, model.Objective{}, drawnRows{n: 10, inputs: 2, outputs: 1}.rows())
	r := minimize(t, p, p.Start(1), &solvers.Backprop{}, solvers.Stop{MaxEvals: 5})
	if want := []solvers.Counts{{}, {F: 20, J: 20}, {J: 20}, {F: 20, J: 20, Passes: 20}}; !slices.Equal(r.Layers, want) || r.Reason != "max_evals" {
		t.Errorf("the layers count %+v (%s), want %+v", r.Layers, r.Reason, want)
	}
}

// gate is the truth table of a function of two bits, as a threshold unit's problem.
func gate(t *testing.T, output model.ActivationName, truth ...float64) *model.Problem {
	rows := &dataset.Rows{N: 4, Inputs: 2, Outputs: 1, X: []float64{0, 0, 0, 1, 1, 0, 1, 1}, Y: truth, Classes: 2, Coded: true, Levels: [2]float64{0, 1}}
	for _, y := range truth {
		rows.Class = append(rows.Class, int32(y))
	}
	return networkOn(t, model.Network{Hidden: []int{}, Output: model.Activation{Function: output}}, model.Objective{}, rows)
}

func TestPerceptronLearnsAndButNotXor(t *testing.T) {
	for _, output := range []model.ActivationName{model.Step, model.Sign} {
		and := gate(t, output, 0, 0, 0, 1)
		xor := gate(t, output, 0, 1, 1, 0)
		for _, order := range []solvers.RowOrder{solvers.CyclicOrder, solvers.ShuffleOrder, solvers.RandomOrder} {
			for seed := range uint64(20) {
				options := solvers.Options{Seed: seed, Stop: solvers.Stop{MaxIterations: 200}}
				r, err := solvers.Minimize(t.Context(), and, and.Start(seed), &solvers.Perceptron{Order: order}, options)
				if err != nil || r.Status != solvers.Converged || r.Objective != 0 {
					t.Errorf("and, %s, %s, seed %d: %s at %g (%v)", output, order, seed, r.Status, r.Objective, err)
				}
				r, err = solvers.Minimize(t.Context(), xor, xor.Start(seed), &solvers.Perceptron{Order: order}, options)
				if err != nil || r.Status != solvers.Budget || r.Objective == 0 {
					t.Errorf("xor, %s, %s, seed %d: %s at %g (%v)", output, order, seed, r.Status, r.Objective, err)
				}
			}
		}
	}
}

// From zero, row (0, 0) and then row (1, 1) come out wrong.
func TestPerceptronFollowsHebbsRule(t *testing.T) {
	and := gate(t, model.Step, 0, 0, 0, 1)
	r := minimize(t, and, make([]float64, 3), &solvers.Perceptron{Step: 0.5}, solvers.Stop{MaxIterations: 1})
	if want := []float64{0.5, 0.5, 0}; !slices.Equal(r.X, want) {
		t.Errorf("got %v, want %v", r.X, want)
	}
}

// The plane nearest to and's targets of ±1 is x₁ + x₂ − 1.5.
func TestAdalineFitsTheSumsBehindAThreshold(t *testing.T) {
	for _, output := range []model.ActivationName{model.Step, model.Sign} {
		and := gate(t, output, 0, 0, 0, 1)
		for text, tolerance := range map[string]float64{`adaline`: 1e-9, `adaline "batch":1,"step":0.2,"decay":0.05`: 0.01} {
			r := minimize(t, and, and.Start(1), configured(t, text), solvers.Stop{MaxIterations: 2000})
			if !floats.EqualApprox(r.X, []float64{1, 1, -1.5}, tolerance) || r.Objective != 0 {
				t.Errorf("%s on %s: %v with an objective of %g", text, output, r.X, r.Objective)
			}
		}
	}
}

func TestAdalineBehindAThresholdTellsConvergenceFromAStall(t *testing.T) {
	and := gate(t, model.Step, 0, 0, 0, 1)
	for solver, want := range map[solvers.Solver]solvers.Status{
		&solvers.Adaline{}: solvers.Converged, &solvers.Adaline{Batch: 1}: solvers.Converged,
		solvers.Layerwise{Solver: &solvers.Adaline{}}: solvers.Converged, configured(t, `adaline "step":1e-12`): solvers.Halted,
	} {
		if r := minimize(t, and, and.Start(1), solver, solvers.Stop{}); r.Status != want {
			t.Errorf("%+v: %s, want %s", solver, r.Status, want)
		}
	}
}

func TestOnlyTheClassicRulesTakeThresholds(t *testing.T) {
	and, rows := gate(t, model.Step, 0, 0, 0, 1), drawnRows{n: 4, inputs: 2, outputs: 1}.rows()
	deep := networkOn(t, model.Network{Activation: []model.Activation{{Function: model.Sign}}}, model.Objective{}, rows)
	for _, method := range solvers.Methods() {
		_, single := solvers.Vet(and, method.New())
		_, several := solvers.Vet(deep, method.New())
		if classic := method.Name == "perceptron" || method.Name == "adaline"; method.BuiltIn() && ((single == nil) != classic || several == nil) {
			t.Errorf("%s: a threshold unit gives %v, and hidden ones %v", method.Name, single, several)
		}
	}
}

// With the same first step held constant, this run overflows within 20 passes.
func TestBackpropsDefaultStepKeepsReLUFinite(t *testing.T) {
	spec := dataset.Spec{File: dataFile(t, "tabular/optdigits.tes"), Scale: "minmax"}
	split, err := new(dataset.Loader).Prepare(t.Context(), spec, 0, true)
	if err != nil {
		t.Fatal(err)
	}
	p := networkOn(t, model.Network{Hidden: []int{10, 10}, Activation: []model.Activation{{Function: model.ReLU}}},
		model.Objective{Loss: model.CrossEntropy}, split.Train)
	if r := minimize(t, p, p.Start(2), &solvers.Backprop{}, solvers.Stop{MaxIterations: 100}); !(r.Objective < 0.5) {
		t.Errorf("%s at %g after %d passes", r.Status, r.Objective, r.Iterations)
	}
}
