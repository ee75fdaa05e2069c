package datafile

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/gradus/gradus/internal/machine"
)

// markers are the cells that mean a missing value.
type markers struct {
	words   map[string]bool
	numbers []float64
}

var usualMarkers = []string{
	"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "NULL", "null", "<NA>",
	"#N/A", "#N/D", "#NV", "#Н/Д", // as Excel writes it in several languages
}

func newMarkers(texts ...string) markers {
	m := markers{words: map[string]bool{}}
	for _, text := range texts {
		m.words[strings.TrimSpace(text)] = true
		if value, ok := plainNumber([]byte(text), '.'); ok { // so that -200 also means -200,0
			m.numbers = append(m.numbers, value)
		}
	}
	return m
}

func (o Options) markers() markers {
	return newMarkers(slices.Concat(usualMarkers, o.MissingValues)...)
}

// builder fills a table from rows of text cells.
type builder struct {
	Table
	number  func(cell []byte) (float64, bool)
	markers markers
	known   []map[string]int // for each column, the index of each word
	bytes   float64          // of memory, so far
}

// newBuilder prepares for at most the given rows. Names may be fewer than width.
func newBuilder(names [][]byte, width, rows int) (*builder, error) {
	b := &builder{known: make([]map[string]int, width), bytes: 8 * float64(rows) * float64(width)}
	if err := Fits(b.bytes); err != nil {
		return nil, err
	}
	b.Named, b.Columns, b.Cells = names != nil, make([]Column, width), machine.Numbers[float64](rows * width)[:0]
	for j, cell := range names[:min(len(names), width)] {
		name, err := cleanText(cell)
		if err != nil {
			return nil, fmt.Errorf("the name of column %d: %w", j+1, err)
		}
		b.Columns[j] = Column{Name: name, Named: name != ""}
	}
	return b, nil
}

// cleanText returns a cell's text in the one spelling that Unicode prefers.
func cleanText(cell []byte) (string, error) {
	switch {
	case bytes.IndexByte(cell, 0) >= 0:
		return "", fmt.Errorf("%q is not text: the file is binary or corrupt, or needs `encoding: utf-16le`", clip(cell))
	case !utf8.Valid(cell):
		return "", fmt.Errorf("%q is not UTF-8; save the file as CSV UTF-8, or name its encoding: "+
			"Excel writes `encoding: windows-1252` in Western Europe and the Americas, windows-1250 in Central Europe, windows-1251 for Cyrillic", clip(cell))
	}
	return norm.NFC.String(string(cell)), nil
}

// add appends a row. Cells that it lacks at its end are missing.
func (b *builder) add(line int, cells [][]byte) error {
	b.addRow(line)
	for j := range b.Columns {
		var text []byte
		if j < len(cells) {
			text = cells[j]
		}
		cell, err := b.cell(j, text)
		if err != nil {
			return fmt.Errorf("%s: %w", b.Place(b.Rows-1, j), err)
		}
		b.Cells = append(b.Cells, cell)
	}
	return nil
}

func (b *builder) cell(j int, text []byte) (float64, error) {
	column := &b.Columns[j]
	if index, ok := b.known[j][string(text)]; ok {
		column.Texts++
		return wordCell(index), nil
	}
	value, isNumber := b.number(text)
	if isNumber && slices.Contains(b.markers.numbers, value) || b.markers.words[string(text)] {
		column.Missing++
		return missingCell, nil
	}
	if isNumber {
		return value, nil
	}
	word, err := cleanText(text)
	if err != nil {
		return 0, err
	}
	if b.known[j] == nil {
		b.known[j] = map[string]int{}
	}
	index, ok := b.known[j][word]
	if !ok {
		const overhead = 100 // of the map and the slice
		index, b.known[j][word] = len(column.Words), len(column.Words)
		column.Words = append(column.Words, word)
		b.bytes += float64(len(word) + overhead)
	}
	column.Texts++
	return wordCell(index), Fits(b.bytes)
}

// finish returns the table, without the nameless empty columns at its sides.
func (b *builder) finish() (*Table, error) {
	if b.Rows == 0 {
		return nil, errNoRows
	}
	t := b.Table
	void := func(j int) bool { return !t.Columns[j].Named && t.Columns[j].Missing == t.Rows }
	from, to := 0, len(t.Columns)
	for to > from+1 && void(to-1) {
		to--
	}
	for from+1 < to && void(from) {
		from++
	}
	if width := to - from; width < len(t.Columns) {
		for i := range t.Rows {
			copy(t.Cells[i*width:], t.Row(i)[from:to])
		}
		t.Columns, t.Cells = t.Columns[from:to], t.Cells[:t.Rows*width]
	}
	t.numberColumns()
	return &t, t.checkTotals()
}

// numberColumns names the nameless columns by their numbers.
func (t *Table) numberColumns() {
	for j := range t.Columns {
		if !t.Columns[j].Named {
			t.Columns[j].Name = strconv.Itoa(j + 1)
		}
	}
}
