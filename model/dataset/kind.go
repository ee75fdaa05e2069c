package dataset

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gradus/gradus/model/dataset/datafile"
)

// Kind is what a column holds.
type Kind string

// The kinds of column. Only numbers and text can be trained on as they are.
const (
	Number     Kind = "number"
	Text       Kind = "text"
	Empty      Kind = "empty"
	Mixed      Kind = "mixed" // numbers with stray words, or categories spelled in several ways
	Date       Kind = "date"
	Identifier Kind = "identifier"
)

var (
	datePattern = regexp.MustCompile(`(?i)^(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|(19|20)\d\d[-/][01]?\d$|\d{1,2}:\d\d|\d{2,4}年|` +
		`(\w+,? )?(\d{1,2}\w{0,2}[-. ]+)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-., ]+\d|\d{1,2}[- ](jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)$)`)
	// A number with a currency or brackets before it, or a unit after it.
	amountPattern = regexp.MustCompile(`^[-+−(]?(?:[A-Z]{0,2}\p{Sc}|[A-Z]{3} )?\s?-?\p{Nd}[\p{Nd}.,'\p{Zs}]*([^\d+]{0,8}?)[-)]?$`)
)

// Examine returns the kind of column j. For a kind that cannot be trained on,
// the error says where, why, and what to do.
func Examine(t *datafile.Table, j int) (Kind, error) {
	column := &t.Columns[j]
	numbers := t.Rows - column.Texts - column.Missing
	refuse := func(kind Kind, format string, args ...any) (Kind, error) {
		return kind, fmt.Errorf("%s %s", t.Title(j), fmt.Sprintf(format, args...))
	}
	switch {
	case column.Missing == t.Rows && strings.HasPrefix(t.Format, "xls"):
		return refuse(Empty, "has no values; list it under `ignore`, or if it has formulas, save the workbook from a spreadsheet to store their results")
	case column.Missing == t.Rows:
		return refuse(Empty, "has no values; list it under `ignore`")
	case column.Categorical:
		return Text, nil
	case column.Texts == 0 && t.Named && (j == 0 && !column.Named || strings.HasPrefix(column.Name, "Unnamed: ")) && HasSerials(t, j):
		return refuse(Identifier, "has no name and only numbers the rows; list it under `ignore`")
	case column.Texts == 0:
		return Number, nil
	case column.Texts > numbers && mostly(column.Words, datePattern.MatchString):
		return refuse(Date, "holds dates or times, such as %.60q; list it under `ignore`", column.Words[0])
	case len(column.Words) > 10 && 2*len(column.Words) > t.Rows-column.Missing && !areAmounts(column.Words):
		return refuse(Identifier, "looks like an identifier, with %d different texts in %d rows, such as %.60q; list it under `ignore`",
			len(column.Words), t.Rows, column.Words[0])
	case numbers > 0 || areAmounts(column.Words):
		return Mixed, strayWord(t, j)
	}
	if a, b, found := lookAlikes(column.Words); found {
		return Mixed, fmt.Errorf("%s: %.60q is nearly %.60q in row %d; spell them alike, or list the column under `categorical` if they differ",
			t.Place(t.FindWord(j, b), j), b, a, t.Line(t.FindWord(j, a)))
	}
	return Text, nil
}

// HasSerials reports whether column j gives each of the first rows a whole
// number of its own, as the index of pandas or R does even after rows were
// filtered or shuffled.
func HasSerials(t *datafile.Table, j int) bool {
	seen := map[float64]bool{}
	for i := range min(t.Rows, 1000) {
		cell := t.Cell(i, j)
		if cell < 0 || cell != math.Floor(cell) || seen[cell] {
			return false
		}
		seen[cell] = true
	}
	return t.Rows > 2
}

// mostly reports whether most of the first words satisfy is.
func mostly(words []string, is func(string) bool) bool {
	words = words[:min(len(words), 100)]
	return 2*len(slices.DeleteFunc(slices.Clone(words), is)) < len(words)
}

// areAmounts recognises numbers that could not be read as such: with another
// decimal mark, or all with the same unit.
func areAmounts(words []string) bool {
	first := amountPattern.FindStringSubmatch(words[0])
	return mostly(words, func(word string) bool {
		match := amountPattern.FindStringSubmatch(word)
		return datafile.IsNumber([]byte(word)) || len(words) > 2 && first != nil && match != nil && match[1] == first[1]
	})
}

// strayWord describes the first word in a column of numbers.
func strayWord(t *datafile.Table, j int) error {
	column := &t.Columns[j]
	word, advice := column.Words[0], "correct it, list it under `missing_values`, or list the column under `categorical` or `ignore`"
	switch {
	case datafile.IsNumber([]byte(word)):
		advice = "set `decimal: point` or `decimal: comma` to say how it is meant"
	case amountPattern.MatchString(word) && areAmounts(column.Words):
		advice = "save the column as plain numbers, without units, or list it under `categorical` or `ignore`"
	}
	others := ""
	if column.Texts > 1 {
		others = ", like " + plural(column.Texts-1, "more cell", "more cells")
	}
	return fmt.Errorf("%s: %.60q is not a number%s; %s", t.Place(t.FindWord(j, word), j), word, others, advice)
}

// spelling is what is left of a category without the accidents of typing.
func spelling(word string) string { return strings.TrimRight(datafile.Fold(word), ".") }

func lookAlikes(words []string) (a, b string, found bool) {
	seen := map[string]string{}
	for _, word := range words {
		if earlier, ok := seen[spelling(word)]; ok {
			return earlier, word, true
		}
		seen[spelling(word)] = word
	}
	return "", "", false
}

// mostClasses bounds the classes of a target.
const mostClasses = 1000

// ClassLabels returns the values of column j in the given rows if they can be
// classes: at most 1,000 words or whole numbers, or any two numbers.
func ClassLabels(t *datafile.Table, j int, rows []int32) []string {
	seen, fractions := map[uint64]bool{}, false
	for _, i := range rows {
		cell := t.Cell(int(i), j)
		seen[math.Float64bits(cell)] = true
		fractions = fractions || !math.IsNaN(cell) && cell != math.Floor(cell)
		if len(seen) > mostClasses || len(seen) > 2 && fractions {
			return nil
		}
	}
	return categories(t, j, rows)
}

// categories returns the distinct values of column j in the given rows:
// numbers by size, then words by their bytes.
func categories(t *datafile.Table, j int, rows []int32) []string {
	seen := map[uint64]bool{}
	var numbers []float64
	var labels, words []string
	for _, i := range rows {
		switch cell := t.Cell(int(i), j); {
		case seen[math.Float64bits(cell)] || datafile.IsMissing(cell):
		case datafile.IsWord(cell):
			seen[math.Float64bits(cell)], words = true, append(words, t.Columns[j].Label(cell))
		default:
			seen[math.Float64bits(cell)], numbers = true, append(numbers, cell)
		}
	}
	slices.Sort(numbers)
	slices.Sort(words)
	for _, number := range numbers {
		labels = append(labels, t.Columns[j].Label(number))
	}
	return append(labels, words...)
}
