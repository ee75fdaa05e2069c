package solvertest

import (
	"context"

	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/solvers"
)

// A Subject is a problem on which to check a solver.
type Subject struct {
	Name string
	// New returns a new instance, and a start well above the minimum. Both are
	// the same at every call.
	New func() (problem solvers.Problem, start []float64)
}

// Subjects returns small networks on generated rows, of every kind that a
// built-in method asks for.
func Subjects() []Subject {
	curve := dataset.Generator{Function: "teacher", Rows: 40, Inputs: 3, Hidden: []int{2}, Noise: 0.01}
	classes := dataset.Generator{Function: "classification", Rows: 40, Inputs: 3}
	sparse := dataset.Generator{Function: "classification", Rows: 40, Inputs: 8, Classes: 3, Density: 0.4}
	flat, ridge := model.Network{Hidden: []int{}}, model.Penalty{Weight: 1e-2}
	return []Subject{
		Network("linear regression", flat, model.Objective{Reduce: "sum"}, curve),
		Network("tanh network", model.Network{Hidden: []int{3}}, model.Objective{L2: model.Penalty{Weight: 1e-4}}, curve),
		Network("logistic regression", flat, model.Objective{Loss: model.CrossEntropy, L2: ridge}, classes),
		Network("sparse softmax", flat, model.Objective{Loss: model.CrossEntropy, L2: ridge}, sparse),
		Network("threshold unit", model.Network{Hidden: []int{}, Output: model.Activation{Function: model.Step}}, model.Objective{}, classes),
	}
}

// Network returns the subject of training a network on generated rows. It
// panics if the settings are not valid.
func Network(name string, network model.Network, objective model.Objective, rows dataset.Generator) Subject {
	split, err := new(dataset.Loader).Prepare(context.Background(), dataset.Spec{Generate: &rows}, 0, model.Classifies(network, objective))
	if err != nil {
		panic(err)
	}
	return Subject{name, func() (solvers.Problem, []float64) {
		problem, err := model.New(network, objective, split.Train)
		if err != nil {
			panic(err)
		}
		return problem, problem.Start(1)
	}}
}
