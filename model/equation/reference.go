package equation

import (
	"context"
	"fmt"
	"hash"
	"regexp"
	"slices"
	"strings"

	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/model/formula"
	"github.com/gradus/gradus/model/score"
)

// A reference is the points at which the solution is judged, with its exact values.
type reference struct {
	points kernel.Matrix // a row for each variable
	set    pointSet      // of the solution's operator
	exact  [][]float64   // of each unknown; nil for one that has none

	formulas map[int]exactFormula // by unknown, if the values come from those

	path  string  // of its file, or ""
	lines []int32 // of the points in that file
}

var fileEnding = regexp.MustCompile(`\.\pL{2,}$`)

type exactFormula struct {
	*system
	formula.Expr
}

func (f exactFormula) at(points kernel.Matrix) ([]float64, error) {
	table, err := f.Tabulate([]formula.Expr{f.Expr}, f.variables, points)
	return table.Data, err
}

// referenceOnGrid evaluates the formulas under exact, if any. It returns nil for a file.
func (s *system) referenceOnGrid(spec Spec) (*reference, error) {
	formulas, _ := byKey("exact", spec.Exact) // perUnknown reports the error
	switch {
	case spec.File() != "" && len(formulas) > 1:
		return nil, settings.Errorf("exact", "{file: …} takes no other key, neither a formula nor a setting of a data set")
	case spec.File() != "":
		return nil, nil
	case fileEnding.MatchString(formulas[""]):
		return nil, settings.Errorf("exact", "expected a formula; a file is written {file: %s}", formulas[""])
	}
	r := &reference{points: s.grid(len(s.variables)), exact: make([][]float64, len(s.names)), formulas: map[int]exactFormula{}}
	scope := s.coordinates
	scope.Functions = map[string]formula.Function{"burgers": burgers}
	err := s.perUnknown("exact", spec.Exact, func(k int, key, text string) error {
		e, err := s.Parse(key, text, scope)
		if err != nil {
			return err
		}
		r.formulas[k] = exactFormula{s, e}
		r.exact[k], err = r.formulas[k].at(r.points)
		return err
	})
	if err != nil {
		return nil, err
	}
	return r, r.set.add(s, s.solution, r.points, 1)
}

// referenceInFile reads a file with a column for each variable and each unknown.
func (s *system) referenceInFile(ctx context.Context, loader *model.Loader, file string) (*reference, error) {
	split, err := loader.Prepare(ctx, dataset.Spec{File: file, Features: s.variableNames(), Target: s.names}, 0, false)
	if err != nil {
		return nil, s.fileError(err)
	}
	rows := split.Train
	r := &reference{points: kernel.NewMatrix(len(s.variables), rows.N), path: split.Path, lines: rows.Lines}
	column := func(name string, fields []dataset.Field, cells []float64) ([]float64, error) {
		j := slices.IndexFunc(fields, func(f dataset.Field) bool { return f.Name == name })
		if j < 0 || slices.ContainsFunc(fields, func(f dataset.Field) bool { return f.Categories != nil }) {
			return nil, badinput.Errorf("%s: the exact values need columns of numbers with the names %s", r.path, strings.Join(slices.Concat(s.variableNames(), s.names), ", "))
		}
		values := make([]float64, rows.N)
		for i := range values {
			values[i] = cells[i*len(fields)+j]
		}
		return values, nil
	}
	for v, variable := range s.variables {
		values, err := column(variable.Name, split.Encoding.Inputs, rows.X)
		if err != nil {
			return nil, err
		}
		margin := float64(1e-3 * (variable.High - variable.Low)) // for an end such as 2*pi that was rounded
		if i := slices.IndexFunc(values, func(x float64) bool { return x < variable.Low-margin || x > variable.High+margin }); i >= 0 {
			return nil, badinput.Errorf("%s:%d: %s = %v lies outside the equation's domain", r.path, rows.Lines[i], variable.Name, values[i])
		}
		copy(r.points.Row(v), values)
	}
	for _, name := range s.names {
		values, err := column(name, split.Encoding.Targets, rows.Measured)
		if err != nil {
			return nil, err
		}
		r.exact = append(r.exact, values)
	}
	if err := r.set.add(s, s.solution, r.points, 1); err != nil {
		return nil, badinput.Errorf("%s: equation.%w", r.path, err)
	}
	return r, nil
}

// datasetAdvice matches the parts of an error about data that name a data set's keys.
var datasetAdvice = regexp.MustCompile("`\\w+`: |; [^;\n]*`[^;\n]*")

// fileError replaces such advice, since exact takes none of those keys.
func (s *system) fileError(err error) error {
	if !datasetAdvice.MatchString(err.Error()) {
		return fmt.Errorf("equation.exact: %w", err)
	}
	return badinput.Errorf("equation.exact: %s; the file needs columns named %s, with a number in every row",
		datasetAdvice.ReplaceAllString(err.Error(), ""), strings.Join(slices.Concat(s.variableNames(), s.names), ", "))
}

func (r *reference) writeTo(h hash.Hash) {
	if r == nil {
		return
	}
	r.set.writeTo(h)
	for _, values := range r.exact {
		fmt.Fprintln(h, "exact", len(values))
		writeNumbers(h, values)
	}
}

// compare returns the exact values that there are, beside those of the weights w.
func (r *reference) compare(s *sweeper, w []float64) *score.Sample {
	solution := s.solution(&r.set, w)
	var targets []score.Target
	for k, exact := range r.exact {
		if exact != nil {
			targets = append(targets, score.Target{Measured: exact, Predicted: solution.Row(k)})
		}
	}
	return score.NewSample(targets...)
}
