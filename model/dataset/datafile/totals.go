package datafile

import (
	"fmt"
	"math"
	"regexp"
)

var totalWord = regexp.MustCompile(`(?i)^((grand )?totals?|total geral|sum|soma|summe|gesamt|итого|всего):?$`)

// checkTotals refuses a row of totals, which would pass for an outlier. Its
// label gives it away, or else its numbers do.
func (t *Table) checkTotals() error {
	last := t.Rows - 1
	for j, cell := range t.Row(last) {
		if word := t.Columns[j].Label(cell); last > 1 && totalWord.MatchString(word) && t.FindWord(j, word) == last {
			return fmt.Errorf("%s: %q marks a row that sums up the others; remove it", t.Place(last, j), word)
		}
	}
	const footer = 5 // rows, since means and the like may follow the totals
	for i := max(footer, t.Rows-footer); i < t.Rows; i++ {
		numbers, totals := 0, 0
		for j, cell := range t.Row(i) {
			if !math.IsNaN(cell) && cell != 0 {
				numbers++
				totals += btoi(t.isTotal(i, j))
			}
		}
		if 2*totals > numbers {
			return fmt.Errorf("row %d holds the sums of the rows above it; remove it", t.Line(i))
		}
	}
	return nil
}

// isTotal reports whether a cell dwarfs each number above it and is their sum,
// but for rounding. In ordinary data the first few rows settle it.
func (t *Table) isTotal(row, j int) bool {
	total, sum := t.Cell(row, j), 0.0
	for i := range row {
		if cell := t.Cell(i, j); 3*math.Abs(cell) > math.Abs(total) {
			return false
		} else if !math.IsNaN(cell) {
			sum += cell
		}
	}
	return math.Abs(sum-total) <= 0.005*math.Abs(total)
}
