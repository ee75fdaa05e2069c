package solvers_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/solvers"
	"github.com/gradus/gradus/solvers/solvertest"
)

// The references come from testdata/fullbatch.py.
func TestFullBatchMethodsFollowTheirReferences(t *testing.T) {
	var cases []struct {
		Solver              string
		Objectives, Weights []float64
		EffectiveWeights    float64
	}
	data, err := os.ReadFile("testdata/fullbatch.json")
	if err == nil {
		err = json.Unmarshal(data, &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	const n = 22
	rows := &dataset.Rows{N: n, Inputs: 3, Outputs: 2, X: scriptNumbers(100, 3*n), Y: scriptNumbers(3000, 2*n)}
	for k, noise := range rows.Y {
		x := rows.X[k/2*3:]
		rows.Y[k] = math.Sin(2*x[k%2])*x[2] + 0.1*noise
	}
	p := networkOn(t, model.Network{Hidden: []int{4}}, model.Objective{L2: model.Penalty{Weight: 0.01}}, rows)
	for _, c := range cases {
		r := minimize(t, p, scriptNumbers(5000, p.Dim()), configured(t, c.Solver), solvers.Stop{MaxIterations: len(c.Objectives)})
		if r.Iterations != len(c.Objectives) {
			t.Errorf("%s: %s after %d iterations", c.Solver, r.Reason, r.Iterations)
			continue
		}
		worst := floats.Distance(r.X, c.Weights, math.Inf(1))
		for k, want := range c.Objectives {
			worst = max(worst, math.Abs(r.Trace[k+1].Objective-want))
		}
		if c.EffectiveWeights > 0 {
			worst = max(worst, math.Abs(r.Quantities[0].Value-c.EffectiveWeights))
		}
		t.Logf("%s: %.1e", c.Solver, worst)
		if !(worst < 1e-9) {
			t.Errorf("%s: an objective or a weight is off by %g", c.Solver, worst)
		}
	}
}

func TestFullBatchMethodsDescendAndDiffer(t *testing.T) {
	p := networkOn(t, model.Network{Hidden: []int{12, 8}}, model.Objective{}, wavyRows(200, 3, 2))
	ends := map[string][]float64{}
	for _, text := range []string{"bayesian", "marquardt", "scg", "rprop", "oss", "gdx", "gd", "cg", `cg "formula":"powell-beale"`,
		`cg "formula":"hestenes-stiefel"`, "bfgs", "ssbfgs", "ssbroyden", `lbfgs "memory":1`} {
		r := minimize(t, p, p.Start(1), configured(t, text), solvers.Stop{MaxIterations: 200})
		if !(r.Objective < 0.3*r.Trace[0].Objective) {
			t.Errorf("%s: from %g to %g", text, r.Trace[0].Objective, r.Objective)
		}
		for other, x := range ends {
			if floats.EqualApprox(x, r.X, 1e-3) {
				t.Errorf("%s ends where %s does", text, other)
			}
		}
		ends[text] = r.X
	}
}

func TestMethodsWithoutLineSearchAllocateNothingPerIteration(t *testing.T) {
	problem, start := solvertest.Subjects()[1].New()
	for _, method := range []string{"bayesian", "scg", "rprop", "gdx"} {
		solver := configured(t, method)
		allocations := func(iterations int) float64 {
			return testing.AllocsPerRun(1, func() {
				if r := minimize(t, problem, start, solver, solvers.Stop{MaxIterations: iterations}); r.Iterations != iterations {
					t.Errorf("%s ends after %d iterations", method, r.Iterations)
				}
			})
		}
		// The trace and the digest's buffer each double once or twice.
		if few, many := allocations(12), allocations(24); many > few+5 {
			t.Errorf("%s: %g allocations in 12 iterations, and %g in 24", method, few, many)
		}
	}
}

// sineRows returns sin 2πx with noise, at scattered points from −1 to 1.
func sineRows(n int, noise float64) *dataset.Rows {
	rows := &dataset.Rows{N: n, Inputs: 1, Outputs: 1, X: scriptNumbers(n, n), Y: scriptNumbers(7*n, n)}
	for i, x := range rows.X {
		rows.Y[i] = math.Sin(2*math.Pi*x) + math.Sqrt(3)*noise*rows.Y[i]
	}
	return rows
}

// medianOverSeeds returns the middle one of five values.
func medianOverSeeds(value func(seed uint64) float64) float64 {
	values := []float64{value(1), value(2), value(3), value(4), value(5)}
	slices.Sort(values)
	return values[2]
}

func TestSelfScalingEndsFarBelowBFGS(t *testing.T) {
	p := networkOn(t, model.Network{Hidden: []int{10, 10}}, model.Objective{}, sineRows(200, 0))
	end := func(method string) float64 {
		return medianOverSeeds(func(seed uint64) float64 {
			return minimize(t, p, p.Start(seed), configured(t, method), solvers.Stop{MaxIterations: 1000}).Objective
		})
	}
	plain := end("bfgs")
	for _, method := range []string{"ssbfgs", "ssbroyden"} {
		scaled := end(method)
		t.Logf("%s ends at %.1e, and bfgs at %.1e", method, scaled, plain)
		if !(scaled < 0.1*plain) {
			t.Fail()
		}
	}
}

func TestBayesianGeneralisesWithAnOversizedNetwork(t *testing.T) {
	for _, start := range []string{"glorot", "nguyen-widrow"} {
		network := model.Network{Hidden: []int{20}, Init: model.Init{Scheme: start}}
		train, test := networkOn(t, network, model.Objective{}, sineRows(40, 0.2)), networkOn(t, network, model.Objective{}, sineRows(500, 0.2))
		rmse := func(method string) float64 {
			return medianOverSeeds(func(seed uint64) float64 {
				r := minimize(t, train, train.Start(seed), configured(t, method), solvers.Stop{MaxIterations: 1000})
				if method == "bayesian" && (r.Quantities[0].Value < 6 || r.Quantities[0].Value > 20) {
					t.Errorf("%s, seed %d: %v of 61", start, seed, r.Quantities)
				}
				return math.Sqrt(2 * test.Value(r.X))
			})
		}
		penalised, plain := rmse("bayesian"), rmse("marquardt")
		t.Logf("%s: the test RMSE is %.3f, and marquardt's %.3f", start, penalised, plain)
		if !(penalised <= 0.7*plain) {
			t.Fail()
		}
	}
}

// For a linear model, MacKay's estimates are where the evidence is greatest. A rule on
// change must not end the run during the delay, which fits such a model at once.
func TestBayesianLearnsItsPenaltyOnALinearModel(t *testing.T) {
	rows := wavyRows(30, 12, 1)
	p := networkOn(t, model.Network{Hidden: []int{}}, model.Objective{}, rows)
	delayed := minimize(t, p, p.Start(1), configured(t, "bayesian"), solvers.Stop{Tolerance: 1e-5})
	prompt := minimize(t, p, p.Start(1), configured(t, `bayesian "delay":0`), solvers.Stop{Tolerance: 1e-5})
	gamma := delayed.Quantities[0].Value
	if delayed.Status != solvers.Converged || gamma > 11 || math.Abs(gamma-prompt.Quantities[0].Value) > 1e-2 {
		t.Errorf("%s with %v, and without the delay %v", delayed.Status, delayed.Quantities, prompt.Quantities)
	}
}

func TestBayesianNeedsTheSquaredLoss(t *testing.T) {
	p := networkOn(t, model.Network{}, model.Objective{Loss: model.Huber}, sineRows(9, 0))
	if _, err := solvers.Vet(p, configured(t, "bayesian")); err == nil || !strings.Contains(err.Error(), "squared loss") {
		t.Errorf("got %v", err)
	}
}

// The golden digests come from networks too small for the compact form, or for threads.
func TestPinnedDigestsOfLargeQuasiNewtonRuns(t *testing.T) {
	for _, c := range []struct {
		method string
		units  int
		digest string
	}{{"ssbroyden", 350, "136b0db95dc3494201850dab79c9bc6d"}, {"lbfgs", 9000, "d8831e464a64198c4540e242e3fa68dc"}} {
		for _, threads := range []int{1, 3} {
			p := networkOn(t, model.Network{Hidden: []int{c.units}}, model.Objective{},
				&dataset.Rows{N: 9, Inputs: 1, Outputs: 1, X: scriptNumbers(100, 9), Y: scriptNumbers(200, 9)})
			options := solvers.Options{Stop: solvers.Stop{MaxIterations: 14}, Threads: func() int { return threads }}
			r, err := solvers.Minimize(t.Context(), p, p.Start(1), configured(t, c.method), options)
			if err != nil || r.Digest != c.digest {
				t.Errorf("%s on %d threads: digest %s, error %v", c.method, threads, r.Digest, err)
			}
		}
	}
}
