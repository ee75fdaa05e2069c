package equation

import (
	"fmt"
	"math"
	"slices"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/model/formula"
)

// FaultAt returns the place in a formula that is not finite at the weights w, or nil.
func (in *instance) FaultAt(w []float64) (fault error) {
	serial := sweeper{Layout: in.monitor.Layout}
	serial.sweep(in.monitor.points, nil, w, nil, func(b *block, _ []float64) {
		if fault == nil {
			fault = in.faultIn(b)
		}
	})
	return fault
}

func (s *system) faultIn(b *block) error {
	const advice = "; the network's output lies outside the range that this function takes, " +
		"so give a form that keeps it inside, such as form: exp(N) for a positive unknown"
	k := slices.IndexFunc(b.results, func(values []float64) bool { return !kernel.Finite(values) })
	if k < 0 || slices.ContainsFunc(b.inputs, func(values []float64) bool { return !kernel.Finite(values) }) {
		return nil // if the network itself overflows, no formula is to blame
	}
	point := slices.IndexFunc(b.results[k], func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
	given := map[formula.Expr]float64{}
	for i, input := range b.program.Inputs {
		given[input] = b.inputs[i][point]
	}
	return fmt.Errorf("equation.%w", s.NotFinite(b.outputs[k], given, advice))
}
