package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// LaTeXText returns ASCII that makes pdflatex show text as it is, with no
// package and in any font encoding. It covers Latin letters with their accents,
// Greek, Cyrillic and common symbols, and shows any other character as its code
// point, such as [U+4E2D].
func LaTeXText(text string) string {
	var out strings.Builder
	letters := []rune(norm.NFD.String(visible(text)))
	for i := 0; i < len(letters); {
		end := i + 1
		for end < len(letters) && unicode.Is(unicode.Mn, letters[end]) {
			end++
		}
		switch r := letters[i]; {
		case i == 0 && (r == '[' || r == '*' || r == '('): // the \\ or the rule before a row would take it
			out.WriteString("{}")
		case i > 0 && r == letters[i-1] && strings.ContainsRune("-',", r): // fonts would join the two
			out.WriteString("{}")
		}
		out.WriteString(latexLetter(letters[i:end]))
		i = end
	}
	return out.String()
}

// latexLetter sets a letter with the accents that follow it.
func latexLetter(letter []rune) string {
	if unicode.Is(unicode.Cyrillic, letter[0]) {
		letter = []rune(norm.NFC.String(string(letter))) // the font has й and ё whole
		if letter[0] == 'ї' || letter[0] == 'Ї' || letter[0] == 'ў' || letter[0] == 'Ў' {
			letter = []rune(norm.NFD.String(string(letter)))
		}
	}
	text := latexRune(letter[0])
	if len(letter) > 1 && text == "i" && !strings.ContainsRune("\u0323\u0327\u0328\u0331", letter[1]) {
		text = `\i` // dotless under an accent
	}
	for _, mark := range letter[1:] {
		switch accent, known := accents[mark]; {
		case mark == '\u0328':
			text = inT1(`\k{` + text + "}")
		case mark == '\u0338' && text == "=":
			text = `$\neq$`
		case !known:
			text += latexRune(mark)
		case strings.HasPrefix(text, "$") && accent == `\'`: // the Greek tonos
			text = `$\acute{` + strings.Trim(text, "$") + "}$"
		default:
			text = accent + "{" + text + "}"
		}
	}
	return text
}

func latexRune(r rune) string {
	if text, known := symbols[r]; known {
		return text
	}
	switch {
	case r < unicode.MaxASCII:
		return string(r)
	case slices.Contains(greek, r):
		name := greekNames[slices.Index(greek, r)]
		if len(name) == 1 { // the same shape as a Latin letter
			return name
		}
		return `$\` + name + "$"
	case slices.Contains(cyrillic, r):
		// The AMS's Cyrillic font comes with every LaTeX, but is not declared in all.
		return fmt.Sprintf(`{\protect\font\protect\cyrillic=wncyr10 at\fontdimen6\font\protect\cyrillic\symbol{%d}}`, slices.Index(cyrillic, r))
	}
	return fmt.Sprintf("{[U+%04X]}", r)
}

func inT1(text string) string { return `{\fontencoding{T1}\selectfont` + text + "}" }

var accents = map[rune]string{
	'\u0300': "\\`", '\u0301': `\'`, '\u0302': `\^`, '\u0303': `\~`, '\u0304': `\=`, '\u0306': `\u`, '\u0307': `\.`, '\u0308': `\"`,
	'\u030A': `\r`, '\u030B': `\H`, '\u030C': `\v`, '\u0323': `\d`, '\u0326': `\textcommabelow`, '\u0327': `\c`, '\u0331': `\b`,
}

var (
	greek      = []rune("αβγδεζηθικλμνξοπρςστυφχψωΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩµϵϕ")
	greekNames = strings.Fields(`alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma
		sigma tau upsilon varphi chi psi omega A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P Sigma T Upsilon Phi X Psi Omega
		mu epsilon phi`)
	// cyrillic lists the letters by their places in the OT2 encoding.
	cyrillic = []rune("ЊЉЏЭІЄЂЋњљџэієђћЮЖЙЁѴѲЅЯюжйёѵѳѕя" + "   Ѣ       ѣ                     " +
		"АБЦДЕФГХИЈКЛМНОПЧРСТУВЩШЫЗ   ЬЪ " + "абцдефгхијклмнопчрстувщшыз   ьъ")
)

var symbols = map[rune]string{
	'\\': `\textbackslash{}`, '{': `\{`, '}': `\}`, '$': `\$`, '&': `\&`, '%': `\%`, '#': `\#`, '_': `\_`,
	'^': `\textasciicircum{}`, '~': `\textasciitilde{}`, '<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`,
	'"': `\texttt{\symbol{34}}`, '`': "\\`{}", '\n': " ", '\u00A0': "~",

	'ß': `\ss{}`, 'æ': `\ae{}`, 'Æ': `\AE{}`, 'œ': `\oe{}`, 'Œ': `\OE{}`, 'ø': `\o{}`, 'Ø': `\O{}`, 'ł': `\l{}`, 'Ł': `\L{}`, 'ı': `\i{}`,
	'ð': inT1(`\dh`), 'Ð': inT1(`\DH`), 'þ': inT1(`\th`), 'Þ': inT1(`\TH`), 'đ': inT1(`\dj`), 'Đ': inT1(`\DJ`), 'ŋ': inT1(`\ng`), 'Ŋ': inT1(`\NG`),
	'«': inT1(`\guillemotleft`), '»': inT1(`\guillemotright`), '„': inT1(`\quotedblbase`),
	'–': "--", '—': "---", '‘': "`", '’': "'", '“': "``", '”': "''", '…': `\dots{}`, '¡': `\textexclamdown{}`, '¿': `\textquestiondown{}`,
	'§': `\S{}`, '©': `\copyright{}`, '£': `\pounds{}`, '€': `\texteuro{}`, '†': `$\dagger$`, '°': `$^\circ$`,
	'º': `\textsuperscript{o}`, 'ª': `\textsuperscript{a}`, '½': `$\frac12$`,

	'✓': `$\surd$`, '√': `$\surd$`, '∞': `$\infty$`, '±': `$\pm$`, '×': `$\times$`, '·': `$\cdot$`, '−': `$-$`, '÷': `$\div$`,
	'≤': `$\leq$`, '≥': `$\geq$`, '≈': `$\approx$`, '→': `$\to$`, '←': `$\gets$`, '∇': `$\nabla$`, '∂': `$\partial$`, '‖': `$\|$`,
	'∑': `$\sum$`, '∈': `$\in$`, 'ℓ': `$\ell$`, '′': `$'$`, 'ᵀ': `$^\top$`, '⁻': `$^-$`,
	'⁰': `$^0$`, '¹': `$^1$`, '²': `$^2$`, '³': `$^3$`, '⁴': `$^4$`, '⁵': `$^5$`, '⁶': `$^6$`, '⁷': `$^7$`, '⁸': `$^8$`, '⁹': `$^9$`,
	'₀': `$_0$`, '₁': `$_1$`, '₂': `$_2$`, '₃': `$_3$`, '₄': `$_4$`, '₅': `$_5$`, '₆': `$_6$`, '₇': `$_7$`, '₈': `$_8$`, '₉': `$_9$`,
}
