package table

import (
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/results"
)

// FromQuery returns the result of a query as a table. Its cells have that many
// significant digits, or for 0 all that there are.
func FromQuery(ctx context.Context, db *results.DB, query string, digits int) (*Table, error) {
	t := new(Table)
	err := db.Query(ctx, query, func(columns []string) error {
		for _, name := range columns {
			t.addHeading(Heading{Title: Title{Text: name}}, name)
		}
		return nil
	}, func(values []results.Value) error {
		t.Records = append(t.Records, slices.Clone(values))
		t.Rows = append(t.Rows, Row{Cells: make([]Cell, len(values))})
		return nil
	})
	if err != nil {
		return nil, err
	}
	reals := make([]float64, len(t.Records))
	for column := range t.Fields {
		for i, record := range t.Records {
			reals[i] = record[column].Real
		}
		n := notationFor(reals, digits)
		for i, record := range t.Records {
			t.Rows[i].Cells[column] = n.valueCell(record[column])
		}
	}
	return t, nil
}

func (n notation) valueCell(v results.Value) Cell {
	switch {
	case v.Kind == results.Integer:
		return Cell{Text: strconv.FormatInt(v.Integer, 10), Number: true}
	case v.Kind == results.Real && n.digits == 0:
		return Cell{Text: settings.FormatNumber(v.Real), Number: true}
	case v.Kind == results.Real:
		return n.cell(v.Real)
	}
	return Cell{Text: v.Text}
}

// WriteQuery renders the result of a query. CSV and JSON are written row by row,
// and so take no more memory for a longer result.
func WriteQuery(ctx context.Context, w io.Writer, db *results.DB, query string, format Format) error {
	if !format.HoldsRecords() {
		t, err := FromQuery(ctx, db, query, 0)
		if err != nil {
			return err
		}
		return t.Write(w, format)
	}
	out := newRecordWriter(w, format)
	if err := db.Query(ctx, query, out.begin, out.write); err != nil {
		return err
	}
	return out.end()
}
