package model

import (
	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/solvers/problem"
)

// This file and its neighbours serve the methods that sample rows.
var (
	_ problem.Shaped        = (*Problem)(nil)
	_ problem.StiffeningSum = (*Problem)(nil)
	_ problem.ExpectingSum  = (*Problem)(nil)
	_ problem.LinearSum     = (*Problem)(nil)
	_ problem.SteppingSum   = (*Problem)(nil)
)

// Shapes returns the place of each layer's weights and biases.
func (p *Problem) Shapes() []problem.Shape { return p.variables.Shapes() }

// Expect prefetches a dense training row and its targets.
func (p *Problem) Expect(row int32) {
	if rows := p.trainingRows(); rows.Sparse == nil {
		kernel.Prefetch(rows.X[int(row)*rows.Inputs:][:rows.Inputs])
		kernel.Prefetch(rows.Y[int(row)*rows.Outputs:][:rows.Outputs])
	}
}

// LinearOutputs returns the number of outputs.
func (p *Problem) LinearOutputs() int { return p.top().units }

// LinearModel describes a network in which only one layer has weights.
func (p *Problem) LinearModel(rule problem.LearningRule) problem.LinearModel {
	rows, top := p.trainingRows(), p.top()
	m := problem.LinearModel{Inputs: top.inputs, Outputs: top.units, Bias: top.bias, Dense: rows.X,
		Targets: p.rowTargets(), Loss: p.rowLoss(rule)}
	if s := rows.Sparse; s != nil {
		m.Start, m.Columns, m.Values = s.Start, s.Columns, s.Values
	}
	return m
}

// rowTargets returns what the outputs should be, row after row.
func (p *Problem) rowTargets() []float64 {
	if !p.signed(p.data) {
		return p.data.Y
	}
	y := make([]float64, len(p.data.Y))
	kernel.Shift(y, -1, p.data.Y)
	kernel.Add(y, y, p.data.Y)
	return y
}
