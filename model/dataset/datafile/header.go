package datafile

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// sampleRows is the number of rows from which a file's layout is worked out.
const sampleRows = 1000

// record is a row that is not blank, and the line on which it starts.
type record struct {
	line  int
	cells [][]byte
}

// shape is the width of a table: its rows have at least need cells, and
// nothing after width cells. These differ where lines end in delimiters.
type shape struct{ need, width int }

func (s shape) fits(cells [][]byte) bool {
	return len(cells) >= s.need && len(filled(cells)) <= s.width
}

// layout is where a table starts.
type layout struct {
	names [][]byte // nil without a header
	first int      // the line on which the data may start
}

// profile is what the later rows of a sample, which are surely data, say about
// each column.
type profile struct {
	markers markers
	numeric []bool
	used    int // columns that hold anything
}

func newProfile(sample []record, s shape, m markers) profile {
	p := profile{markers: m, numeric: make([]bool, s.width)}
	balance, used := make([]int, s.width), make([]bool, s.width)
	for _, row := range sample[len(sample)/2:] {
		for j, cell := range row.cells[:min(len(row.cells), s.width)] {
			used[j] = used[j] || len(cell) > 0
			if IsNumber(cell) {
				balance[j]++
			} else if p.isWord(cell) {
				balance[j]--
			}
		}
	}
	for j := range s.width {
		p.numeric[j] = balance[j] > 0
		if used[j] {
			p.used++
		}
	}
	return p
}

func (p profile) isWord(cell []byte) bool { return !p.markers.words[string(cell)] && !IsNumber(cell) }

// tally counts what a row holds in the numeric columns.
func (p profile) tally(row record) (words, numbers int) {
	for j, cell := range row.cells[:min(len(row.cells), len(p.numeric))] {
		switch {
		case !p.numeric[j]:
		case IsNumber(cell):
			numbers++
		case p.isWord(cell):
			words++
		}
	}
	return words, numbers
}

// spans reports whether a row fills most columns, as a title or a note does not.
func (p profile) spans(row record) bool {
	count := 0
	for _, cell := range row.cells {
		if len(cell) > 0 {
			count++
		}
	}
	return 2*count > p.used
}

