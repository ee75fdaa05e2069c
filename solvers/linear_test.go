package solvers_test

import (
	"fmt"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/solvers"
	"github.com/gradus/gradus/solvers/internal/classic"
)

func forEachLinearFit(t *testing.T, test func(t *testing.T, solver solvers.Solver)) {
	for _, f := range []solvers.Factorization{solvers.QR, solvers.Cholesky, solvers.SVD} {
		t.Run(string(f), func(t *testing.T) { test(t, &solvers.LinearFit{Factorization: f}) })
	}
}

func TestLinearFindsTheRankOfMushrooms(t *testing.T) {
	rows := loadRows(t, dataFile(t, "libsvm/mushrooms"), false)
	forEachLinearFit(t, func(t *testing.T, solver solvers.Solver) {
		problem := networkOn(t, model.Network{Hidden: []int{}}, model.Objective{}, rows)
		r := minimize(t, problem, problem.Start(1), solver, solvers.Stop{})
		if r.Status != solvers.Converged || r.Reason != "solved, rank 84 of 113" || r.GradientNorm > 1e-10 {
			t.Errorf("%s (%s) with gradient %g", r.Status, r.Reason, r.GradientNorm)
		}
	})
}

func TestLinearFindsTheShortestSolution(t *testing.T) {
	// x₀ + 2x₁ is asked to be 4 and 6, and x₂ plays no part. The Jacobian comes from differences.
	fit := &solvers.Fit{Variables: 3, Count: 2, R: func(r, x []float64) { r[0], r[1] = x[0]+2*x[1]-4, x[0]+2*x[1]-6 }}
	exact := *fit
	exact.Jac = func(j *mat.Dense, _ []float64) { j.Copy(mat.NewDense(2, 3, []float64{1, 2, 0, 1, 2, 0})) }
	forEachLinearFit(t, func(t *testing.T, solver solvers.Solver) {
		r := minimize(t, &exact, []float64{30, -7, 9}, solver, solvers.Stop{})
		if r.Reason != "solved, rank 1 of 3" || floats.Distance(r.X, []float64{1, 2, 0}, 2) > 1e-14 {
			t.Errorf("%v (%s)", r.X, r.Reason)
		}
		if r := minimize(t, fit, []float64{30, -7, 9}, solver, solvers.Stop{}); r.Objective > 1+1e-6 {
			t.Errorf("by differences: %g at %v (%s)", r.Objective, r.X, r.Reason)
		}
	})
}

func TestLinearSolvesOutputLayers(t *testing.T) {
	radial := model.Network{Hidden: []int{8}, Activation: []model.Activation{{Function: model.RBF}}}
	forEachLinearFit(t, func(t *testing.T, solver solvers.Solver) {
		for _, network := range []model.Network{{Hidden: []int{}}, radial} {
			for _, objective := range []model.Objective{{}, {L2: model.Penalty{Weight: 0.1}}, {L2: model.Penalty{Weight: 3}, Reduce: "sum"}} {
				problem := networkOn(t, network, objective, wavyRows(500, 3, 3))
				r := minimize(t, problem, problem.Start(1), solver, solvers.Stop{})
				if r.Status != solvers.Converged || r.Iterations != 1 || r.Counts.J != r.Rows || r.GradientNorm > 1e-11*r.Objective {
					t.Errorf("%v, %+v: %s with gradient %g and counts %+v", network.Hidden, objective, r.Status, r.GradientNorm, r.Counts)
				}
			}
		}
	})
}

// An unvouched problem hides whether its residuals are linear.
type unvouched struct {
	*model.Problem
	AffineResiduals struct{}
}

func TestLinearClaimsNothingOnCurvedProblems(t *testing.T) {
	forEachLinearFit(t, func(t *testing.T, solver solvers.Solver) {
		check := func(name string, problem solvers.Problem, start []float64) {
			r, err := solvers.Minimize(t.Context(), problem, start, solver, solvers.Options{})
			if refused := strings.Contains(fmt.Sprint(err), "linear in the weights"); r.Status == solvers.Converged || r.Iterations > 0 || err != nil && !refused {
				t.Errorf("%s: %s (%s)", name, r.Status, r.Reason)
			}
		}
		for _, problem := range classic.Problems() {
			check(problem.Name, problem.Fit(), problem.Start)
		}
		// At zero weights only the output bias matters, and its best value is a saddle point.
		network := networkOn(t, model.Network{}, model.Objective{}, wavyRows(50, 2, 1))
		check("network", unvouched{Problem: network}, network.Start(1))
	})
}
