package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// attribute is a column as an ARFF header declares it.
type attribute struct {
	name    []byte
	numeric bool
	values  map[string]bool // of a nominal attribute
	zero    []byte          // what a sparse row leaves out
}

// readARFF reads Weka's format, with dense or sparse rows.
func readARFF(s source) (*Table, error) {
	text, err := s.lines()
	if err != nil {
		return nil, err
	}
	cutter := &splitter{text: text, delimiter: ',', arff: true}
	attributes, err := readAttributes(cutter)
	if err != nil {
		return nil, err
	}
	rows, _, err := s.census(8*len(attributes), 0)
	if err != nil {
		return nil, err
	}
	names := make([][]byte, len(attributes))
	for j, a := range attributes {
		names[j] = a.name
	}
	b, err := newBuilder(names, len(names), rows)
	if err != nil {
		return nil, err
	}
	b.number, b.markers = notation{mark: '.'}.parse, newMarkers(append([]string{"?"}, s.MissingValues...)...)
	for j, a := range attributes {
		b.Columns[j].Categorical = a.values != nil
	}
	for line, ok := nextStatement(text); ok; line, ok = nextStatement(text) {
		if err := b.addInstance(line, cutter, attributes); err != nil {
			return nil, err
		}
	}
	if err := text.err(); err != nil {
		return nil, err
	}
	return b.finish()
}

var trailingComment = regexp.MustCompile(`\s+%[^'"]*$`)

// nextStatement returns the next line that is neither blank nor a comment.
func nextStatement(text *lines) ([]byte, bool) {
	for line, ok := text.next(); ok; line, ok = text.next() {
		if line = trim(line); len(line) > 0 && line[0] != '%' {
			if bytes.IndexByte(line, '%') >= 0 {
				line = trailingComment.ReplaceAll(line, nil)
			}
			return line, true
		}
	}
	return nil, false
}

func readAttributes(cutter *splitter) (attributes []attribute, err error) {
	text := cutter.text
	for line, ok := nextStatement(text); ok; line, ok = nextStatement(text) {
		switch keyword := strings.ToLower(string(bytes.Fields(line)[0])); {
		case keyword == "@relation":
		case keyword == "@data" && len(attributes) > 0:
			return attributes, nil
		case keyword == "@attribute" && len(attributes) < widestRow:
			a, err := parseAttribute(line, cutter)
			if err != nil {
				return nil, err
			}
			attributes = append(attributes, a)
		default:
			return nil, fmt.Errorf("line %d: %q is out of place in an ARFF header", text.number, clip(line))
		}
	}
	if err := text.err(); err != nil {
		return nil, err
	}
	return nil, damaged(errors.New("it ends before @data"))
}

var declaration = regexp.MustCompile(`^\S+\s+('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s{,]+)\s*(?:\{(.*)\}$|((?i)numeric|real|integer|string|date)\b)`)

func parseAttribute(line []byte, cutter *splitter) (attribute, error) {
	match := declaration.FindSubmatch(line)
	if match == nil {
		return attribute{}, fmt.Errorf("line %d: %q does not declare a numeric, nominal, string or date attribute", cutter.text.number, clip(line))
	}
	cells, err := cutter.split(match[1])
	if err != nil {
		return attribute{}, err
	}
	a := attribute{name: bytes.Clone(cells[0]), zero: []byte("0")}
	if kind := strings.ToLower(string(match[3])); kind != "" {
		a.numeric = kind != "string" && kind != "date"
		return a, nil
	}
	if cells, err = cutter.split(match[2]); err != nil {
		return a, err
	}
	a.zero, a.values = bytes.Clone(cells[0]), map[string]bool{}
	for _, value := range cells {
		a.values[string(value)] = true
	}
	return a, nil
}

func (b *builder) addInstance(line []byte, cutter *splitter, attributes []attribute) error {
	number := cutter.text.number
	var cells [][]byte
	var err error
	if line[0] == '{' {
		cells, err = expandInstance(line, cutter, attributes)
	} else {
		cells, err = cutter.split(line)
	}
	if err != nil {
		return err
	}
	if width := (shape{len(attributes), len(attributes)}); !width.fits(cells) {
		return width.misfit(record{number, cells})
	}
	if err := b.add(number, cells); err != nil {
		return err
	}
	for j, cell := range b.Row(b.Rows - 1) {
		if a := attributes[j]; a.numeric && IsWord(cell) || a.values != nil && !a.values[string(cells[j])] && !IsMissing(cell) {
			return fmt.Errorf("%s: %q is not a value that its @attribute allows", b.Place(b.Rows-1, j), clip(cells[j]))
		}
	}
	return nil
}

var sparseEntry = regexp.MustCompile(`^\s*(\d+)\s+('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^,]+)\s*(?:,|$)`)

// expandInstance returns every cell of a sparse row, "{index value, …}".
func expandInstance(line []byte, cutter *splitter, attributes []attribute) ([][]byte, error) {
	cells := make([][]byte, len(attributes))
	for j, a := range attributes {
		cells[j] = a.zero
	}
	malformed := func() error {
		return fmt.Errorf("line %d is not a sparse row {index value, …} with rising indices below %d", cutter.text.number, len(cells))
	}
	entries, closed := bytes.CutSuffix(line[1:], []byte("}"))
	if !closed {
		return nil, malformed()
	}
	for previous := -1; len(trim(entries)) > 0; {
		match := sparseEntry.FindSubmatch(entries)
		if match == nil {
			return nil, malformed()
		}
		j, err := strconv.Atoi(string(match[1]))
		if err != nil || j <= previous || j >= len(cells) {
			return nil, malformed()
		}
		value, err := cutter.split(match[2])
		if err != nil {
			return nil, err
		}
		cells[j], previous, entries = bytes.Clone(value[0]), j, entries[len(match[0]):]
	}
	return cells, nil
}
