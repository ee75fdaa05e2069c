package runner

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gradus/gradus/experiments"
	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/model/score"
	"github.com/gradus/gradus/results/view"
)

// lacks returns why the task does not have a measure, or nil if it does.
func (r *runnable) lacks(need experiments.Need) error {
	_, hasOutput := need.KeyAmong(r.task.Targets())
	switch {
	case need.Base == view.Share:
		return r.lacksTerm(need.Output)
	case hasOutput && need.OnlyOutput, keysOf([]view.Measure{need.Measure}, r.task) != nil:
		return nil
	case r.config.Equation != nil && len(r.task.Targets()) == 0 && need.Key.Part == score.Test:
		return errors.New("it needs the true solution; give the equation its exact")
	case !hasOutput:
		return fmt.Errorf("there is no target %q, only %s", need.Output, strings.Join(r.task.Targets(), ", "))
	}
	return fmt.Errorf("%s has no %s", r.config.Source().Label(), need.Words())
}

func (r *runnable) lacksTerm(name string) error {
	equation, ok := r.task.(interface{ Terms() []string })
	switch {
	case !ok:
		return errors.New("only an equation's objective has terms")
	case !slices.Contains(equation.Terms(), name):
		return fmt.Errorf("there is no term %q, only %s", name, strings.Join(equation.Terms(), ", "))
	}
	return nil
}

// meetNeeds strikes from the unmet needs those that r meets. Each of the others keeps a reason.
func (p *Plan) meetNeeds(r *runnable) {
	p.unmet = slices.DeleteFunc(p.unmet, func(u *unmetNeed) bool {
		u.reason = r.lacks(u.Need)
		return u.reason == nil
	})
}

// An unmetNeed is a measure for a table or a figure that no task so far has had.
type unmetNeed struct {
	experiments.Need
	reason error
}

func (u *unmetNeed) err() error { return badinput.Errorf("%s: %s: %w", u.Place, u.Name, u.reason) }
