package solvers

import (
	"math"

	"github.com/gradus/gradus/internal/kernel"
)

// Adam steps by x ← x − α·m/(√v + ε), where m and v are running means of the
// gradient and of its square, corrected for their start at zero. The penalty is
// part of the gradient, so that Adam minimises the same objective as the others.
type Adam struct {
	StepSchedule `defaults:"step=0.001"`
	Beta1        *float64 `key:"beta1" default:"0.9" range:"[0,1)" help:"Share of the mean gradient that each step keeps."`
	Beta2        *float64 `key:"beta2" default:"0.999" range:"[0,1)" help:"Share of the mean squared gradient that each step keeps."`
	Epsilon      float64  `key:"epsilon" default:"1e-8" range:"(0,inf)" help:"Added to the root of the mean squared gradient."`
	RowSampling  `defaults:"batch=16"`
}

func init() {
	Register(Method{Name: "adam", Family: StochasticFamily, New: func() Solver { return &Adam{} },
		Summary: "Momentum with a step for each weight from its recent squared gradients; the usual choice for large networks.",
		Source:  "Kingma and Ba 2015"})
}

// Demands implements [Demanding].
func (*Adam) Demands(p Problem) (Demands, error) { return rowDemands(p, 5), nil }

// Solve implements [Solver].
func (a *Adam) Solve(run *Run, x []float64) (Exit, error) {
	p, squares := newPlainIterate(run, x), make([]float64, len(x))
	d := descentOf(run, p, a.RowSampling)
	beta1, beta2 := *a.Beta1, *a.Beta2
	moments := kernel.Moments{MeanKeep: beta1, MeanGain: 1 - beta1, SquareKeep: beta2, SquareGain: 1 - beta2}
	// The weights of all the gradients so far in the two means, 1 − βᵗ.
	var meanWeight, squareWeight float64
	return d.descend(func() {
		meanWeight, squareWeight = float64(beta1*meanWeight)+(1-beta1), float64(beta2*squareWeight)+(1-beta2)
		root := math.Sqrt(squareWeight)
		moments.Step, moments.Epsilon = a.at(d.passes())*root/meanWeight, a.Epsilon*root
		p.stepByMoments(&moments, p.y, squares)
	})
}
