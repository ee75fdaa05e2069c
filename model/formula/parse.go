package formula

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/internal/suggest"
)

// A Scope holds what a formula may use beside pi, e and the usual functions.
type Scope struct {
	Names     map[string]Expr
	Functions map[string]Function
	// Advice, if not nil, tells why a name is not in the scope, or returns "".
	Advice func(name string) string
	// AdviceOnCall is like Advice for one of the Names that is called like a function.
	AdviceOnCall func(name string) string
}

var builtIn = map[string]float64{"pi": math.Pi, "π": math.Pi, "e": math.E}

// Declare adds a name, which the setting with the given key introduces.
func (s *Scope) Declare(key, name string, e Expr) error {
	_, taken := s.Names[name]
	switch {
	case !wholeName.MatchString(name):
		return settings.Errorf(key, "%q cannot be a name: that is a letter, and then letters, digits or _", name)
	case taken || builtIn[name] == math.Pi:
		return settings.Errorf(key, "the name %s has another meaning already", name)
	case s.Names == nil:
		s.Names = map[string]Expr{}
	}
	s.Names[name] = e
	return nil
}

// Clone returns a scope that can be extended without changing s.
func (s Scope) Clone() Scope {
	s.Names = maps.Clone(s.Names)
	return s
}

// Parse adds a formula to the graph. Errors are [settings.Error] at the key.
func (g *Graph) Parse(key, text string, scope Scope) (Expr, error) {
	tree, err := parseSyntax(key, text)
	if err != nil {
		return Zero, err
	}
	if tree.Right != nil {
		return Zero, settings.Errorf(key, "expected a formula without =, found %q", text)
	}
	b := builder{Graph: g, scope: scope, source: place{key: key, text: text}}
	e := b.sum(&tree.Left)
	return e, b.err
}

// ParseEquation is [Graph.Parse] for "left = right", and returns left − right.
func (g *Graph) ParseEquation(key, text string, scope Scope) (Expr, error) {
	tree, err := parseSyntax(key, text)
	if err != nil {
		return Zero, err
	}
	if tree.Right == nil {
		return Zero, settings.Errorf(key, "expected an equation, left = right, found %q", text)
	}
	b := builder{Graph: g, scope: scope, source: place{key: key, text: text}}
	e := g.Sub(b.sum(&tree.Left), b.sum(tree.Right))
	return e, b.err
}

// ParseNumber returns the value of a formula whose scope holds only numbers.
func (g *Graph) ParseNumber(key, text string, scope Scope) (float64, error) {
	e, err := g.Parse(key, text, scope)
	x, _ := g.Value(e)
	return x, err
}

// Constants returns the scope of some named numbers, which may use one another.
func (g *Graph) Constants(key string, formulas map[string]string) (Scope, error) {
	// At first each stands for itself, which shows what the others depend on.
	var symbols Scope
	names := slices.Sorted(maps.Keys(formulas))
	for _, name := range names {
		if err := symbols.Declare(settings.Join(key, name), name, g.Input("constant "+name)); err != nil {
			return symbols, err
		}
	}
	uses := map[string][]Expr{}
	for _, name := range names {
		e, err := g.Parse(settings.Join(key, name), formulas[name], symbols)
		if err != nil {
			return symbols, err
		}
		uses[name] = g.Inputs(e)
	}
	known := map[Expr]bool{}
	for len(names) > 0 {
		next := slices.IndexFunc(names, func(name string) bool {
			return !slices.ContainsFunc(uses[name], func(e Expr) bool { return !known[e] })
		})
		if next < 0 {
			return symbols, settings.Errorf(settings.Join(key, names[0]), "cannot be computed, since a constant among %s depends on itself", strings.Join(names, ", "))
		}
		name := names[next]
		e, err := g.Parse(settings.Join(key, name), formulas[name], symbols)
		if err != nil {
			return symbols, err
		}
		known[symbols.Names[name]] = true
		symbols.Names[name] = e
		names = slices.Delete(names, next, next+1)
	}
	return symbols, nil
}

// A builder turns a syntax tree into expressions, and keeps the first error.
type builder struct {
	*Graph
	scope  Scope
	source place
	err    error
}

// moveTo sets the place of the nodes and errors that follow.
func (b *builder) moveTo(position lexer.Position) {
	b.at = b.source
	b.at.column = position.Column
}

func (b *builder) failf(advice, format string, args ...any) Expr {
	if b.err == nil {
		b.err = b.at.errorf(advice, format, args...)
	}
	return One
}

