package equation

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/internal/suggest"
	"github.com/gradus/gradus/model/formula"
)

// A partial is a derivative by the variables i ≤ j, of which i or both may be none.
type partial struct{ i, j int }

const none = -1

var noDerivative = partial{none, none}

// by returns p differentiated once more. It must not be of the second order.
func (p partial) by(v int) partial { return partial{min(p.j, v), max(p.j, v)} }

func (p partial) order() int { return min(p.i+1, 1) + min(p.j+1, 1) }

func (p partial) compare(q partial) int { return cmp.Or(p.i-q.i, p.j-q.j) }

// A quantity is a derivative of an output of the network. Side 1 is the point on the
// opposite face, which a periodic condition compares with.
type quantity struct {
	side, output int
	partial
}

// A system holds the meaning of an equation's names.
type system struct {
	*formula.Graph
	variables []formula.Variable
	names     []string       // of the unknowns
	unknowns  []formula.Expr // in terms of the variables and the network's outputs
	features  []formula.Expr

	// Each scope extends the one before.
	constants, coordinates, all formula.Scope

	quantities map[formula.Expr]quantity // the graph's inputs that come from the network
	solution   *operator                 // whose residuals are the unknowns themselves
}

func newSystem(spec Spec) (*system, error) {
	err := cmp.Or(
		countError("domain", "variables", len(spec.Domain), 1, maxVariables),
		countError("unknowns", "unknowns", len(spec.Unknowns), 1, maxUnknowns),
		countError("holds", "equations", len(spec.Holds), 1, 2*maxUnknowns),
		countError("features", "features", len(spec.Features), 0, maxFeatures),
		countError("constants", "constants", len(spec.Constants), 0, maxConstants))
	if err != nil {
		return nil, err
	}
	s := &system{Graph: formula.NewGraph(), names: spec.Unknowns, quantities: map[formula.Expr]quantity{}}
	if s.constants, err = s.Constants("constants", spec.Constants); err != nil {
		return nil, err
	}
	if s.variables, s.coordinates, err = s.Variables("domain", spec.Domain, s.constants); err != nil {
		return nil, err
	}
	if err := cmp.Or(s.readFeatures(spec.Features), s.readForm(spec.Form)); err != nil {
		return nil, err
	}
	if err := s.declareUnknowns(); err != nil {
		return nil, err
	}
	s.solution = s.newOperator(s.unknowns, nil)
	return s, nil
}

func countError(key, things string, count, least, most int) error {
	switch {
	case count < least:
		return settings.Errorf(key, "is empty")
	case count > most:
		return settings.Errorf(key, "has %d %s, past the limit of %d", count, things, most)
	}
	return nil
}

// item returns the key of item i of a list, which may have been written bare if it is the only one.
func item(key string, i, count int) string {
	if count == 1 {
		return key
	}
	return settings.Join(key, strconv.Itoa(i+1))
}

// input returns the graph's input for a quantity.
func (s *system) input(q quantity) formula.Expr {
	e := s.Input(fmt.Sprint("network ", q))
	s.quantities[e] = q
	return e
}

// fromNetwork returns the inputs of some expressions that come from the network.
func (s *system) fromNetwork(exprs ...formula.Expr) []formula.Expr {
	return slices.DeleteFunc(s.Inputs(exprs...), func(e formula.Expr) bool {
		_, ok := s.quantities[e]
		return !ok
	})
}

// differentiate applies the chain rule through the network's outputs.
func (s *system) differentiate(e formula.Expr, p partial) formula.Expr {
	for _, v := range []int{p.i, p.j} {
		if v == none {
			continue
		}
		ofInputs := map[formula.Expr]formula.Expr{s.variables[v].Expr: formula.One}
		for _, input := range s.fromNetwork(e) {
			q := s.quantities[input]
			ofInputs[input] = s.input(quantity{q.side, q.output, q.by(v)})
		}
		e = s.Derivative(e, ofInputs)
	}
	return e
}

func (s *system) readFeatures(formulas []string) error {
	for i, text := range formulas {
		e, err := s.Parse(item("features", i, len(formulas)), text, s.coordinates)
		if err != nil {
			return err
		}
		s.features = append(s.features, e)
	}
	if len(formulas) == 0 {
		for _, v := range s.variables {
			s.features = append(s.features, v.Expr)
		}
	}
	return nil
}

