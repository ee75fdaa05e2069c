package plot

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gradus/gradus/internal/lists"
	"github.com/gradus/gradus/model/score"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/results/prediction"
	"github.com/gradus/gradus/results/summary"
	"github.com/gradus/gradus/results/view"
)

// Declared returns the figures of a launch, each with a name. If its file
// declared none, they are those that suit the runs.
func Declared(study *summary.Study) ([]view.Plot, error) {
	if len(study.Outline.Plots) == 0 {
		return suitable(study), nil
	}
	return view.Stored[view.Plot](study.Outline.Plots)
}

// suitable returns convergence curves, the spread of the results if the seeds or
// splits give one, a profile if there are several problems, the sensitivity
// to each tuned parameter, and the trained networks. Where passes mislead, each figure against them has a
// twin against seconds.
func suitable(study *summary.Study) []view.Plot {
	runs, _ := study.Select(results.Result, nil) // only a condition can fail
	problems := len(study.GroupBy(runs, study.ProblemKeys()))
	_, configurations := study.Split(runs, nil)
	rivalry := len(configurations) > problems
	var specs []view.Plot
	againstCost := func(name string, kind view.PlotKind) {
		specs = append(specs, view.Plot{Name: name, Kind: kind})
		if rivalry && study.PassesMislead(runs) {
			specs = append(specs, view.Plot{Name: name + "-seconds", Kind: kind, X: "seconds"})
		}
	}
	if problems <= maxPanels {
		againstCost("convergence", view.Convergence)
		if len(runs) > len(configurations) {
			specs = append(specs, distributions(study, runs)...)
		}
	}
	// A profile counts successes at minimising, which early stopping forgoes.
	if problems > maxPanels || problems > 2 && rivalry && !study.Any(runs, summary.StoppedEarly) {
		againstCost("profile", view.PerformanceProfile)
	}
	return slices.Concat(specs, sensitivities(study, runs), networks(study, runs))
}

// networks returns the figures of each data set's median run: its fit, its
// confusion matrix or its solution and, if rows were held out, its learning curves.
func networks(study *summary.Study, runs []int) (specs []view.Plot) {
	const mostDatasets = 12
	datasets := study.GroupBy(runs, []string{"dataset"})
	if len(study.GroupBy(runs, append(prediction.TaskAxes(study.CellsOf(runs)), "dataset"))) > mostDatasets {
		return nil
	}
	var heldOut []string
	for d, dataset := range datasets {
		run := &study.Runs[dataset.Runs[0]]
		if run.Cell.Data == nil || !study.Any(dataset.Runs, func(run *results.Run) bool { return !run.Lost() }) {
			continue
		}
		if run.Scores.Has(score.Loss.On(score.Validation)) || run.Scores.Has(score.Loss.On(score.Test)) {
			heldOut = append(heldOut, dataset.Values[0])
		}
		spec := view.Plot{Kind: view.Fit}
		if run.Cell.OfEquation() {
			spec.Kind = view.Solution
		} else if run.Scores.Has(score.Accuracy.On(score.Train)) {
			spec.Kind = view.Confusion
		} else if !run.Scores.Has(score.RMSE.On(score.Train)) {
			continue
		}
		spec.Name = string(spec.Kind)
		if len(datasets) > 1 {
			spec.Name += "-" + cmp.Or(view.AsName(dataset.Values[0]), strconv.Itoa(d+1))
			spec.Where = view.Where{"dataset": view.OneOf(dataset.Values)}
		}
		if slices.ContainsFunc(specs, func(other view.Plot) bool { return strings.EqualFold(other.Name, spec.Name) }) {
			spec.Name += "-" + strconv.Itoa(d+1)
		}
		specs = append(specs, spec)
	}
	if heldOut != nil {
		specs = append(specs, view.Plot{Name: "learning", Kind: view.Learning, Where: view.Where{"dataset": view.OneOf(heldOut)}})
	}
	return specs
}

// distributions returns a figure for each kind of test score, on the data sets
// whose own score it is.
func distributions(study *summary.Study, runs []int) []view.Plot {
	return eachOnItsDatasets(study, runs, view.Plot{Name: "distribution", Kind: view.Distribution},
		func(run *results.Run) string { return summary.MainScore(run, score.Test) })
}

// sensitivities returns figures of each tuned parameter against what chose it.
func sensitivities(study *summary.Study, runs []int) (specs []view.Plot) {
	var paths []string
	for _, cell := range study.CellsOf(runs) {
		paths = append(paths, pathsOf(cell.Tuned)...)
	}
	for _, path := range lists.Distinct(paths, strings.Clone) {
		spec := view.Plot{Name: "sensitivity-" + strings.TrimPrefix(path, "solver."), Kind: view.Sensitivity, X: path}
		specs = append(specs, eachOnItsDatasets(study, runs, spec, func(run *results.Run) string {
			if run.Scores.Has(score.Loss.On(score.Validation)) && study.Outline.TuningBy != "objective" {
				return "validation_loss"
			}
			return ""
		})...)
	}
	return specs
}

// eachOnItsDatasets returns a copy of spec for each y that some data set calls
// for. All but the first have it in their names.
func eachOnItsDatasets(study *summary.Study, runs []int, spec view.Plot, y func(*results.Run) string) (specs []view.Plot) {
	datasets := study.GroupBy(runs, []string{"dataset"})
	yOf := func(d int) string { return y(&study.Runs[datasets[d].Runs[0]]) }
	parts := lists.Partition(len(datasets), yOf)
	for i, part := range parts {
		own := spec
		own.Y = yOf(part[0])
		if i > 0 {
			own.Name += "-" + cmp.Or(own.Y, "objective")
		}
		if len(parts) > 1 {
			own.Panels = []string{study.TaskKey()}
			own.Where = view.Where{"dataset": view.OneOf(lists.Distinct(part, func(d int) string { return datasets[d].Values[0] }))}
		}
		specs = append(specs, own)
	}
	return specs
}
