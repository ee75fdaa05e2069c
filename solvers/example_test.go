package solvers_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/gradus/gradus/solvers"
)

// Minimise Rosenbrock's function. Without Grad, differences would stand in.
func Example() {
	valley := &solvers.Function{
		Variables: 2,
		F: func(x []float64) float64 {
			across, along := x[1]-x[0]*x[0], 1-x[0]
			return 100*across*across + along*along
		},
		Grad: func(g, x []float64) {
			g[1] = 200 * (x[1] - x[0]*x[0])
			g[0] = -2*x[0]*g[1] - 2*(1-x[0])
		},
	}
	result, err := solvers.Minimize(context.Background(), valley, []float64{-1.2, 1}, &solvers.BFGS{}, solvers.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s at %.6f\n", result.Status, result.X)
	// Output: converged at [1.000000 1.000000]
}

// Fit a·exp(−bt) to samples of 5·exp(−t/2), one of which is wrong. A robust
// loss all but ignores it.
func ExampleFit() {
	samples := []float64{5, 3.033, 1.839, 4.5, 0.677, 0.410, 0.249}
	for _, loss := range []solvers.Loss{{}, solvers.Huber(0.01)} {
		decay := &solvers.Fit{Variables: 2, Count: len(samples), Loss: loss, R: func(r, x []float64) {
			for t, y := range samples {
				r[t] = x[0]*math.Exp(-x[1]*float64(t)) - y
			}
		}}
		result, err := solvers.Minimize(context.Background(), decay, []float64{1, 1}, &solvers.TRF{}, solvers.Options{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %.2f\n", loss, result.X)
	}
	// Output:
	// squared: [4.84 0.31]
	// huber: [5.00 0.50]
}

// Compare methods by the work that they take to reach one target.
func ExampleStop() {
	trough := &solvers.Function{
		Variables: 2,
		F:         func(x []float64) float64 { return x[0]*x[0] + 1000*x[1]*x[1] },
		Grad:      func(g, x []float64) { g[0], g[1] = 2*x[0], 2000*x[1] },
	}
	options := solvers.Options{Stop: solvers.Stop{Target: new(1e-10), MaxPasses: 100}}
	for _, solver := range []solvers.Solver{&solvers.GD{Step: 5e-4}, &solvers.LBFGS{Memory: 5}} {
		result, err := solvers.Minimize(context.Background(), trough, []float64{1, 1}, solver, options)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%T: %s (%s) after %d gradients\n", solver, result.Status, result.Reason, result.Counts.J)
	}
	// Output:
	// *solvers.GD: budget (max_passes) after 100 gradients
	// *solvers.LBFGS: converged (target) after 9 gradients
}

// HeavyBall is Polyak's method: gradient descent with momentum.
type HeavyBall struct {
	Step     float64 `key:"step" default:"0.1" range:"(0,inf)" help:"Factor on the gradient."`
	Momentum float64 `key:"momentum" default:"0.5" range:"(0,1)" help:"Share of the last step that is kept."`
}

func (h *HeavyBall) Solve(run *solvers.Run, x []float64) (solvers.Exit, error) {
	g, velocity := make([]float64, len(x)), make([]float64, len(x))
	for {
		run.Gradient(g, x)
		for i := range x {
			velocity[i] = h.Momentum*velocity[i] - h.Step*g[i]
			x[i] += velocity[i]
		}
		if !run.Accept(x) {
			return solvers.Stopped, nil
		}
	}
}

// A method of your own is a loop. Counting, budgets and stopping come with the Run.
func ExampleSolver() {
	problem := &solvers.Function{Variables: 1, F: func(x []float64) float64 { return math.Cosh(x[0] - 2) }}
	result, err := solvers.Minimize(context.Background(), problem, []float64{0}, &HeavyBall{}, solvers.Options{Stop: solvers.Stop{Gradient: 1e-6}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s at %.4f\n", result.Status, result.X)
	// Output: converged at [2.0000]
}
