package external

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/solvers"
	"github.com/gradus/gradus/solvers/solvertest"
)

// TestSciPy runs examples/scipy_solver.py, all in one process.
func TestSciPy(t *testing.T) {
	t.Parallel()
	host := pythonHost(t, "testdata", "scipy")
	scipy := func(params string) *Solver { return script(t, host, "scipy_counts.py", `"params": {`+params+`}`) }
	t.Run("trf agrees with ours", func(t *testing.T) { testTRFAgrees(t, scipy) })
	t.Run("minimum", func(t *testing.T) { testSciPyFindsTheMinimum(t, scipy) })
	t.Run("counts", func(t *testing.T) { testSciPyCounts(t, scipy) })
}

// testTRFAgrees uses the protocol of Abreu (2022, section 4.3).
func testTRFAgrees(t *testing.T, scipy func(string) *Solver) {
	logistic := model.Activation{Function: model.Logistic}
	net := model.Network{Activation: []model.Activation{logistic}, Output: logistic, Bias: new(false),
		Init: model.Init{Uniform: []float64{0, 1}, Generator: "numpy"}}
	for name, spec := range map[string]dataset.Spec{
		"the thesis's rows": {File: filepath.Join(os.Getenv("GRADUS_DATA"), "thesis/dados.csv")},
		"generated rows":    {Generate: &dataset.Generator{Function: "sines"}},
	} {
		t.Run(name, func(t *testing.T) {
			if spec.File != "" && !isFile(spec.File) {
				t.Skip("this needs thesis/dados.csv under GRADUS_DATA")
			}
			split, err := new(dataset.Loader).Prepare(t.Context(), spec, 0, false)
			must(t, err)
			subject := solvertest.Subject{New: func() (solvers.Problem, []float64) {
				problem, err := model.New(net, model.Objective{Loss: model.SoftL1, Reduce: "sum"}, split.Train)
				must(t, err)
				return problem, problem.Start(1)
			}}
			stop, loose := solvers.Stop{Tolerance: 1e-3, MaxIterations: 200}, solvers.FitTolerances{FTol: 1e-3, XTol: 1e-3, GTol: 1e-3}
			ours := minimize(t, subject, solvers.Layerwise{Solver: &solvers.TRF{FitTolerances: loose}}, stop)
			theirs := minimize(t, subject, solvers.Layerwise{Solver: scipy(`"method": "trf", "ftol": 1e-3, "xtol": 1e-3, "gtol": 1e-3`)}, stop)
			report := fmt.Sprintf("SciPy: %d iterations, %.15g, %+v (%s); ours: %d, %.15g, %+v", theirs.Iterations, theirs.Objective,
				theirs.Layers, theirs.Reason, ours.Iterations, ours.Objective, ours.Layers)
			t.Log(report)
			if theirs.Iterations != ours.Iterations || !(math.Abs(theirs.Objective/ours.Objective-1) < 1e-7) || theirs.Counts != ours.Counts {
				t.Error("they differ")
			}
		})
	}
}

// testSciPyFindsTheMinimum shows that SciPy is given gradus's very objective,
// on convex problems whose minimum our L-BFGS finds.
func testSciPyFindsTheMinimum(t *testing.T, scipy func(string) *Solver) {
	ridge, rows := model.Penalty{Weight: 0.3}, dataset.Generator{Function: "teacher", Rows: 40, Inputs: 3, Noise: 1}
	for _, c := range []struct {
		objective model.Objective
		methods   []string
	}{
		{model.Objective{L2: ridge}, []string{"lm", "trf", "dogbox", "BFGS", "L-BFGS-B", "CG", "Newton-CG", "TNC", "SLSQP", "dogleg",
			"trust-ncg", "trust-exact", "trust-krylov", "trust-constr", "Nelder-Mead", "Powell"}},
		{model.Objective{Loss: model.SoftL1, L2: ridge}, []string{"trf", "dogbox", "BFGS"}},
		{model.Objective{Loss: "huber", Delta: 0.7, L2: ridge}, []string{"trf", "dogbox"}},
		{model.Objective{Loss: "huber", Delta: 2, Reduce: "sum"}, []string{"trf"}},
	} {
		subject := solvertest.Network("linear", model.Network{Hidden: []int{}}, c.objective, rows)
		least := minimize(t, subject, &solvers.LBFGS{}, solvers.Stop{Gradient: 1e-12}).Objective
		for _, method := range c.methods {
			got := minimize(t, subject, scipy(fmt.Sprintf(`"method": %q`, method)), solvers.Stop{Target: new(least * (1 + 1e-10))})
			if got.Reason != "target" {
				t.Errorf("%s on %+v: %.12g (%s), want %.12g", method, c.objective, got.Objective, got.Reason, least)
			}
		}
	}
	bounded := scipy(`"method": "trf"`)
	bounded.Bounds = []float64{-0.1, 0.1}
	subject := solvertest.Network("linear", model.Network{Hidden: []int{}}, model.Objective{}, rows)
	want := minimize(t, subject, &solvers.Dogbox{Bounded: bounded.Bounded}, solvers.Stop{}).Objective
	if got := minimize(t, subject, bounded, solvers.Stop{}); !(math.Abs(got.Objective/want-1) < 1e-7) {
		t.Errorf("within bounds: %.12g (%s), want %.12g", got.Objective, got.Reason, want)
	}
}

// testSciPyCounts compares with what SciPy says of itself, and checks that only
// accepted points are reported: under these methods the objective never rises.
func testSciPyCounts(t *testing.T, scipy func(string) *Solver) {
	for _, method := range []string{"trf", "dogbox", "lm", "BFGS", "L-BFGS-B", "CG", "trust-exact", "TNC", "SLSQP"} {
		tolerance := "gtol"
		if method == "lm" || method == "SLSQP" {
			tolerance = "ftol"
		}
		got := train(t, scipy(fmt.Sprintf(`"method": %q, %q: 1e-3, "tell": true`, method, tolerance)), solvers.Stop{MaxIterations: 5000})
		jacobians := got.Counts.J / got.Rows
		if method == "lm" {
			jacobians-- // SciPy asks for one more at the end, and leaves it out of njev
		}
		if want := fmt.Sprintf("%s %d %d", tolerance, got.Counts.F/got.Rows, jacobians); got.Reason != want || got.Iterations < 3 {
			t.Errorf("%s: SciPy says %q, and gradus %q in %d iterations", method, got.Reason, want, got.Iterations)
		}
		for i, point := range got.Trace[1:] {
			if point.Objective > got.Trace[i].Objective {
				t.Errorf("%s: the objective rose at iteration %d", method, point.Iteration)
				break
			}
		}
	}
}
