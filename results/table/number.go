package table

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/gradus/gradus/internal/settings"
)

// A notation rounds the numbers of one column.
type notation struct {
	digits     int  // significant ones; a whole part is never rounded away
	scientific bool // for the whole column, so that its exponents can be read down
	trimmed    bool // of trailing zeros, as suits counts
}

// notationFor returns the notation that suits the main values of a column.
func notationFor(values []float64, digits int) notation {
	n := notation{digits: digits}
	for _, x := range values {
		size := math.Abs(x)
		n.scientific = n.scientific || size > 0 && size < 1e-4 || size >= 1e6 && !math.IsInf(x, 0)
	}
	return n
}

func (n notation) format(x float64) string {
	switch {
	case math.IsInf(x, 1):
		return "∞"
	case math.IsInf(x, -1):
		return "-∞"
	case x == 0:
		return "0"
	}
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(x, 'e', n.digits-1, 64), "e")
	exponent, _ := strconv.Atoi(power) // FormatFloat wrote it
	// A spread may lie far from the values that chose the notation.
	if n.scientific || exponent < -6 || exponent >= 12 {
		return mantissa + "e" + strconv.Itoa(exponent)
	}
	text := strconv.FormatFloat(x, 'f', max(0, n.digits-1-exponent), 64)
	if n.trimmed && strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

func (n notation) cell(x float64) Cell {
	if math.IsNaN(x) {
		return Cell{Text: absent}
	}
	return Cell{Text: n.format(x), Number: true}
}

func countCell(n int) Cell { return Cell{Text: strconv.Itoa(n), Number: true} }

// splitNumber parts a number before its decimal point, or where that would stand.
func splitNumber(text string) (whole, rest string) {
	if i := strings.IndexAny(text, ".eE"); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

var exponentPart = regexp.MustCompile(`[eE]\+?(-?)0*(\d+)`)

// powers rewrites the exponent of each number in text, between two marks.
func powers(text, before, after string) string {
	if !strings.ContainsAny(text, "eE") {
		return text
	}
	return exponentPart.ReplaceAllString(text, before+"${1}${2}"+after)
}

// agrees reports whether measured, rounded or truncated to the digits of a
// printed figure, gives that figure. The arithmetic is decimal and exact.
func agrees(measured float64, printed string) bool {
	x, finite := new(big.Rat).SetString(settings.FormatNumber(measured))
	figure, isNumber := new(big.Rat).SetString(printed)
	if !finite || !isNumber {
		return false
	}
	mantissa, power, _ := strings.Cut(strings.ToLower(printed), "e")
	_, decimals, _ := strings.Cut(mantissa, ".")
	exponent, _ := strconv.Atoi(power) // 0 if there is none
	unit, ok := new(big.Rat).SetString("1e" + strconv.Itoa(exponent-len(decimals)))
	if !ok || x.Sign()*figure.Sign() < 0 {
		return false
	}
	// Rounding covers excesses of −½ to ½ of the last digit, and truncation 0 to 1.
	excess := new(big.Rat).Sub(x.Abs(x), figure.Abs(figure))
	excess.Quo(excess, unit)
	return excess.Cmp(big.NewRat(-1, 2)) >= 0 && excess.Cmp(big.NewRat(1, 1)) < 0
}
