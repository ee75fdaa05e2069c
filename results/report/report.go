// Package report gathers the tables and figures of a launch into a folder, with
// a web page and a LaTeX document that show them and say how they were made.
package report

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/results/plot"
	"github.com/gradus/gradus/results/summary"
	"github.com/gradus/gradus/results/table"
)

// A Report is all that is made of one launch.
type Report struct {
	Tables  []*table.Table
	Figures []*plot.Figure
	// Warnings say what the launch or the report lacks.
	Warnings []string

	launch *results.Contents
}

// Build makes the tables and figures of a launch. One that the launch cannot
// give, as when --set has removed its runs, is left out with a warning.
func Build(ctx context.Context, db *results.DB, study *summary.Study, tables []table.Spec, plots []plot.Spec) (*Report, error) {
	r := &Report{launch: study.Contents}
	if shortfall := study.Shortfall(); shortfall != "" {
		r.Warnings = append(r.Warnings, shortfall)
	}
	var errTables, errFigures error
	r.Tables, errTables = buildEach(ctx, r, tables, func(s table.Spec) (*table.Table, error) { return table.Build(ctx, db, study, s) })
	r.Figures, errFigures = buildEach(ctx, r, plots, func(s plot.Spec) (*plot.Figure, error) { return plot.Build(study, s) })
	return r, errors.Join(errTables, errFigures)
}

func buildEach[Spec, View any](ctx context.Context, r *Report, specs []Spec, build func(Spec) (View, error)) (views []View, err error) {
	for _, spec := range specs {
		switch view, err := build(spec); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case badinput.Is(err):
			r.Warnings = append(r.Warnings, "Left out "+err.Error()+".")
		case err != nil:
			return nil, err
		default:
			views = append(views, view)
		}
	}
	return views, nil
}

// A file is one of a report's, by its slashed path within the folder.
type file struct {
	path    string
	content []byte
}

// A document is what the templates see.
type document struct {
	Title    string
	Warnings []string
	Tables   []tableView
	Figures  []figureView
	Origin   origin
}

type tableView struct {
	*table.Table
	Path string // without the extension
}

type figureView struct {
	*plot.Figure
	Path string
	SVG  []byte
}

// files renders the report. The two documents come last, so that all they
// refer to is written before them.
func (r *Report) files() ([]file, error) {
	var files []file
	var faults []error
	add := func(path string, fill func(io.Writer) error) []byte {
		var content bytes.Buffer
		faults = append(faults, fill(&content))
		files = append(files, file{path, content.Bytes()})
		return content.Bytes()
	}
	// stem avoids spaces, which LaTeX does not keep in a file's name.
	stem := func(folder, name, extension string) string {
		path := folder + "/" + strings.ReplaceAll(name, " ", "-")
		for slices.ContainsFunc(files, func(f file) bool { return strings.EqualFold(f.path, path+extension) }) {
			path += "-"
		}
		return path
	}
	doc := document{Title: r.launch.Experiment, Warnings: r.Warnings, Origin: originOf(r.launch)}
	for _, t := range r.Tables {
		path := stem("tables", t.Name, ".md")
		add(path+".md", func(w io.Writer) error { return t.Write(w, table.Markdown) })
		add(path+".tex", func(w io.Writer) error { return t.Write(w, table.LaTeX) })
		doc.Tables = append(doc.Tables, tableView{t, path})
	}
	for _, f := range r.Figures {
		view := figureView{Figure: f, Path: stem("figures", f.Name, ".svg")}
		for _, format := range plot.Formats() {
			content := add(view.Path+"."+format, func(w io.Writer) error { return f.Write(w, plot.Format(format)) })
			if plot.Format(format) == plot.SVG {
				view.SVG = content
			}
		}
		add(view.Path+".tex", func(w io.Writer) error { return latexTemplate().ExecuteTemplate(w, "figure", view) })
		doc.Figures = append(doc.Figures, view)
	}
	add("report.tex", func(w io.Writer) error { return latexTemplate().Execute(w, doc) })
	add("index.html", func(w io.Writer) error { return pageTemplate().Execute(w, doc) })
	return files, errors.Join(faults...)
}
