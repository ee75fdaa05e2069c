package activation

import "math"

// A Group is some neighbouring units that share a function.
type Group struct {
	Layer
	Units int
}

// Mix returns the layer that has each group's units in turn. Its bounds hold for
// all of them, and a derivative counts as vanishing if it does so in any group that
// is not linear. Only its whole tables can be evaluated, so it has no Scalar.
func Mix(groups []Group) Layer {
	d, units := &Definition{Name: "mix", Low: math.Inf(1), High: math.Inf(-1)}, 0
	for _, g := range groups {
		units += g.Units
		d.Low, d.High, d.Gain = min(d.Low, g.Low), max(d.High, g.High), max(d.Gain, g.Gain*g.Slope)
		if g.Vanishing != 0 && !g.IsLinear() && !d.Vanishes(g.Vanishing) {
			d.Vanishing, d.flattest = g.Vanishing, g.Name
		}
	}
	d.evaluate = func(t Table, _ float64, higher bool) {
		from, perUnit := 0, len(t.Z)/units
		for i := range groups {
			to := from + groups[i].Units*perUnit
			groups[i].Evaluate(&Table{t.Z[from:to], t.F[from:to], t.D1[from:to], t.D2[from:to], t.D3[from:to]}, higher)
			from = to
		}
	}
	return Layer{Definition: d, Slope: 1}
}
