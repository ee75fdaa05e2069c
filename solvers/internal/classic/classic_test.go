package classic

import (
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"
)

func TestDerivativesMatchDifferences(t *testing.T) {
	central := &fd.JacobianSettings{Formula: fd.Central}
	for _, p := range Problems() {
		fit, x, n := p.Fit(), p.Start, len(p.Start)
		for i := range x {
			x[i] += 0.1 * float64(i+1) // off the symmetries of the start
		}
		got, want := mat.NewDense(fit.Count, n, nil), mat.NewDense(fit.Count, n, nil)
		fit.Jac(got, x)
		fd.Jacobian(want, fit.R, x, central)
		if !mat.EqualApprox(got, want, 1e-7) {
			t.Errorf("%s: Jacobian %v, want %v", p.Name, got, want)
		}
		got, want = mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
		fit.Hess(got, x)
		fd.Jacobian(want, func(g, x []float64) { fit.Gradient(g, x) }, x, central)
		if !mat.EqualApprox(got, want, 1e-6) {
			t.Errorf("%s: Hessian %v, want %v", p.Name, got, want)
		}
	}
}

func TestObjectivesMatchSciPy(t *testing.T) {
	runs := append(Traces("trf"), Traces("dogleg")...)
	if len(runs) != 45 {
		t.Fatalf("%d traces, want 45", len(runs))
	}
	for _, trace := range runs {
		fit, _ := trace.Fit()
		if got := fit.Value(trace.X); !scalar.EqualWithinAbsOrRel(got, trace.Objective, 1e-14, 1e-12) {
			t.Errorf("%s: objective %g, want %g", trace.ID, got, trace.Objective)
		}
	}
}
