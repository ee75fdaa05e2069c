package view

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gradus/gradus/model/score"
)

// InEveryTrace reports whether m is one of the two scores that are traced unasked.
func (m Measure) InEveryTrace() bool { return m.HeldOut() && m.Key.Score == score.Loss }

// Final returns the measure that m is read from along a run: test_r2 for test_r2@5.
func (m Measure) Final() Measure {
	if m.Passes != nil {
		m.Name, m.Passes = m.Name[:strings.LastIndex(m.Name, "@")], nil
	}
	return m
}

// KeyAmong returns the key of the score m on a task with those targets. It is
// not ok if m is of a target that the task lacks.
func (m Measure) KeyAmong(targets []string) (key score.Key, ok bool) {
	key = m.Key
	if m.Output == "" {
		return key, true
	}
	number, err := strconv.Atoi(m.Output)
	if err != nil || number < 1 || number > max(len(targets), 1) {
		number = slices.Index(targets, m.Output) + 1
	}
	if len(targets) > 1 { // else all targets together are that one
		key.Target = int32(number)
	}
	return key, number > 0
}

// Traced returns the scores that runs must trace for m to be read.
func (m Measure) Traced() []Measure {
	if m.Kind == Score && m.Passes != nil && !m.InEveryTrace() {
		return []Measure{m.Final()}
	}
	return m.Target.traced()
}

func (t *Target) traced() []Measure {
	if t == nil || t.Score == nil {
		return nil
	}
	return []Measure{*t.Score}
}

// Traced returns the scores that runs must trace for the table to be made.
func (s *Table) Traced() []Measure {
	scores := s.Goal().traced()
	for _, c := range s.Columns {
		if m, err := ParseMeasure(c.Name); err == nil {
			scores = slices.Concat(scores, m.Traced(), c.Goal().traced())
		}
	}
	return scores
}

// Traced returns the scores that runs must trace for the figure to be made.
func (s *Plot) Traced() []Measure {
	y, err := ParseMeasure(s.Y)
	switch {
	case err != nil:
		return s.Goal().traced()
	case s.Kind == Convergence && y.Kind == Score && !y.InEveryTrace():
		return []Measure{y}
	}
	return append(y.Traced(), s.Goal().traced()...)
}

// A Need is a measure without which a table or a figure cannot be made.
type Need struct {
	Measure
	// OnlyOutput tells that the measure may be absent, if its target or term exists.
	OnlyOutput bool
}

func needsOf(name string, scores []Measure) (needs []Need) {
	for _, m := range scores {
		needs = append(needs, Need{Measure: m})
	}
	if m, err := ParseMeasure(name); err == nil && m.Output != "" {
		needs = append(needs, Need{m, true})
	}
	return needs
}

// Needs returns the scores of the table's targets, and the columns that name an output or a term.
func (s *Table) Needs() []Need {
	needs := needsOf("", s.Goal().traced())
	for _, c := range s.Columns {
		needs = append(needs, needsOf(c.Name, c.Goal().traced())...)
	}
	return needs
}

// Needs is like [Table.Needs], with the score that the figure follows along the runs.
func (s *Plot) Needs() []Need { return needsOf(s.Y, s.Traced()) }
