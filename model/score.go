package model

import (
	"math"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/model/dataset"
)

// Loss returns the mean loss of any rows under the weights w, without the penalty.
func (p *Problem) Loss(w []float64, rows *dataset.Rows) float64 {
	return p.inspect(job{visit: (*block).value, rows: rows, w: w}) / float64(rows.N)
}

// Score returns the root mean square error over all outputs, in the targets'
// own units, and the share of rows that are put in the right class. The first is
// NaN if the targets are codes of classes, the second if they have no classes.
func (p *Problem) Score(w []float64, rows *dataset.Rows) (rmse, accuracy float64) {
	var right [1]float64
	squares := p.inspect(job{visit: (*block).score, rows: rows, w: w, total: right[:]})
	rmse, accuracy = math.Sqrt(squares/float64(rows.N*rows.Outputs)), right[0]/float64(rows.N)
	if rows.Coded {
		rmse = math.NaN()
	}
	if rows.Class == nil {
		accuracy = math.NaN()
	}
	return rmse, accuracy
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

// score counts the right classes into sum, and returns the sum of squared errors.
func (b *block) score() float64 {
	out, y := b.outputs(len(b.layers)-1), b.targets()
	for r := 0; r < b.n && b.rows.Class != nil; r++ {
		if class := b.class(out, r); class >= 0 && class == b.rows.Class[b.row(r)] {
			b.sum[0]++
		}
	}
	squares := 0.0
	for o := range out.Rows {
		unit := 1.0
		if b.rows.Unit != nil {
			unit = b.rows.Unit[o]
		}
		squares += float64(unit * unit * kernel.SquaredDistance(out.Row(o), y.Row(o)))
	}
	return squares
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
	if b.crossEntropy || b.signed(b.rows) {
		middle = 0
	}
	if v := out.At(0, r); v > middle && second >= first || v < middle && second < first {
		return 1
	}
	return 0
}
