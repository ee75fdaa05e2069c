package formula

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gradus/gradus/internal/kernel"
)

// Tabulate evaluates expressions of the variables. Points has a row for each
// variable and a column for each point, and the table a row for each expression.
// The table is whole even if an error tells where a value is not finite.
func (g *Graph) Tabulate(exprs []Expr, variables []Variable, points kernel.Matrix) (table kernel.Matrix, err error) {
	const block = 512
	table = kernel.NewMatrix(len(exprs), points.Cols)
	p, frame := g.Compile(exprs, nil), new(Frame)
	inputs := make([][]float64, len(p.Inputs))
	for first := 0; first < points.Cols; first += block {
		n := min(block, points.Cols-first)
		for k, input := range p.Inputs {
			row := slices.IndexFunc(variables, func(v Variable) bool { return v.Expr == input })
			inputs[k] = points.Row(row)[first:][:n]
		}
		for k, values := range p.Run(frame, n, inputs) {
			copy(table.Row(k)[first:], values)
			if err == nil && !kernel.Finite(values) {
				bad := first + slices.IndexFunc(values, func(x float64) bool { return !finite(x) })
				err = g.notFinite(exprs[k], variables, points.View(0, bad, points.Rows, 1))
			}
		}
	}
	return table, err
}

func (g *Graph) notFinite(e Expr, variables []Variable, point kernel.Matrix) error {
	given := map[Expr]float64{}
	var where []string
	for row, v := range variables {
		given[v.Expr] = point.At(row, 0)
		where = append(where, fmt.Sprintf("%s = %.6g", v.Name, point.At(row, 0)))
	}
	return g.NotFinite(e, given, ", where "+strings.Join(where, " and "))
}

// NotFinite returns an error at the operation inside e where the value first ceases to be
// finite. The given values are of its inputs, or of subexpressions that hide them.
func (g *Graph) NotFinite(e Expr, given map[Expr]float64, advice string) error {
	isGiven := func(part Expr) bool {
		_, ok := given[part]
		return ok
	}
	parts := g.below([]Expr{e}, isGiven)
	p := g.Compile(parts, isGiven)
	inputs := make([][]float64, len(p.Inputs))
	for k, input := range p.Inputs {
		inputs[k] = []float64{given[input]}
	}
	values := p.Run(new(Frame), 1, inputs)
	isBad := func(part Expr) bool {
		k, found := slices.BinarySearch(parts, part)
		return found && !finite(values[k][0])
	}
	for slices.ContainsFunc(g.operands(e), isBad) {
		e = g.operands(e)[slices.IndexFunc(g.operands(e), isBad)]
	}
	return g.places[e].errorf(advice, "the value, or a derivative that is needed, is not finite")
}
