package solvers_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/solvers"
	"github.com/gradus/gradus/solvers/solvertest"
)

// bowls is the sum of the losses ½c(x − m)² of one variable, with a penalty.
type bowls struct {
	curvatures, minima []float64
	penalty            float64
}

func (b bowls) Dim() int { return 1 }

func (b bowls) Sum() solvers.Sum {
	n := len(b.minima)
	return solvers.Sum{Rows: n, Weight: float64(n), Penalty: []float64{float64(n) * b.penalty}}
}

func (b bowls) slope(row int, x float64) float64 { return b.curvatures[row] * (x - b.minima[row]) }

func (b bowls) Value(x []float64) float64 { return b.Gradient([]float64{0}, x) }

func (b bowls) Gradient(g, x []float64) (f float64) {
	g[0] = 0
	for i, m := range b.minima {
		g[0] += b.slope(i, x[0]) + b.penalty*x[0]
		f += (b.slope(i, x[0])*(x[0]-m) + b.penalty*x[0]*x[0]) / 2
	}
	return f
}

func (b bowls) BatchValue(x []float64, batch []int32) float64 {
	return b.BatchGradient([]float64{0}, x, batch)
}

func (b bowls) BatchGradient(g, x []float64, batch []int32) (f float64) {
	g[0] = 0
	for _, i := range batch {
		slope := b.slope(int(i), x[0]) / float64(len(batch))
		g[0], f = g[0]+slope, f+slope*(x[0]-b.minima[i])/2
	}
	return f
}

var fiveBowls = bowls{[]float64{1, 3, 0.5, 2, 1.5}, []float64{2, -1, 4, 0.5, 1}, 0.2}

// published holds each method as its source writes it. A formula is given step k,
// from 1, with its row i and point x, and returns the next point.
func published(b bowls, x0, step float64) map[string]func(k float64, i int, x float64) float64 {
	n := float64(len(b.minima))
	g := func(i int, x float64) float64 { return b.slope(i, x) + b.penalty*x }
	var u, v, w, anchor float64
	table, before := make([]float64, len(b.minima)), x0
	return map[string]func(k float64, i int, x float64) float64{
		`sgd "decay":2,"power":0.5`: func(k float64, i int, x float64) float64 {
			return x - step/math.Sqrt(1+2*(k-1)/n)*g(i, x)
		},
		`sgd "momentum":0.7`: func(_ float64, i int, x float64) float64 {
			x, before = x-step*g(i, x)+0.7*(x-before), x
			return x
		},
		`asg "average_from":0`: func(k float64, i int, _ float64) float64 {
			before -= step * g(i, before)
			u += before
			return u / k
		},
		`dual-averaging "from":"start","decay":5`: func(k float64, i int, x float64) float64 {
			u += g(i, x)
			return x0 - step/math.Sqrt(k)*u
		},
		`dual-averaging "from":"last"`: func(k float64, i int, x float64) float64 {
			u += g(i, x)
			return x - step/math.Sqrt(1+(k-1)/n)/k*u
		},
		`kesten "decay":1`: func(_ float64, i int, x float64) float64 {
			if u*b.slope(i, x) < 0 {
				v++
			}
			u = b.slope(i, x)
			return x - step/(1+v)*g(i, x)
		},
		`hybrid "form":"weighted","growth":1.5`: func(k float64, i int, x float64) float64 {
			mu, powers := math.Pow(1.5, math.Floor((k-1)/n))-1, 0.0
			for j := range len(table) - i {
				powers += math.Pow(mu, float64(j))
			}
			if i == 0 {
				anchor, u, v = x, 0, 0
			}
			u += g(i, x) / powers
			v = mu*v + u
			return anchor - step*(1+(n-1)*max(1-mu, 0))/n*v
		},
		`adagrad "epsilon":0.01`: func(_ float64, i int, x float64) float64 {
			u += g(i, x) * g(i, x)
			return x - step*g(i, x)/(math.Sqrt(u)+0.01)
		},
		`adam "epsilon":0.01`: func(k float64, i int, x float64) float64 {
			u, v = 0.9*u+0.1*g(i, x), 0.999*v+0.001*g(i, x)*g(i, x)
			return x - step*u/(1-math.Pow(0.9, k))/(math.Sqrt(v/(1-math.Pow(0.999, k)))+0.01)
		},
		`iag "reweight":true`: func(k float64, i int, x float64) float64 {
			table[i] = b.slope(i, x)
			return (1-step*b.penalty)*x - step*floats.Sum(table)/min(k, n)
		},
		`sag "reweight":false`: func(_ float64, i int, x float64) float64 {
			table[i] = b.slope(i, x)
			return (1-step*b.penalty)*x - step*floats.Sum(table)/n
		},
		`saga "sampling":"uniform"`: func(_ float64, i int, x float64) float64 {
			next := x - step*(g(i, x)-table[i]+floats.Sum(table)/n)
			table[i] = b.slope(i, x)
			return next
		},
		`svrg "anchor_every":2`: func(k float64, i int, x float64) float64 {
			if math.Mod(k-1, 2*n) == 0 {
				anchor, w = x, 0
				for j := range table {
					w += g(j, x) / n
				}
			}
			return x - step*(g(i, x)-g(i, anchor)+w)
		},
	}
}

