package plot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/internal/lists"
	"github.com/gradus/gradus/model/score"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/results/prediction"
	"github.com/gradus/gradus/results/render"
)

// A subject is a run that a figure shows by itself.
type subject struct {
	*results.Run
	index int             // among the study's runs
	title string          // tells it from the figure's other subjects
	keys  []results.Value // what its records start with
}

// subjects chooses a run for each data set and each value of the figure's panels,
// among those that have the score key. The notes say which.
func (b *builder) subjects(key score.Key, lack string) (subjects []subject, err error) {
	b.runs = slices.DeleteFunc(b.runs, func(i int) bool { return !b.Runs[i].Scores.Has(key) })
	if len(b.runs) == 0 {
		return nil, badinput.Errorf("%s", lack)
	}
	var keys []string
	if b.severalDatasets() {
		keys = []string{b.TaskKey()}
	}
	for _, path := range prediction.TaskAxes(b.CellsOf(b.runs)) {
		if len(b.GroupBy(b.runs, append(keys, path))) > len(b.GroupBy(b.runs, keys)) || path == "dataset.target" {
			keys = append(keys, path)
		}
	}
	keys = lists.Distinct(append(keys, b.spec.Panels...), strings.Clone)
	groups := b.GroupBy(b.runs, keys)
	if len(groups) > maxPanels {
		return nil, errTooManyPanels(keys, len(groups))
	}
	b.fields(keys...)
	for _, group := range groups {
		s := subject{title: describe(keys, group.Values)}
		if len(groups) == 1 { // the caption names it
			b.topic, s.title = s.title, ""
		}
		for k, value := range group.Values {
			s.keys = append(s.keys, render.TypedValue(keys[k], value))
		}
		if !b.Any(group.Runs, func(run *results.Run) bool { return !run.Lost() }) {
			b.Notes.Warn(titled(s.title, ": ", "No run has a trained network."))
			continue
		}
		if err := b.choose(&s, group.Runs); err != nil {
			return nil, err
		}
		subjects = append(subjects, s)
	}
	if subjects == nil {
		return nil, badinput.Errorf("every run diverged or failed")
	}
	return subjects, nil
}

func (b *builder) severalDatasets() bool {
	return slices.ContainsFunc(b.Cells, func(c *results.Cell) bool { return c.Dataset != b.Cells[0].Dataset })
}

// choose gives s its run, as gradus predict would choose it.
func (b *builder) choose(s *subject, among []int) error {
	runs := lists.Map(among, func(i int) *results.Run { return &b.Runs[i] })
	choice, err := prediction.Choose(runs, cmp.Or(b.spec.Run, prediction.Median))
	if err != nil {
		return err
	}
	s.Run, s.index = choice.Run, among[slices.Index(runs, choice.Run)]
	b.Chosen = append(b.Chosen, s.ID)

	keys := []string{"repeat", "fold", "seed"}
	for _, axis := range slices.Backward(s.Cell.Axes) {
		keys = slices.Insert(keys, 0, axis.Path)
	}
	place := describe(keys, b.GroupBy([]int{s.index}, keys)[0].Values)
	b.Notes.Say(fmt.Sprintf("Shown is the run of %s on %s (%s), which %s.", s.Cell.Solver, s.Cell.Dataset, place, choice.Reason()))
	return nil
}

// fits reads a subject's rows again, with its network's predictions for them.
func (b *builder) fits(s subject) (*prediction.Network, []prediction.Fit, error) {
	network, err := prediction.Load(b.db, s.Run)
	if err != nil {
		return nil, nil, err
	}
	fits, err := network.Fits(b.ctx, b.Dir)
	b.abreast = max(b.abreast, len(fits))
	return network, fits, b.unreadable(err)
}

// unreadable makes bad input of an error in reading a run's files, if there is one.
func (b *builder) unreadable(err error) error {
	if err != nil && b.ctx.Err() == nil {
		return badinput.Errorf("%s", strings.ReplaceAll(err.Error(), "\n", ". "))
	}
	return err
}

// addPanel adds a panel of a subject, if the figure has room for it.
func (b *builder) addPanel(p *panel) error {
	b.panels = append(b.panels, p)
	if len(b.panels) > maxPanels {
		return badinput.Errorf("there are more than the %d panels that a figure holds; choose some with where", maxPanels)
	}
	return nil
}

// titled puts a title, if there is one, before a text.
func titled(title, separator, text string) string {
	if title == "" || text == "" {
		return title + text
	}
	return title + separator + text
}