// perUnknown reads a setting with a formula for the only unknown, or for some of
// several. It calls read with each, and with the key for its errors.
func (s *system) perUnknown(key string, value settings.Value, read func(unknown int, key, text string) error) error {
	formulas, err := byKey(key, value)
	if err != nil {
		return err
	}
	switch text, bare := formulas[""]; {
	case bare && len(s.names) == 1:
		return read(0, key, text)
	case bare:
		return settings.Errorf(key, "with several unknowns, say whose formula it is, as in {%s: …}", s.names[0])
	}
	for _, name := range slices.Sorted(maps.Keys(formulas)) {
		k := slices.Index(s.names, name)
		if k < 0 {
			return settings.Errorf(settings.Join(key, name), "%q is none of the unknowns, %s%s", name, strings.Join(s.names, ", "), suggest.Hint(name, s.names))
		}
		if err := read(k, settings.Join(key, name), formulas[name]); err != nil {
			return err
		}
	}
	return nil
}

func (s *system) readForm(form settings.Value) error {
	for k := range s.names {
		s.unknowns = append(s.unknowns, s.input(quantity{0, k, noDerivative}))
	}
	return s.perUnknown("form", form, func(k int, key, text string) (err error) {
		scope := s.coordinates.Clone()
		if err := scope.Declare(s.keyOfClash("N", key), "N", s.unknowns[k]); err != nil {
			return err
		}
		s.unknowns[k], err = s.Parse(key, text, scope)
		if err == nil && len(s.fromNetwork(s.unknowns[k])) == 0 {
			return settings.Errorf(key, "does not depend on N, the network's output")
		}
		return err
	})
}

// declareUnknowns gives names to the unknowns and their derivatives: u, u_x, u_xy and u_yx.
func (s *system) declareUnknowns() error {
	s.all = s.coordinates.Clone()
	var errs []error
	for k, name := range s.names {
		declare := func(name string, p partial) {
			errs = append(errs, s.all.Declare(s.keyOfClash(name, "unknowns"), name, s.differentiate(s.unknowns[k], p)))
		}
		declare(name, noDerivative)
		for i, first := range s.variables {
			declare(name+"_"+first.Name, noDerivative.by(i))
			for j, second := range s.variables {
				declare(name+"_"+first.Name+second.Name, noDerivative.by(i).by(j))
			}
		}
	}
	s.all.Advice, s.all.AdviceOnCall = s.adviceOnName, s.adviceOnCall
	return cmp.Or(errs...)
}

// keyOfClash returns the setting to blame if the name that key declares is taken.
func (s *system) keyOfClash(name, key string) string {
	if _, constant := s.constants.Names[name]; constant {
		return settings.Join("constants", name)
	}
	return key
}

func (s *system) adviceOnCall(name string) string {
	if _, known := s.coordinates.Names[name]; known {
		return ""
	}
	return fmt.Sprintf("; a value at one place is a condition with at, as in {at: {%s: %.6g}, holds: %s = 0}", s.variables[0].Name, s.variables[0].Low, name)
}

func (s *system) adviceOnName(name string) string {
	higher := regexp.MustCompile(fmt.Sprintf(`^(%s)_(%s){3,}$`, strings.Join(s.names, "|"), strings.Join(s.variableNames(), "|")))
	if higher.MatchString(name) {
		return "; derivatives go up to the second, so make a lower one an unknown of its own, as in v = u_x"
	}
	if unknown, ok := strings.CutPrefix(name, "d"); ok && slices.Contains(s.names, unknown) {
		return fmt.Sprintf("; a derivative is written %s_%s", unknown, s.variables[0].Name)
	}
	unknown, by, _ := strings.Cut(name, "_")
	holdsVariable := slices.ContainsFunc(s.variables, func(v formula.Variable) bool { return strings.Contains(by, v.Name) })
	if slices.Contains(s.names, unknown) && by != "" && !holdsVariable {
		if half := by[:len(by)/2]; half+half == by {
			by = half
		}
		return fmt.Sprintf("; %s is no variable of the domain, which has %s", by, strings.Join(s.variableNames(), ", "))
	}
	return ""
}

func (s *system) variableNames() (names []string) {
	for _, v := range s.variables {
		names = append(names, v.Name)
	}
	return names
}

// variable returns the number of the variable that a setting names.
func (s *system) variable(key, name string) (int, error) {
	names := s.variableNames()
	if v := slices.Index(names, name); v >= 0 {
		return v, nil
	}
	return 0, settings.Errorf(key, "%q is none of the domain's variables, %s%s", name, strings.Join(names, ", "), suggest.Hint(name, names))
}
