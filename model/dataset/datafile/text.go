package datafile

import "fmt"

// readText reads delimited text in two passes: one to count the lines, so that
// the matrix is allocated once, and one to fill it.
func readText(s source) (*Table, error) {
	d, err := s.findDialect()
	if err != nil {
		return nil, err
	}
	rows, _, err := s.census(8*d.width, 0)
	if err != nil {
		return nil, err
	}
	b, err := newBuilder(d.names, d.width, rows)
	if err != nil {
		return nil, err
	}
	b.Dialect, b.number, b.markers = d.String(), d.notation.parse, s.markers()
	text, err := s.lines()
	if err != nil {
		return nil, err
	}
	if err := b.addLines(text, d); err != nil {
		return nil, err
	}
	return b.finish()
}

func (b *builder) addLines(text *lines, d dialect) error {
	cutter := splitter{text: text, delimiter: byte(d.delimiter)}
	plain := len(b.markers.numbers) == 0 && d.notation.mark != cutter.delimiter
	for line, ok := text.next(); ok; line, ok = text.next() {
		start := text.number
		if start < d.first {
			if d.names != nil && start == d.first-1 {
				_, _ = cutter.split(line) // the header, which was cut before, may span lines
			}
			continue
		}
		if plain && b.addNumbers(line, &cutter, d.notation.mark) {
			b.addRow(start)
			continue
		}
		if d.isComment(line, cutter.delimiter) {
			continue
		}
		cells, err := cutter.split(line)
		switch {
		case err != nil:
		case len(filled(cells)) == 0:
		case !d.fits(cells):
			err = fmt.Errorf("%w (%s)%s", d.misfit(record{start, cells}), d, d.misfitAdvice(len(cells)))
		default:
			err = b.add(start, cells)
		}
		if err != nil {
			return err
		}
	}
	return text.err()
}

func (d dialect) misfitAdvice(cells int) string {
	switch {
	case cells < d.need:
		return "; the file may be truncated, or the line a note that should start with #"
	case d.delimiter == ',':
		return "; a cell with a comma in it, such as 1,234, needs quotes"
	}
	return "; if the delimiter is wrong, set `delimiter`"
}

// addNumbers appends the cells of a line that is all plain numbers, as most
// lines of most files are, without cutting it into cells first. For any other
// line it does nothing and returns false.
func (b *builder) addNumbers(line []byte, cutter *splitter, mark byte) bool {
	filled := len(b.Cells) + len(b.Columns)
	if filled > cap(b.Cells) {
		return false
	}
	row := b.Cells[len(b.Cells):filled]
	for j := range row {
		line = cutter.skipSpace(line)
		value, length := scanNumber(line, mark)
		if length == 0 || length < len(line) && line[length] != cutter.delimiter {
			return false
		}
		row[j], line = value, line[min(length+1, len(line)):]
	}
	if len(line) > 0 {
		return false
	}
	b.Cells = b.Cells[:filled]
	return true
}