// checked refuses a number that is not finite.
func (b *builder) checked(e Expr) Expr {
	if x, constant := b.Value(e); constant && !finite(x) {
		return b.failf("", "the value is not finite")
	}
	return e
}

func (b *builder) sum(s *sum) Expr {
	e := b.product(&s.First)
	for _, next := range s.Rest {
		operand := b.product(&next.Product)
		b.moveTo(next.Pos)
		if next.Sign == "+" {
			e = b.checked(b.Add(e, operand))
		} else {
			e = b.checked(b.Sub(e, operand))
		}
	}
	return e
}

func (b *builder) product(p *product) Expr {
	e := b.signedPower(&p.First)
	for _, next := range p.Rest {
		operand := b.signedPower(&next.Power)
		b.moveTo(next.Pos)
		switch {
		case next.Sign == "*":
			e = b.checked(b.Mul(e, operand))
		case operand == Zero:
			e = b.failf("", "division by zero")
		default:
			e = b.checked(b.div(e, operand))
		}
	}
	return e
}

func (b *builder) signedPower(p *signedPower) Expr {
	e := b.checked(b.atom(&p.Base))
	if p.Exponent != nil {
		exponent := b.signedPower(p.Exponent)
		b.moveTo(p.Base.Pos)
		e = b.checked(b.power(e, exponent))
	}
	if strings.Count(p.Signs, "-")%2 == 1 {
		return b.negate(e)
	}
	return e
}

func (b *builder) atom(a *atom) Expr {
	b.moveTo(a.Pos)
	switch {
	case a.Inner != nil:
		return b.sum(a.Inner)
	case a.Arguments != nil:
		return b.call(a)
	case a.Name != "":
		return b.name(a.Name)
	}
	x, _ := strconv.ParseFloat(a.Number, 64) // too large a number is infinite, and then refused
	return b.Number(x)
}

func (b *builder) name(name string) Expr {
	if e, ok := b.scope.Names[name]; ok {
		return e
	}
	if x, ok := builtIn[name]; ok {
		return b.Number(x)
	}
	if _, ok := b.function(name); ok {
		return b.failf("; write "+name+"(…)", "the function %s has no argument", name)
	}
	advice := ""
	if b.scope.Advice != nil {
		advice = b.scope.Advice(name)
	}
	names := append(slices.Sorted(maps.Keys(b.scope.Names)), "pi")
	return b.failf(cmp.Or(advice, b.adviceOnProduct(name), hint(name, names)), "unknown name %q", name)
}

// adviceOnProduct notices two names that were written side by side, as in uu_x.
func (b *builder) adviceOnProduct(name string) string {
	for cut := range name {
		_, left := b.scope.Names[name[:cut]]
		_, right := b.scope.Names[name[cut:]]
		if right && (left || builtIn[name[:cut]] == math.Pi) {
			return suggest.Offer(name[:cut] + "*" + name[cut:])
		}
	}
	return ""
}

// hint offers the nearest name, or else lists the first few.
func hint(typed string, names []string) string {
	const most = 30
	listed := strings.Join(names[:min(len(names), most)], ", ")
	if len(names) > most {
		listed += ", …"
	}
	return cmp.Or(suggest.Hint(typed, names), "; known here are "+listed)
}

func (b *builder) function(name string) (Function, bool) {
	if f, ok := b.scope.Functions[name]; ok {
		return f, true
	}
	f, ok := functions[name]
	return f, ok
}

func (b *builder) call(a *atom) Expr {
	f, known := b.function(a.Name)
	_, isName := b.scope.Names[a.Name]
	switch {
	case !known && (isName || builtIn[a.Name] != 0):
		advice := "; it stands without arguments, and a product is written with *"
		if isName && b.scope.AdviceOnCall != nil {
			advice += b.scope.AdviceOnCall(a.Name)
		}
		return b.failf(advice, "%s is no function", a.Name)
	case !known:
		names := slices.AppendSeq(slices.Collect(maps.Keys(functions)), maps.Keys(b.scope.Functions))
		slices.Sort(names)
		return b.failf(hint(strings.Replace(a.Name, "arc", "a", 1), names), "unknown function %q", a.Name)
	case len(a.Arguments) != f.arity:
		return b.failf("", "%s takes %s, not %d,", a.Name, [...]string{1: "one argument", "two arguments", "three arguments"}[f.arity], len(a.Arguments))
	}
	arguments := make([]Expr, f.arity)
	for k := range arguments {
		arguments[k] = b.sum(&a.Arguments[k])
	}
	b.moveTo(a.Pos)
	return f.build(b.Graph, arguments)
}
