package solvers_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/optimize/functions"
	"pgregory.net/rapid"

	"github.com/gradus/gradus/solvers"
)

func stepRules() []solvers.StepRule {
	return []solvers.StepRule{solvers.Armijo, solvers.Goldstein, solvers.Wolfe, solvers.StrongWolfe, solvers.ExactStep}
}

type curve interface {
	Func(x []float64) float64
	Grad(g, x []float64)
}

// meetsRule checks the textbook conditions on the step from 0 to x.
func meetsRule(s solvers.LineSearch, phi func(float64) (f, slope float64), x float64) bool {
	f0, slope0 := phi(0)
	f, slope := phi(x)
	share := (f - f0) / (x * slope0)
	switch s.Rule {
	case solvers.Armijo:
		return share >= s.C1
	case solvers.Goldstein:
		return s.Margin <= share && share <= 1-s.Margin
	case solvers.Wolfe:
		return share >= s.C1 && slope >= s.C2*slope0
	case solvers.StrongWolfe:
		return share >= s.C1 && math.Abs(slope) <= -s.C2*slope0
	}
	left, _ := phi(x * (1 - 1e-5))
	right, _ := phi(x * (1 + 1e-5))
	return share > 0 && (math.Abs(slope) <= -1e-8*slope0 || f <= min(left, right)) // the second where slopes are too rough for the first
}

// The functions are those of Moré and Thuente (1994). The first trial of gd has
// length 1, so stretching a function sets where on it that falls.
func TestStepsMeetTheirRule(t *testing.T) {
	curves := []curve{functions.ConcaveRight{}, functions.ConcaveLeft{}, functions.Plassmann{L: 39, Beta: 0.01},
		functions.YanaiOzawaKaneko{Beta1: 1e-3, Beta2: 1e-3}, functions.YanaiOzawaKaneko{Beta1: 1e-2, Beta2: 1e-3},
		functions.YanaiOzawaKaneko{Beta1: 1e-3, Beta2: 1e-2}}
	for _, c := range curves {
		for _, stretch := range []float64{1e-3, 0.1, 10, 1e3} {
			phi := func(x float64) (float64, float64) {
				at, g := []float64{stretch * x}, []float64{0}
				c.Grad(g, at)
				return c.Func(at), stretch * g[0]
			}
			problem := &solvers.Function{Variables: 1,
				F:    func(x []float64) float64 { f, _ := phi(x[0]); return f },
				Grad: func(g, x []float64) { _, g[0] = phi(x[0]) }}
			for _, rule := range stepRules() {
				search := solvers.LineSearch{Rule: rule, C1: 1e-3, C2: 0.1, Margin: 0.25}
				result := minimize(t, problem, []float64{0}, &solvers.GD{LineSearch: search}, solvers.Stop{MaxIterations: 1})
				if !meetsRule(search, phi, result.X[0]) || result.Counts.F > 40 {
					t.Errorf("%s on %T%v stretched by %g: step %g after %d values", rule, c, c, stretch, result.X[0], result.Counts.F)
				}
				if valuesAlone := rule == solvers.Armijo || rule == solvers.Goldstein; valuesAlone && result.Counts.J != 2 {
					t.Errorf("%s on %T%v: %d gradients, want 2", rule, c, c, result.Counts.J)
				}
			}
		}
	}
}

// With exact steps on a quadratic, these methods all end within n iterations
// (Nocedal and Wright 2006, theorems 5.1 and 6.4).
func TestExactStepsSolveAQuadraticInNIterations(t *testing.T) {
	methods := []string{`bfgs `, `lbfgs "memory":2,`}
	for _, formula := range []string{"polak-ribiere", "fletcher-reeves", "hestenes-stiefel", "dai-yuan"} {
		methods = append(methods, fmt.Sprintf(`cg "formula":%q,`, formula))
	}
	rapid.Check(t, func(r *rapid.T) {
		curvatures := rapid.SliceOfN(rapid.Float64Range(0.5, 8), 1, 6).Draw(r, "curvatures")
		for _, method := range methods {
			n := len(curvatures)
			result := minimize(t, bowl(curvatures...), make([]float64, n), configured(t, method+`"line_search":"exact"`), solvers.Stop{MaxIterations: n})
			if result.GradientNorm > 1e-5 {
				r.Fatalf("%s: the gradient is %g after %d iterations", method, result.GradientNorm, n)
			}
		}
	})
}