func TestRowMethodsFollowTheirSources(t *testing.T) {
	const start, passes = 5.0, 4
	for text := range published(fiveBowls, start, 0.1) {
		next, want := published(fiveBowls, start, 0.1)[text], start
		for k := range 5 * passes {
			want = next(float64(k+1), k%5, want)
		}
		solver := configured(t, text+`,"step":0.1,"batch":1,"order":"cyclic"`)
		if got := minimize(t, fiveBowls, []float64{start}, solver, solvers.Stop{MaxIterations: passes}).X[0]; math.Abs(got-want) > 1e-12 {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

// With a constant step, sgd stays at a distance from the minimum. These do not.
func TestRowMethodsConvergeWithAConstantStep(t *testing.T) {
	want := floats.Dot(fiveBowls.curvatures, fiveBowls.minima) / (floats.Sum(fiveBowls.curvatures) + 5*fiveBowls.penalty)
	for _, text := range []string{`hybrid "form":"growing"`, `hybrid "form":"weighted"`, `iag "batch":1`, `iag "batch":2`, `sag "batch":2`,
		`sag "order":"shuffle"`, `sag "batch":2,"sampling":"lipschitz"`, `saga "batch":3,"order":"random"`, `saga "sampling":"lipschitz"`, `svrg "batch":2`} {
		if got := minimize(t, fiveBowls, []float64{5}, configured(t, text), solvers.Stop{MaxIterations: 400}).X[0]; math.Abs(got-want) > 1e-9 {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

// batchLog notes the batches that it is asked for.
type batchLog struct {
	bowls
	batches [][]int32
}

func (b *batchLog) BatchGradient(g, x []float64, batch []int32) float64 {
	b.batches = append(b.batches, slices.Clone(batch))
	return b.bowls.BatchGradient(g, x, batch)
}

func logBatches(t *testing.T, text string, rows, passes int) [][]int32 {
	log := &batchLog{bowls: bowls{curvatures: slices.Repeat([]float64{1}, rows), minima: floats.Span(make([]float64, rows), 0, 1)}}
	minimize(t, log, []float64{5}, configured(t, text), solvers.Stop{MaxIterations: passes})
	return log.batches
}

func TestOrdersOfRows(t *testing.T) {
	for order, want := range map[string]struct{ eachOnce, repeats bool }{"cyclic": {true, true}, "shuffle": {true, false}, "random": {false, false}} {
		rows := slices.Concat(logBatches(t, `sgd "batch":7,"order":"`+order+`"`, 30, 2)...)
		eachOnce := len(slices.Compact(slices.Sorted(slices.Values(rows[30:])))) == 30
		if repeats := slices.Equal(rows[:30], rows[30:]); eachOnce != want.eachOnce || repeats != want.repeats {
			t.Errorf("%s: two passes take %v", order, rows)
		}
	}
}

func TestHybridBatchesGrow(t *testing.T) {
	var sizes []int
	for _, batch := range logBatches(t, `hybrid "growth":1.5`, 30, 4) {
		sizes = append(sizes, len(batch))
	}
	if want := []int{1, 3, 6, 10, 10, 30, 30, 30}; !slices.Equal(sizes, want) {
		t.Errorf("the batches have %v rows, want %v", sizes, want)
	}
}

func TestABudgetOfPassesIsSpentExactly(t *testing.T) {
	rows := drawnRows{n: 53, inputs: 4, classes: 2}.rows()
	for _, hidden := range [][]int{{}, {3}} {
		p := networkOn(t, model.Network{Hidden: hidden}, model.Objective{Loss: model.CrossEntropy}, rows)
		texts := []string{`sgd`, `sgd "batch":16,"order":"random"`, `backprop`, `hybrid`, `adam`, `sag "step":0.01`,
			`sag "step":0.01,"batch":10`, `saga "step":0.01,"batch":10`}
		if len(hidden) == 0 {
			texts = append(texts, `sag`, `sag "batch":10,"sampling":"lipschitz"`)
		}
		for _, text := range texts {
			r := minimize(t, p, p.Start(1), configured(t, text), solvers.Stop{MaxPasses: 50})
			if r.Iterations != 50 || r.Counts.Passes != 50*53 || r.Reason != "max_passes" {
				t.Errorf("%s on %v: %d iterations and %+v (%s)", text, hidden, r.Iterations, r.Counts, r.Reason)
			}
		}
	}
}

func TestARunAtAFixedPointSpendsItsPasses(t *testing.T) {
	for _, text := range []string{"sgd", "sag", "saga", "adam", "kesten"} {
		r := minimize(t, bowls{[]float64{1}, []float64{2}, 0}, []float64{2}, configured(t, text), solvers.Stop{MaxPasses: 1500})
		if r.Iterations != 1500 || r.X[0] != 2 {
			t.Errorf("%s: %d iterations end at %v (%s)", text, r.Iterations, r.X, r.Status)
		}
	}
}

func TestSGDRunsOnAfterItsObjectiveRises(t *testing.T) {
	r := minimize(t, fiveBowls, []float64{0.4}, configured(t, `sgd "step":0.6,"decay":1,"order":"cyclic"`), solvers.Stop{MaxIterations: 100})
	if r.Trace[1].Objective <= r.Trace[0].Objective || r.Iterations != 100 || r.Objective >= r.Trace[0].Objective {
		t.Errorf("the objective goes %v, %v, …, %v in %d iterations", r.Trace[0].Objective, r.Trace[1].Objective, r.Objective, r.Iterations)
	}
}

func TestALongStepDiverges(t *testing.T) {
	for _, nonZeros := range []int{0, 3} {
		rows := drawnRows{n: 200, inputs: 20, outputs: 1, nonZeros: nonZeros}.rows()
		for _, hidden := range [][]int{{}, {3}} {
			p := networkOn(t, model.Network{Hidden: hidden}, model.Objective{L2: model.Penalty{Weight: 0.01}}, rows)
			for _, text := range rowSettings {
				if strings.Contains(text, "step") || strings.HasPrefix(text, "adagrad") {
					continue
				}
				if r := minimize(t, p, p.Start(1), configured(t, text+`,"step":1e30`), solvers.Stop{MaxIterations: 20}); r.Status != solvers.Diverged {
					t.Errorf("%s on %v: %s at %g", text, hidden, r.Status, r.Objective)
				}
			}
		}
	}
}

func TestRowVariantsKeepTheContract(t *testing.T) {
	for _, text := range []string{`sgd "momentum":0.9,"batch":3,"decay":0.1`, `asg "average_from":2`, `dual-averaging "from":"last"`,
		`hybrid "form":"weighted"`, `adaline "batch":1`, `sag "sampling":"lipschitz"`, `saga "batch":6,"sampling":"lipschitz"`, `svrg "batch":4`} {
		t.Run(text, func(t *testing.T) { solvertest.Run(t, configured(t, text)) })
	}
}

// The inputs of the wine data run from 0.01 to 289.
func TestDefaultStepsSuitUnscaledData(t *testing.T) {
	relu := []model.Activation{{Function: model.ReLU}}
	for _, network := range []model.Network{{Hidden: []int{}}, {Hidden: []int{10}}, {Hidden: []int{8, 8}, Activation: relu}} {
		p := networkOnFile(t, "tabular/winequality-red.csv", network, model.Objective{})
		for _, method := range solvers.Methods() {
			if demands, _ := solvers.Vet(p, method.New()); demands.Needs&solvers.NeedRows == 0 {
				continue
			}
			start := p.Start(1)
			r := minimize(t, p, start, method.New(), solvers.Stop{MaxIterations: 25})
			if !(r.Objective < 0.9*p.Value(start)) {
				t.Errorf("%s on %v: from %g to %g", method.Name, network, p.Value(start), r.Objective)
			}
		}
	}
}

func TestDefaultStepsBearLargeTargetsBehindReLU(t *testing.T) {
	rows := wavyRows(40, 3, 1)
	floats.Scale(300, rows.Y)
	p := networkOn(t, model.Network{Activation: []model.Activation{{Function: model.ReLU}}}, model.Objective{}, rows)
	for _, method := range []string{"backprop", "adaline", "sgd", "asg", "kesten", "hybrid", "dual-averaging"} {
		start := p.Start(1)
		if r := minimize(t, p, start, configured(t, method), solvers.Stop{MaxIterations: 50}); !(r.Objective < 0.9*p.Value(start)) {
			t.Errorf("%s: from %g to %g", method, p.Value(start), r.Objective)
		}
	}
}
