package table

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/results"
)

// facts are the columns that are neither measures nor keys.
var facts = []string{"status", "reason", "tuned", "trials", "runs", "id", "digest", "cpu", "workers", "experiment", "launch"}

// fillFact fills a column that is no measure.
func (b *builder) fillFact(c *column) {
	c.addPart("", func(e int) results.Value {
		text := b.fact(c.Name, b.entries[e].Runs)
		value := TypedValue(c.Name, text)
		c.cells[e] = Cell{Text: cmp.Or(text, absent), Number: value.Kind == results.Real || value.Kind == results.Integer}
		return value
	})
}

func (b *builder) fact(name string, runs []int) string {
	each := func(text func(*results.Run) string) string {
		return listed(distinct(runs, func(i int) string { return text(&b.Runs[i]) }), "; ")
	}
	switch name {
	case "status":
		return tallied(runs, func(i int) string { return string(b.Runs[i].Status) })
	case "reason":
		return tallied(runs, func(i int) string { return b.Runs[i].Reason })
	case "tuned":
		return each(func(r *results.Run) string { return assignments(r.Cell.Tuned) })
	case "trials":
		trials := 0
		for _, cell := range b.CellsOf(runs) {
			trials += cell.Trials
		}
		return strings.TrimPrefix(strconv.Itoa(trials), "0")
	case "runs":
		return strconv.Itoa(len(runs))
	case "id":
		return each(func(r *results.Run) string { return strconv.FormatInt(r.ID, 10) })
	case "digest":
		return each(func(r *results.Run) string { return r.Digest })
	case "cpu":
		return each(func(r *results.Run) string { return r.CPU })
	case "workers":
		return each(func(r *results.Run) string { return strconv.Itoa(r.Workers) })
	case "experiment":
		return b.Experiment
	case "launch":
		return strconv.FormatInt(b.ID, 10)
	}
	return each(func(r *results.Run) string { return b.Value(r, name) })
}

// TypedValue returns the text of a key or a fact as a number if it is one, unless
// it is a name that merely looks like one.
func TypedValue(name, text string) results.Value {
	if slices.Contains([]string{"solver", "dataset", "dataset.name", "network", "experiment", "digest"}, name) {
		return textValue(text)
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return results.Value{Kind: results.Integer, Integer: n}
	}
	if x, err := settings.ParseNumber(text); err == nil {
		return RealValue(x)
	}
	return textValue(text)
}

// tallied returns the text that all runs share, or "9 converged, 1 budget".
func tallied(runs []int, text func(int) string) string {
	parts := Partition(len(runs), func(k int) string { return text(runs[k]) })
	if len(parts) == 1 {
		return text(runs[0])
	}
	slices.SortStableFunc(parts, func(a, b []int) int { return len(b) - len(a) })
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = strconv.Itoa(len(part)) + " " + text(runs[part[0]])
	}
	return listed(texts, ", ")
}

// listed joins texts, and only counts those past the first ten.
func listed(texts []string, separator string) string {
	const most = 10
	if len(texts) > most {
		more := strconv.Itoa(len(texts)-most) + " more"
		if !strings.HasPrefix(separator, " ") { // else it is a conjunction itself
			more = "and " + more
		}
		texts = append(texts[:most:most], more)
	}
	return strings.Join(texts, separator)
}

func assignments(values []results.Setting) string {
	texts := make([]string, len(values))
	for i, s := range values {
		texts[i] = strings.TrimPrefix(s.Path, "solver.") + "=" + s.Value
	}
	return strings.Join(texts, ", ")
}
