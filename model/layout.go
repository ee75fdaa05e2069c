package model

import (
	"errors"

	"github.com/gradus/gradus/model/activation"
	"github.com/gradus/gradus/model/internal/variables"
	"github.com/gradus/gradus/solvers/problem"
)

// A Layout is a network sized for a task that evaluates it in a way of its own.
type Layout struct {
	Layers []Layer
	Dim    int // the number of weights

	untrained *Problem // without rows
}

// A Layer computes f(Wᵀx + b).
type Layer struct {
	problem.Shape
	F activation.Layer
}

// NewLayout returns the layout of a network without radial-basis units.
func NewLayout(n Network, inputs, outputs int) (*Layout, error) {
	n, o, err := resolve(n, Objective{})
	if err != nil {
		return nil, err
	}
	t := &training{init: n.Init}
	if t.architecture, err = newArchitecture(n, o, inputs, outputs); err != nil {
		return nil, err
	}
	if t.radial != nil {
		return nil, errors.New("rbf units take their centres from rows of data, and there are none: use tanh or sin")
	}
	l := &Layout{Dim: t.dim, untrained: new(newProblem(t, variables.All(t.shapes(), 0)))}
	for k, shape := range l.untrained.Shapes() {
		l.Layers = append(l.Layers, Layer{shape, t.layers[k].f})
	}
	return l, nil
}

// Start returns the starting weights of a seed, as [Problem.Start] does.
func (l *Layout) Start(seed uint64) []float64 { return l.untrained.Start(seed) }

// Shapes returns the place of each layer among the weights.
func (l *Layout) Shapes() []problem.Shape { return l.untrained.Shapes() }
