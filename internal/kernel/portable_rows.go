package kernel

import (
	"math"

	"github.com/gradus/gradus/internal/kernel/series"
)

func prefetchPortable(*byte, int) {}

func descendPortable(x, mean, square, g []float64, meanKeep, meanGain, squareKeep, squareGain, keep, step, epsilon float64) {
	for i, gi := range g {
		mean[i] = math.FMA(meanKeep, mean[i], meanGain*gi) + series.Negligible - series.Negligible
		square[i] = math.FMA(squareKeep, square[i], squareGain*gi*gi)
		x[i] = math.FMA(-step, mean[i]/(math.Sqrt(square[i])+epsilon), keep*x[i])
	}
}

func recombinePortable(x, y, g []float64, yy, yg, yx, xx, xg, xy float64) {
	for i, gi := range g {
		y[i] = math.FMA(yx, x[i], math.FMA(yg, gi, yy*y[i]))
		x[i] = math.FMA(xy, y[i], math.FMA(xg, gi, xx*x[i]))
	}
}

func panelVecMatPortable(p *Panel, y, x []float64) {
	copy(y, p.Row(p.rows))
	for i, xi := range x {
		addScaledPortable(y, y, p.Row(i), xi)
	}
}

func panelRankOnePortable(p *Panel, y, x []float64, keep, gain, offsetGain float64) {
	for i, xi := range x {
		row := p.Row(i)
		for j, yj := range y {
			row[j] = math.FMA(xi, gain*yj, keep*row[j])
		}
	}
	offsets := p.Row(p.rows)
	addScaledPortable(offsets, offsets, y, offsetGain)
}

func panelRankOneVecMatPortable(p *Panel, y, x, sums, next []float64, keep, gain, offsetGain float64) {
	panelRankOnePortable(p, y, x, keep, gain, offsetGain)
	panelVecMatPortable(p, sums, next)
}

func pairDotPortable(index []int32, values, pairs []float64) (first, second float64, left int) {
	var sums [2][2]float64
	for k, i := range index {
		for c := range 2 {
			sums[k%2][c] = math.FMA(values[k], pairs[2*int(i)+c], sums[k%2][c])
		}
	}
	return sums[0][0] + sums[1][0], sums[0][1] + sums[1][1], 0
}

func pairAddPortable(index []int32, values, pairs []float64, first, second float64) (left int) {
	for k, i := range index {
		pair := pairs[2*int(i):][:2]
		pair[0], pair[1] = math.FMA(values[k], first, pair[0]), math.FMA(values[k], second, pair[1])
	}
	return 0
}

func dotBothPortable(x, y, z []float64) (first, second float64) {
	return dotPortable(x, y), dotPortable(x, z)
}

func axpyBothPortable(x, y, z []float64, a, b float64) {
	addScaledPortable(y, y, x, a)
	addScaledPortable(z, z, x, b)
}
