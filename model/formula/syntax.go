package formula

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/gradus/gradus/internal/settings"
)

// MaxLength is the most characters that a formula may have.
const MaxLength = 2000

// The grammar. As on paper, -x^2 is −(x²) and 2^3^2 is 2⁹.
type (
	relation struct {
		Left  sum  `parser:"@@"`
		Right *sum `parser:"(('=' | '==') @@)?"`
	}
	sum struct {
		First product  `parser:"@@"`
		Rest  []addend `parser:"@@*"`
	}
	addend struct {
		Pos     lexer.Position
		Sign    string  `parser:"@('+' | '-')"`
		Product product `parser:"@@"`
	}
	product struct {
		First signedPower  `parser:"@@"`
		Rest  []multiplier `parser:"@@*"`
	}
	multiplier struct {
		Pos   lexer.Position
		Sign  string      `parser:"@('*' | '/')"`
		Power signedPower `parser:"@@"`
	}
	signedPower struct {
		Pos      lexer.Position
		Signs    string       `parser:"@('+' | '-')*"`
		Base     atom         `parser:"@@"`
		Exponent *signedPower `parser:"(('^' | '**') @@)?"`
	}
	atom struct {
		Pos       lexer.Position
		Number    string `parser:"  @Number"`
		Inner     *sum   `parser:"| '(' @@ ')'"`
		Name      string `parser:"| @Name"`
		Arguments []sum  `parser:"  ('(' @@ (',' @@)* ')')?"`
	}
)

const (
	namePattern   = `\pL[\pL\d_]*`
	numberPattern = `(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`
)

var (
	wholeName = regexp.MustCompile(`^` + namePattern + `$`)
	word      = regexp.MustCompile(numberPattern + `|` + namePattern)
	// typeset holds the signs that come with a formula that is copied from a page.
	typeset = strings.NewReplacer("−", "-", "·", "*", "×", "*", "\u00a0", " ", "\n", " ")

	parser = sync.OnceValue(func() *participle.Parser[relation] {
		return participle.MustBuild[relation](participle.UseLookahead(0), participle.Lexer(lexer.MustSimple([]lexer.SimpleRule{
			{Name: "space", Pattern: `\s+`},
			{Name: "Number", Pattern: numberPattern},
			{Name: "Name", Pattern: namePattern},
			{Name: "Sign", Pattern: `\*\*|==|.`},
		})))
	})
)

// Words returns the names and numbers in a formula.
func Words(text string) []string { return word.FindAllString(text, -1) }

// A place is a character of the formula under some key of the settings.
type place struct {
	key, text string
	column    int // from 1
}

// errorf says what is wrong at the place. Advice, if any, starts with a semicolon.
func (p place) errorf(advice, format string, args ...any) error {
	const context = 40 // characters on each side
	text := []rune(p.text)
	from, to := max(p.column-context, 0), min(p.column+context, len(text))
	excerpt := string(text[min(from, to):to])
	if from > 0 {
		excerpt = "…" + excerpt
	}
	if to < len(text) {
		excerpt += "…"
	}
	return settings.Errorf(p.key, "%s at character %d of %q%s", fmt.Sprintf(format, args...), p.column, excerpt, advice)
}

func parseSyntax(key, text string) (*relation, error) {
	if length := utf8.RuneCountInString(text); length > MaxLength {
		return nil, settings.Errorf(key, "the formula has %d characters, past the limit of %d", length, MaxLength)
	}
	if strings.TrimSpace(text) == "" {
		return nil, settings.Errorf(key, "the formula is empty")
	}
	plain := typeset.Replace(text)
	tree, err := parser().ParseString("", plain)
	fault, located := errors.AsType[participle.Error](err)
	if !located {
		return tree, err
	}
	at, rest := place{key, text, fault.Position().Column}, plain[fault.Position().Offset:]
	found, _ := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "" && strings.Count(text, "(") > strings.Count(text, ")"):
		return nil, at.errorf("; within {…} or […], a formula with a comma needs quotes", `")" is missing`)
	case rest == "":
		return nil, at.errorf("", "the formula ends too soon")
	case wholeName.MatchString(string(found)) || strings.ContainsRune("(0123456789", found):
		return nil, at.errorf(adviceOnGap(plain[:fault.Position().Offset], rest), "an operator is missing")
	}
	return nil, at.errorf(adviceOnSigns[found], "unexpected %q", string(found))
}

// adviceOnGap tells what should stand between two operands.
func adviceOnGap(before, after string) string {
	if words := Words(before); len(words) > 0 {
		last := words[len(words)-1]
		if _, ok := functions[last]; ok && strings.HasSuffix(strings.TrimSpace(before), last) {
			return fmt.Sprintf("; an argument stands in brackets, as in %s(%s)", last, word.FindString(after))
		}
	}
	return "; a product is written with *"
}

var adviceOnSigns = map[rune]string{
	'\'': "; a derivative is written u_x or u_xx",
	'_':  "; only an unknown has derivatives, so apply the chain rule yourself",
	'²':  "; a power is written x^2",
	'³':  "; a power is written x^3",
	',':  "; decimals are written with a point",
	'|':  "; the absolute value is abs(x)",
	'[':  "; only round brackets group",
	'{':  "; only round brackets group",
}
