package solvers

import (
	"fmt"
	"math"
	"slices"
)

// A box holds a lower and an upper bound for each variable, or is empty.
type box struct{ lower, upper []float64 }

func checkBounds(lower, upper []float64, dim int) error {
	for _, side := range [][]float64{lower, upper} {
		if len(side) > 1 && len(side) != dim {
			return fmt.Errorf("%d bounds are given for %d variables", len(side), dim)
		}
	}
	b := newBox(lower, upper, dim)
	for i, low := range b.lower {
		if !(low < b.upper[i]) {
			return fmt.Errorf("the lower bound %g is not below the upper bound %g", low, b.upper[i])
		}
	}
	return nil
}

func newBox(lower, upper []float64, dim int) box {
	if len(lower) == 0 && len(upper) == 0 {
		return box{}
	}
	spread := func(side []float64, none float64) []float64 {
		switch len(side) {
		case 0:
			return slices.Repeat([]float64{none}, dim)
		case 1:
			return slices.Repeat(side, dim)
		}
		return side
	}
	return box{spread(lower, math.Inf(-1)), spread(upper, math.Inf(1))}
}

// part returns the bounds of the variables from ≤ i < to.
func (b box) part(from, to int) box {
	if b.lower == nil {
		return b
	}
	return box{b.lower[from:to], b.upper[from:to]}
}

// clamp moves x to the nearest point of the box.
func (b box) clamp(x []float64) {
	for i, low := range b.lower {
		x[i] = min(max(x[i], low), b.upper[i])
	}
}

// project turns g into x − clamp(x − g), which vanishes at a bounded minimum.
func (b box) project(g, x []float64) {
	for i, low := range b.lower {
		g[i] = min(max(g[i], x[i]-b.upper[i]), x[i]-low)
	}
}

// room returns the t at which x + t·d meets a bound of variable j.
func (b box) room(j int, x, d []float64) float64 {
	switch {
	case d[j] > 0:
		return (b.upper[j] - x[j]) / d[j]
	case d[j] < 0:
		return (b.lower[j] - x[j]) / d[j]
	}
	return math.Inf(1)
}

// reach returns the t at which x + t·d leaves the box.
func (b box) reach(x, d []float64) float64 {
	t := math.Inf(1)
	for j := range b.lower {
		t = min(t, b.room(j, x, d))
	}
	return t
}
