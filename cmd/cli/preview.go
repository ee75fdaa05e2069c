package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/gradus/gradus/experiments"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/results/render"
	"github.com/gradus/gradus/runner"
)

// previewedCells keeps the list of a large grid readable.
const previewedCells = 200

// preview lists what a launch would run, and writes nothing.
func (a *app) preview(ctx context.Context, plan *runner.Plan, shard runner.Shard) error {
	stored := 0
	if info, err := os.Stat(a.dbPath); err == nil && info.Size() > 0 {
		err = a.reading(func(db *results.DB) error {
			return plan.Stored(ctx, db, shard, func(int64) { stored++ })
		})
		if err != nil {
			return err
		}
	}
	e := plan.Experiment
	total := counted(plan.Total(), "run")
	if results := plan.Runs[results.Result]; results != plan.Total() {
		total += fmt.Sprintf(" (%d for the results, and the rest for tuning and optima)", results)
	}
	return a.write("", func(w io.Writer) error {
		err := listCells(e).Write(w, render.Text)
		_, printErr := fmt.Fprintf(w, "\n%s: %s on seeds %s; %d to compute, %d stored. Nothing was run.\n",
			e.Name, total, e.Seeds, plan.Total()-stored, stored)
		return errors.Join(err, printErr)
	})
}

func listCells(e *experiments.Experiment) *render.Table {
	t := new(render.Table)
	for _, name := range append(append([]string{"dataset", "network", "solver"}, e.Axes...), "runs", "trials") {
		t.Headings = append(t.Headings, render.Heading{Title: render.Title{Text: name}})
	}
	for cell := range e.Cells() {
		if cell.Config.Equation != nil {
			t.Headings[0].Text = "equation"
		}
		if len(t.Rows) == previewedCells {
			t.Notes = []render.Note{{Text: "And " + counted(e.Len()-previewedCells, "more cell") + "."}}
			break
		}
		row := []render.Cell{{Text: cell.Config.Source().Label()}, {Text: cell.Config.Network.String()}, {Text: cell.Label}}
		values := map[string]string{}
		for _, axis := range cell.Axes {
			values[axis.Path] = axis.Value
		}
		for _, path := range e.Axes {
			row = append(row, render.Cell{Text: values[path]})
		}
		for _, seeds := range []int{e.Seeds.Len(), len(cell.Candidates) * e.Tuning.Seeds.Len()} {
			row = append(row, render.Cell{Text: strconv.Itoa(seeds * cell.Config.Source().LastSplit().Count()), Number: true})
		}
		t.Rows = append(t.Rows, render.Row{Cells: row})
	}
	return t
}
