package classic

import (
	_ "embed"
	"encoding/json"
	"slices"

	"github.com/gradus/gradus/solvers"
)

// A Trace is one run of SciPy 1.18.1 from a problem's start.
type Trace struct {
	ID      string // such as "wood/trf/soft_l1"
	Problem string
	Method  string            // by SciPy's name
	Hessian solvers.Curvature // empty if the method takes none
	Options struct {
		FTol, XTol, GTol float64
		Loss             string // "linear" or "soft_l1"
		Scaled           bool   // by the Jacobian's columns
	}
	Bounds struct{ Lower, Upper []float64 }

	Success bool
	// Stable tells that the counts survive a change of the start by 1e-15.
	Stable bool
	X      []float64
	// Objective is the value at X under Options.Loss.
	Objective float64
	// Calls were counted inside the functions.
	Calls struct{ F, Jac, Hess int64 }
	// Iterates are the first accepted points, where those are stable.
	Iterates [][]float64
}

//go:embed testdata/scipy.json
var traces []byte

// Traces returns the runs of one of SciPy's methods: BFGS, L-BFGS-B, CG,
// Newton-CG, trust-ncg, trust-exact, dogleg, lm, trf or dogbox.
func Traces(method string) []Trace {
	var all []Trace
	if err := json.Unmarshal(traces, &all); err != nil {
		panic(err)
	}
	return slices.DeleteFunc(all, func(t Trace) bool { return t.Method != method })
}

// Solved returns those [Traces] that are stable and end in success.
func Solved(method string) []Trace {
	return slices.DeleteFunc(Traces(method), func(t Trace) bool { return !t.Stable || !t.Success })
}

// Fit returns a new instance of the trace's problem under its loss, and the start.
func (t Trace) Fit() (*solvers.Fit, []float64) {
	problem := Named(t.Problem)
	fit := problem.Fit()
	if t.Options.Loss == "soft_l1" {
		fit.Loss = solvers.SoftL1()
	}
	return fit, problem.Start
}