// findLayout finds the header, if there is one, below any titles.
func findLayout(sample []record, s shape, o Options) (layout, error) {
	if len(sample) == 0 {
		return layout{}, errNoRows
	}
	p := newProfile(sample, s, o.markers())
	top := 0
	if o.Skip == nil {
		top = max(0, slices.IndexFunc(sample, func(row record) bool { return s.fits(row.cells) && p.spans(row) }))
	}
	named := o.Header != nil && *o.Header
	if o.Header == nil {
		var err error
		if named, err = p.isHeader(sample[top:]); err != nil {
			return layout{}, err
		}
	}
	for _, row := range sample[:top] {
		// Only a title may be passed over. This could be data, or the header itself.
		if words, numbers := p.tally(row); s.fits(row.cells) && !named || words == 0 && numbers > 1 {
			top, named = 0, named && o.Header != nil
		}
	}
	switch first := sample[0]; {
	case named && s.fits(sample[top].cells):
		return layout{sample[top].cells, sample[top].line + 1}, nil
	case !s.fits(first.cells):
		return layout{}, fmt.Errorf("%w; if it is a title, set `skip: %d`", s.misfit(first), sample[top].line-1+btoi(top == 0))
	}
	return layout{first: sample[0].line}, nil
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// misfit describes a row of the wrong width.
func (s shape) misfit(row record) error {
	if len(row.cells) == 1 {
		return fmt.Errorf("line %d has 1 cell where the other rows have %d", row.line, s.need)
	}
	return fmt.Errorf("line %d has %d cells where the other rows have %d", row.line, len(row.cells), s.need)
}

// isHeader decides whether the first of rows names the columns.
func (p profile) isHeader(rows []record) (bool, error) {
	first := rows[0]
	words, numbers := p.tally(first)
	recurs, alone := p.textInFirstRow(rows)
	unclear := func(reason string) (bool, error) {
		return false, fmt.Errorf("row %d may be a header or data, since %s; set `header: true` or `header: false`", first.line, reason)
	}
	switch {
	case words > 0 && numbers > 0:
		return unclear(fmt.Sprintf("it has numbers, and also %q above a column of numbers", p.firstWord(first)))
	case words == 1 && recurs:
		return unclear(fmt.Sprintf("it is like the other rows but for %q", p.firstWord(first)))
	case words > 0:
		return true, p.checkOneHeader(rows)
	case numbers > 0 && alone && !recurs:
		return unclear("it has numbers, but its text occurs in no other row")
	case numbers > 0 && countsColumns(rows):
		return unclear("it counts the columns")
	case len(rows) > 1 && isScale(first) && !isScale(rows[1]):
		return unclear("its numbers rise in equal steps, as years or wavelengths do")
	}
	return numbers == 0 && !recurs && slices.ContainsFunc(first.cells, p.isWord), nil
}

func (p profile) firstWord(row record) string {
	for j, cell := range row.cells[:min(len(row.cells), len(p.numeric))] {
		if p.numeric[j] && p.isWord(cell) {
			return clip(cell)
		}
	}
	return ""
}

// checkOneHeader refuses a second row of words, such as units.
func (p profile) checkOneHeader(rows []record) error {
	last := 0
	for last+1 < len(rows) {
		if words, numbers := p.tally(rows[last+1]); words == 0 || numbers > 0 {
			break
		}
		last++
	}
	if last == 0 {
		return nil
	}
	return fmt.Errorf("rows %d and %d both look like headers, with %q and %q above numbers; remove one, or set `skip: %d` to take the names from row %d",
		rows[0].line, rows[last].line, p.firstWord(rows[0]), p.firstWord(rows[last]), rows[last].line-1, rows[last].line)
}

// textInFirstRow looks at the first row's words in the text columns. One recurs
// if a later row has it too, and is alone if not, though the column keeps
// repeating a few values.
func (p profile) textInFirstRow(rows []record) (recurs, alone bool) {
	for j, cell := range rows[0].cells[:min(len(rows[0].cells), len(p.numeric))] {
		if p.numeric[j] || !p.isWord(cell) {
			continue
		}
		later := map[string]bool{}
		for _, row := range rows[1:] {
			if j < len(row.cells) {
				later[string(row.cells[j])] = true
			}
		}
		recurs = recurs || later[string(cell)]
		alone = alone || !later[string(cell)] && 10*max(1, len(later)) < len(rows)
	}
	return recurs, alone
}

// countsColumns recognises the header 0, 1, 2, … that pandas writes for
// nameless columns, unless the next row makes it plausible as data.
func countsColumns(rows []record) bool {
	cells := rows[0].cells
	if len(cells) > 0 && len(cells[0]) == 0 { // above the index
		cells = cells[1:]
	}
	for j, cell := range cells {
		if string(cell) != strconv.Itoa(j) {
			return false
		}
	}
	return len(cells) > 3 || len(rows) > 1 && len(cells) > 1 &&
		slices.ContainsFunc(rows[1].cells, func(cell []byte) bool { return bytes.ContainsAny(cell, ".,") })
}

// isScale reports whether a row's numbers rise in equal steps, and are too many
// or too large to do so by chance.
func isScale(row record) bool {
	var marks []float64
	for _, cell := range row.cells {
		if value, ok := plainNumber(bytes.ReplaceAll(cell, []byte(","), []byte(".")), '.'); ok {
			marks = append(marks, value)
		}
	}
	if len(marks) < 2 {
		return false
	}
	step := marks[1] - marks[0]
	for k := 1; k < len(marks); k++ {
		if math.Abs(marks[k]-marks[k-1]-step) >= step/100 {
			return false
		}
	}
	return len(marks) >= 5 || len(marks) >= 3 && marks[0] >= 100 || step == 1 && marks[0] >= 1900
}

// findNotation tells the decimal mark from the numbers that allow one reading.
// A cell such as 1,234 allows two, and so does 1.234 among semicolons.
func findNotation(sample []record, delimiter byte, o Options) (notation, error) {
	if n, given := o.notation(); given {
		return n, nil
	}
	type evidence struct {
		count   int
		grouped bool
	}
	var point, comma evidence
	var doubt error
	for _, row := range sample {
		for _, cell := range row.cells {
			asPoint, isPoint := pointNotation.parse(cell)
			asComma, isComma := commaNotation.parse(cell)
			hasPoint, hasComma := bytes.IndexByte(cell, '.') >= 0, bytes.IndexByte(cell, ',') >= 0
			switch {
			case isPoint && !isComma:
				point = evidence{point.count + 1, point.grouped || hasComma}
			case isComma && !isPoint:
				comma = evidence{comma.count + 1, comma.grouped || hasPoint && hasComma}
			case doubt == nil && asPoint != asComma && (hasComma || delimiter == ';'):
				doubt = fmt.Errorf("line %d: %s is %v with `decimal: point` and %v with `decimal: comma`, and no other number tells which; set one",
					row.line, cell, asPoint, asComma)
			}
		}
	}
	if comma.count > point.count {
		return notation{',', comma.grouped}, nil
	}
	if point.count > 0 {
		doubt = nil
	}
	return notation{'.', point.grouped}, doubt
}
