package summary

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/internal/suggest"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/solvers"
)

// A Kind says what a measure is about, and so which runs compare on it.
type Kind int

// The kinds of measure.
const (
	Count     Kind = iota // of iterations, evaluations or passes
	Time                  // the only kind that differs between identical runs
	Objective             // compares within one problem alone
	Error
	Accuracy // the only kind of which more is better
)

// A Measure is a number that each run has, such as f_evals or gap@5.
type Measure struct {
	Name string
	Kind Kind
	// Gap tells that the problem's optimum is subtracted.
	Gap bool
	// Layer is the layer whose work is counted, or 0 for all work.
	Layer int
	// Target, if set on a cost, makes it the cost of reaching that target, and
	// +Inf for a run that never does.
	Target *Target

	passes *float64 // the k of gap@k
	count  func(solvers.Counts) int64
	final  func(*results.Run) float64
}

// A Target is an objective, or a gap, to get down to.
type Target struct {
	Value float64
	Gap   bool
	// Relative makes a gap's Value a share of the run's starting gap, which is
	// Moré and Wild's test of convergence.
	Relative bool
}

func (t Target) String() string {
	if t.Relative {
		return "gap ≤ " + settings.FormatNumber(t.Value) + " × starting gap"
	}
	if t.Gap {
		return "gap ≤ " + settings.FormatNumber(t.Value)
	}
	return "objective ≤ " + settings.FormatNumber(t.Value)
}

var measures = map[string]Measure{
	"iterations":          {Kind: Count, final: func(r *results.Run) float64 { return float64(r.Iterations) }},
	"f_evals":             {Kind: Count, count: func(c solvers.Counts) int64 { return c.F }},
	"j_evals":             {Kind: Count, count: func(c solvers.Counts) int64 { return c.J }},
	"h_evals":             {Kind: Count, count: func(c solvers.Counts) int64 { return c.H }},
	"hv_evals":            {Kind: Count, count: func(c solvers.Counts) int64 { return c.HV }},
	"passes":              {Kind: Count, count: func(c solvers.Counts) int64 { return c.Passes }},
	"seconds":             {Kind: Time, final: func(r *results.Run) float64 { return r.Seconds }},
	"objective":           {Kind: Objective, final: func(r *results.Run) float64 { return r.Objective }},
	"gap":                 {Kind: Objective, Gap: true, final: func(r *results.Run) float64 { return r.Objective }},
	"gradient_norm":       {Kind: Objective, final: func(r *results.Run) float64 { return r.GradientNorm }},
	"validation_loss":     {Kind: Objective, final: func(r *results.Run) float64 { return r.ValidationLoss }},
	"train_rmse":          {Kind: Error, final: func(r *results.Run) float64 { return r.Train.RMSE }},
	"validation_rmse":     {Kind: Error, final: func(r *results.Run) float64 { return r.Validation.RMSE }},
	"test_rmse":           {Kind: Error, final: func(r *results.Run) float64 { return r.Test.RMSE }},
	"train_accuracy":      {Kind: Accuracy, final: func(r *results.Run) float64 { return r.Train.Accuracy }},
	"validation_accuracy": {Kind: Accuracy, final: func(r *results.Run) float64 { return r.Validation.Accuracy }},
	"test_accuracy":       {Kind: Accuracy, final: func(r *results.Run) float64 { return r.Test.Accuracy }},
}

// MeasureNames returns the names of the measures, without the forms f_evals.1
// and gap@5.
func MeasureNames() []string { return slices.Sorted(maps.Keys(measures)) }

// ErrUnknown is the error for a name that resembles no measure's.
var ErrUnknown = errors.New("unknown measure")

// ParseMeasure returns the measure of that name: one of [MeasureNames], a count
// of one layer such as f_evals.1, or objective@k or gap@k, which are read at
// the last point within k passes.
func ParseMeasure(name string) (Measure, error) {
	base, suffix := name, ""
	if i := strings.IndexAny(name, ".@"); i >= 0 {
		base, suffix = name[:i], name[i:]
	}
	m, known := measures[base]
	m.Name = name
	switch {
	case !known:
		return m, fmt.Errorf("%w %q%s", ErrUnknown, name, suggest.Hint(name, MeasureNames()))
	case suffix == "":
	case suffix[0] == '@':
		passes, err := settings.ParseNumber(suffix[1:])
		if base != "gap" && base != "objective" || err != nil || passes < 0 {
			return m, fmt.Errorf("cannot read %q: @ stands between gap or objective and a number of passes, as in gap@5", name)
		}
		m.passes = &passes
	default:
		layer, err := strconv.Atoi(suffix[1:])
		if !strings.HasSuffix(base, "_evals") || err != nil || layer < 1 {
			return m, fmt.Errorf("cannot read %q: a dot stands between a count of evaluations and a layer from 1, as in f_evals.1", name)
		}
		m.Layer = layer
	}
	return m, nil
}

// IsCost reports whether m grows along a run and is in its trace, so that it
// can take a [Target].
func (m Measure) IsCost() bool { return (m.Kind == Count || m.Kind == Time) && m.Layer == 0 }

// Cost returns the cost m at one point of a run's trace.
func (m Measure) Cost(run *results.Run, p solvers.Point) float64 {
	switch {
	case m.count != nil:
		return float64(m.count(p.Counts)) / float64(run.Rows)
	case m.Kind == Time:
		return p.Seconds
	}
	return float64(p.Iteration)
}

// Loss returns x with the sign that makes less better.
func (m Measure) Loss(x float64) float64 {
	if m.Kind == Accuracy {
		return -x
	}
	return x
}

// atEnd returns m when the run ended, before any optimum is subtracted, or NaN
// if it does not apply. A lost run has the worst value there is.
func (m Measure) atEnd(run *results.Run) float64 {
	x := math.NaN()
	switch {
	case m.count == nil:
		x = m.final(run)
	case m.Layer == 0:
		x = float64(m.count(run.Counts)) / float64(run.Rows)
	case m.Layer < len(run.Layers):
		x = float64(m.count(run.Layers[m.Layer])) / float64(run.Rows)
	}
	switch {
	case !run.Lost() || math.IsNaN(x) && m.Kind != Count:
		return x
	case m.Kind == Accuracy:
		return 0
	}
	return math.Inf(1)
}
