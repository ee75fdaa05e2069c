package runner

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gradus/gradus/experiments"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/results/summary"
)

// A contest gathers the trials of a tuned task.
type contest struct {
	mu      sync.Mutex
	trials  [][]results.Finished // by candidate
	awaited int
}

// add enters a trial, and reports whether it was the last.
func (c *contest) add(candidate int, trial results.Finished) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.trials[candidate] = append(c.trials[candidate], trial)
	c.awaited--
	return c.awaited == 0
}

// measure returns one figure of each trial, sorted within each candidate.
func (c *contest) measure(figure func(results.Finished) float64) [][]float64 {
	figures := make([][]float64, len(c.trials))
	for i, trials := range c.trials {
		for _, trial := range trials {
			figures[i] = append(figures[i], figure(trial))
		}
		slices.Sort(figures[i])
	}
	return figures
}

// scores returns what the choice minimises. Runs that stop at a target all end
// just below it, by chance, so they are compared by their passes instead.
func (c *contest) scores(by string, target *float64) [][]float64 {
	if by == experiments.ByValidation {
		return c.measure(func(trial results.Finished) float64 { return trial.ValidationLoss })
	}
	costs := c.measure(func(trial results.Finished) float64 {
		if target != nil && trial.Objective <= *target {
			return trial.Passes
		}
		return math.Inf(1)
	})
	if slices.ContainsFunc(costs, func(sorted []float64) bool { return !math.IsInf(summary.Median(sorted), 1) }) {
		return costs
	}
	return c.measure(func(trial results.Finished) float64 { return trial.Objective })
}

// tune schedules every candidate on the tuning seeds. Whoever finishes the last
// trial schedules the winner on the results' seeds.
func (s *scheduler) tune(share share) error {
	seeds := s.Experiment.Tuning.Seeds
	trials := len(share.recipes) * seeds.Len()
	c := &contest{trials: make([][]results.Finished, len(share.recipes)), awaited: trials}
	for i, r := range share.recipes {
		report := func(trial results.Finished) error {
			if !c.add(i, trial) {
				return nil
			}
			winner, warning := choose(share.Candidates, c.scores(s.Experiment.Tuning.By, share.Config.Stop.Target))
			cell := s.candidateCell(share, results.Result, winner)
			cell.Trials, cell.Warning = trials, warning
			if warning != "" {
				s.warn(cell)
			}
			return s.offerAll(cell, share.recipes[winner], s.Experiment.Seeds, nil)
		}
		if err := s.offerAll(s.candidateCell(share, results.Tuning, i), r, seeds, report); err != nil {
			return err
		}
	}
	return nil
}

func (s *scheduler) candidateCell(share share, role results.Role, candidate int) *results.Cell {
	cell := s.newCell(share.task, role, share.recipes[candidate])
	cell.Candidate, cell.Tuned = candidate+1, share.Candidates[candidate].Values
	return cell
}

func (s *scheduler) offerAll(cell *results.Cell, r *recipe, seeds experiments.Seeds, report reporter) error {
	for chunk := range chunks(seeds.All(), func(int) bool { return true }) {
		if err := s.offer(cell, r, chunk, report); err != nil {
			return err
		}
	}
	return nil
}

// choose returns the first candidate with the least median of its sorted scores, and what a
// reader should know about that choice.
func choose(candidates []experiments.Candidate, scores [][]float64) (winner int, warning string) {
	least, anyFinite := math.Inf(1), false
	for i, trials := range scores {
		anyFinite = anyFinite || !math.IsInf(trials[0], 1)
		if median := summary.Median(trials); median < least {
			winner, least = i, median
		}
	}
	switch {
	case !anyFinite:
		return 0, "every trial diverged or failed, so the first values were taken"
	case math.IsInf(least, 1):
		return 0, "no values had a finite median over their trials, so the first were taken"
	}
	var edges []string
	for axis, chosen := range candidates[winner].Values {
		if edge := edgeOf(candidates, winner, axis); edge != "" {
			edges = append(edges, fmt.Sprintf("%s = %s is the %s value tried", strings.TrimPrefix(chosen.Path, "solver."), chosen.Value, edge))
		}
	}
	if len(edges) > 0 {
		warning = strings.Join(edges, " and ") + "; a better one may lie beyond the edge of the range"
	}
	return winner, warning
}

// edgeOf returns "smallest" or "largest" if the winner is that on a numeric axis.
func edgeOf(candidates []experiments.Candidate, winner, axis int) string {
	values := make([]float64, len(candidates))
	for i, candidate := range candidates {
		var err error
		if values[i], err = strconv.ParseFloat(candidate.Values[axis].Value, 64); err != nil {
			return ""
		}
	}
	switch low, high := slices.Min(values), slices.Max(values); {
	case low == high:
		return ""
	case values[winner] == low && low != 0: // nothing lies beyond no momentum or no penalty
		return "smallest"
	case values[winner] == high:
		return "largest"
	}
	return ""
}
