package model

import (
	"iter"
	"math"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/model/score"
)

// Loss returns the mean loss of any rows under the weights w, without the penalty.
func (p *Problem) Loss(w []float64, rows *dataset.Rows) float64 {
	return p.inspect(job{visit: (*block).value, rows: rows, w: w}) / float64(rows.N)
}

// Parts yields the parts of a split that have rows.
func Parts(split *dataset.Split) iter.Seq2[score.Part, *dataset.Rows] {
	return func(yield func(score.Part, *dataset.Rows) bool) {
		for part, rows := range []*dataset.Rows{split.Train, split.Validation, split.Test} {
			if rows != nil && !yield(score.Part(part), rows) {
				return
			}
		}
	}
}

// shapeOf says which scores apply to the rows.
func shapeOf(rows *dataset.Rows) score.Shape {
	if rows.Coded {
		return score.Shape{Classes: rows.Classes}
	}
	return score.Shape{Targets: rows.Outputs, Classes: rows.Classes}
}

// sample returns what the weights w predict for some rows, beside what was
// measured. The encoding turns outputs into the targets' own units.
func (s *sweeper) sample(w []float64, rows *dataset.Rows, encoding *dataset.Encoding) *score.Sample {
	sample := newSample(rows)
	blockSize := s.blockRows()
	squares := make([]float64, ceilDiv(rows.N, blockSize))
	loss := s.inspect(job{rows: rows, w: w, visit: func(b *block) float64 {
		b.classify(&sample.Labels)
		squares[b.first/blockSize] = b.predict(sample.Targets, encoding)
		return b.value()
	}})
	sample.Loss = loss / float64(rows.N)
	sample.SquaredError = kernel.Sum(squares)
	return sample
}

// newSample returns a sample with room for the rows.
func newSample(rows *dataset.Rows) *score.Sample {
	shape := shapeOf(rows)
	sample := &score.Sample{Targets: make([]score.Target, shape.Targets)}
	for k := range sample.Targets {
		values := make([]float64, 2*rows.N)
		sample.Targets[k] = score.Target{Measured: values[:rows.N], Predicted: values[rows.N:]}
	}
	if shape.Classes > 0 {
		sample.Labels = score.Labels{Classes: shape.Classes, Measured: rows.Class, Predicted: make([]int32, rows.N)}
	}
	if shape.Classes == 2 {
		sample.Labels.Decision = make([]float64, rows.N)
	}
	return sample
}

// inspect runs a job that takes no derivatives, on rows as the user gave them.
func (s *sweeper) inspect(j job) float64 {
	if j.rows.N == 0 {
		return 0
	}
	j.rows = s.radial.features(j.rows)
	s.job, s.cached = j, false
	return s.sweep(s.rowWork())
}

// predict fills in the block's rows of the targets, and returns their sum of
// squared errors.
func (b *block) predict(targets []score.Target, encoding *dataset.Encoding) (squares float64) {
	out, y := b.outputs(len(b.layers)-1), kernel.Shape(b.targets(), b.rows.Outputs, b.n)
	for k, target := range targets {
		for r, output := range out.Row(k) {
			target.Measured[b.first+r] = b.rows.Measured[(b.first+r)*len(targets)+k]
			target.Predicted[b.first+r] = encoding.Value(k, output)
		}
		unit := encoding.Targets[k].Scale
		squares += float64(unit * unit * kernel.SquaredDistance(out.Row(k), y.Row(k)))
	}
	return squares
}

// classify fills in the block's rows of the labels.
func (b *block) classify(labels *score.Labels) {
	if labels.Classes == 0 {
		return
	}
	out := b.outputs(len(b.layers) - 1)
	for r := range b.n {
		labels.Predicted[b.first+r] = b.class(out, r)
	}
	if labels.Classes == 2 {
		copy(labels.Decision[b.first:], out.Row(0))
	}
}

// class returns that of row r: the one with the largest output, the first if they
// tie, or of two classes the one whose level is nearer. NaN outputs give −1.
func (b *block) class(out kernel.Matrix, r int) int32 {
	best := 0
	for k := range out.Rows {
		if v := out.At(k, r); math.IsNaN(v) {
			return -1
		} else if v > out.At(best, r) {
			best = k
		}
	}
	if out.Rows > 1 {
		return int32(best)
	}
	first, second := b.rows.Levels[0], b.rows.Levels[1]
	middle := (first + second) / 2
	if b.likelihood != nil || b.signed(b.rows) {
		middle = 0
	}
	if v := out.At(0, r); v > middle && second >= first || v < middle && second < first {
		return 1
	}
	return 0
}
