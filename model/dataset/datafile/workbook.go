package datafile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gradus/gradus/internal/suggest"
)

// sheet is a worksheet. Its rows hold numbers in full, with a decimal point,
// and dates as text.
type sheet struct {
	name   string
	hidden bool
	rows   func() ([]record, error)
}

// cellBytes is about what a cell of a record takes.
const cellBytes = 64

// readSheet reads the sheet that the options name, or the only one with data.
func readSheet(sheets []sheet, o Options) (*Table, error) {
	if o.Sheet != "" {
		chosen, err := findSheet(sheets, o.Sheet)
		if err != nil {
			return nil, err
		}
		chosen.hidden = false
		sheets = []sheet{chosen}
	}
	var names []string
	var data []record
	widest := 0 // a sheet of one column is taken for notes, if another has more
	for _, s := range sheets {
		if s.hidden {
			continue
		}
		rows, err := s.rows()
		if err != nil {
			return nil, fmt.Errorf("sheet %q: %w", s.name, err)
		}
		width := min(2, widthOf(rows))
		if width > widest {
			names, widest = nil, width
		}
		if width > 0 && width == widest {
			names, data = append(names, s.name), rows
		}
	}
	switch {
	case len(names) == 0:
		return nil, errNoRows
	case len(names) > 1:
		return nil, fmt.Errorf("the sheets %q all hold data; choose one with `sheet`", names)
	}
	table, err := tabulate(data, o)
	if err != nil {
		return nil, fmt.Errorf("sheet %q: %w", names[0], err)
	}
	table.Dialect = fmt.Sprintf("sheet: %s, header: %t", names[0], table.Named)
	return table, nil
}

func findSheet(sheets []sheet, wanted string) (sheet, error) {
	var names []string
	for _, s := range sheets {
		if Fold(s.name) == Fold(wanted) {
			return s, nil
		}
		names = append(names, s.name)
	}
	if number, err := strconv.Atoi(wanted); err == nil && 1 <= number && number <= len(sheets) {
		return sheets[number-1], nil
	}
	return sheet{}, fmt.Errorf("there is no sheet %q among its %d%s", wanted, len(sheets), suggest.Hint(wanted, names))
}

// Fold returns the form in which names are compared: without regard to letter
// case, spacing or the way that Unicode spells them.
func Fold(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(name)), " "))
}

func widthOf(rows []record) (width int) {
	for _, row := range rows {
		width = max(width, len(row.cells))
	}
	return width
}

func tabulate(rows []record, o Options) (*Table, error) {
	if o.Skip != nil {
		rows = slices.DeleteFunc(rows, func(row record) bool { return row.line <= *o.Skip })
	}
	s := shape{width: widthOf(rows)}
	if err := Fits(8 * float64(len(rows)) * float64(s.width)); err != nil {
		return nil, err
	}
	found, err := findLayout(rows[:min(len(rows), sampleRows)], s, o)
	if err != nil {
		return nil, err
	}
	b, err := newBuilder(found.names, s.width, len(rows))
	if err != nil {
		return nil, err
	}
	// The option decimal is for numbers that were typed as text.
	typed, given := o.notation()
	typed.grouped = given
	b.markers = o.markers()
	b.number = func(cell []byte) (float64, bool) {
		if value, ok := plainNumber(cell, '.'); ok {
			return value, true
		}
		return typed.parse(cell)
	}
	for _, row := range rows {
		if row.line >= found.first {
			if err := b.add(row.line, row.cells); err != nil {
				return nil, err
			}
		}
	}
	return b.finish()
}

// survive turns a panic into an error. The libraries that open workbooks trust
// some of the sizes and offsets in them.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(fmt.Errorf("%v", cause))
	}
}
