package equation

import (
	"slices"

	"github.com/gradus/gradus/model/formula"
)

// An operator computes some residuals at a point from the network's jet there.
type operator struct {
	channels
	sides    int // the points at which the network is evaluated: 2 for a periodic condition
	features int

	// known lists what does not depend on the weights, and so is computed once for each
	// point: for each side and channel the features, and then parts of the formulas.
	known []formula.Expr

	// program gives the residuals, and then their derivatives by the network's outputs.
	program *formula.Program
	outputs []formula.Expr // of the program
	sources []source       // of the program's inputs
	slopes  [][]slope      // of each residual
	linear  bool           // the residuals are linear in the network's outputs and their derivatives
}

// An entry is a row of the jet of the network's outputs.
type entry struct{ side, channel, output int }

// A source is where an input of the program comes from: a row of the known values or,
// where known is none, an entry of the outputs' jet.
type source struct {
	known int
	entry
}

// A slope places the derivative of a residual by an entry among the program's results.
type slope struct {
	result int
	entry
}

func (o *operator) residuals() int { return len(o.slopes) }

// newOperator compiles some residuals. For a periodic condition, opposite takes the
// variables to the other side.
func (s *system) newOperator(residuals []formula.Expr, opposite map[formula.Expr]formula.Expr) *operator {
	o := &operator{channels: s.chooseChannels(residuals), sides: 1, features: len(s.features)}
	for _, c := range o.all {
		for _, feature := range s.features {
			sum := formula.Zero
			for _, term := range c {
				sum = s.Add(sum, s.Mul(s.Number(term.weight), s.differentiate(feature, term.partial)))
			}
			o.known = append(o.known, sum)
		}
	}
	if opposite != nil {
		o.sides = 2
		for _, e := range slices.Clone(o.known) {
			o.known = append(o.known, s.Substitute(e, opposite))
		}
	}

	// The first term of a channel stands for all of it, and the others for zero.
	entries, absorbed := map[formula.Expr]entry{}, map[formula.Expr]formula.Expr{}
	inputs := s.fromNetwork(residuals...)
	for _, input := range inputs {
		q := s.quantities[input]
		c := slices.IndexFunc(o.all, func(c channel) bool { return c[0].partial == q.partial })
		entries[input] = entry{q.side, c, q.output}
		if c < 0 {
			absorbed[input] = formula.Zero
		}
	}
	results := make([]formula.Expr, len(residuals))
	o.slopes = make([][]slope, len(residuals))
	for r, residual := range residuals {
		results[r] = s.Substitute(residual, absorbed)
		for _, input := range s.fromNetwork(results[r]) {
			o.slopes[r] = append(o.slopes[r], slope{len(results), entries[input]})
			results = append(results, s.slope(results[r], input))
		}
	}

	varies := s.Dependents(results, inputs)
	o.linear = !slices.ContainsFunc(results[len(residuals):], func(e formula.Expr) bool { return varies[e] })
	o.outputs = results
	o.program = s.Compile(results, func(e formula.Expr) bool { return !varies[e] })
	for _, input := range o.program.Inputs {
		if varies[input] {
			o.sources = append(o.sources, source{none, entries[input]})
		} else {
			o.sources, o.known = append(o.sources, source{known: len(o.known)}), append(o.known, input)
		}
	}
	return o
}

// slope returns the derivative of e by one of its inputs.
func (s *system) slope(e, input formula.Expr) formula.Expr {
	return s.Derivative(e, map[formula.Expr]formula.Expr{input: formula.One})
}
