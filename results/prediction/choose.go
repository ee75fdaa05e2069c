package prediction

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/internal/suggest"
	"github.com/gradus/gradus/model/score"
	"github.com/gradus/gradus/results"
)

// The rules by which a run is chosen.
const (
	Median = "median"
	Best   = "best"
)

// A Choice is a run, with the reason for which it was chosen.
type Choice struct {
	Run   *results.Run
	Rule  string
	By    score.Key
	Among int // trained runs
}

// Reason completes a sentence about the run, as in "has the median validation
// RMSE of 20 runs".
func (c Choice) Reason() string {
	if c.Among == 1 {
		return "is the only trained run"
	}
	if c.By.Part == score.Train {
		return fmt.Sprintf("has the %s training %s of %d runs without validation rows", c.Rule, c.By.Score.Title, c.Among)
	}
	return fmt.Sprintf("has the %s validation %s of %d runs", c.Rule, c.By.Score.Title, c.Among)
}

// Choose picks the median or the best of some runs on one task, leaving out
// those without a network. It goes by the validation score or, without
// validation rows, by the training score. A run that was chosen by its test
// score would have a test score that promises too much.
func Choose(runs []*results.Run, rule string) (Choice, error) {
	if rule != Median && rule != Best {
		return Choice{}, badinput.Errorf("a run is chosen as median or best, and not as %q%s", rule, suggest.Hint(rule, []string{Median, Best}))
	}
	if err := checkOneTask(runs); err != nil {
		return Choice{}, err
	}
	runs = slices.DeleteFunc(slices.Clone(runs), (*results.Run).Lost)
	if len(runs) == 0 {
		return Choice{}, badinput.Errorf("no run has a trained network")
	}
	by, ok := sharedScore(runs)
	if !ok {
		return Choice{}, badinput.Errorf("the runs have no score in common; narrow them with where")
	}
	loss := score.Loss.On(by.Part) // accuracies often tie
	slices.SortStableFunc(runs, func(a, b *results.Run) int { return cmp.Or(compare(a, b, by), compare(a, b, loss)) })
	chosen := runs[0]
	if rule == Median {
		chosen = runs[(len(runs)-1)/2]
	}
	return Choice{chosen, rule, by, len(runs)}, nil
}

// sharedScore returns the first score by which all the runs can be ranked. The
// loss comes last, since solvers may minimise different ones.
func sharedScore(runs []*results.Run) (score.Key, bool) {
	for _, part := range []score.Part{score.Validation, score.Train} {
		for _, s := range []*score.Score{score.RMSE, score.Accuracy, score.Loss} {
			if !slices.ContainsFunc(runs, func(run *results.Run) bool { return !run.Scores.Has(s.On(part)) }) {
				return s.On(part), true
			}
		}
	}
	return score.Key{}, false
}

// compare puts the better run first.
func compare(a, b *results.Run, key score.Key) int {
	if key.Score.HigherIsBetter {
		a, b = b, a
	}
	return cmp.Compare(a.Scores.Value(key), b.Scores.Value(key))
}
