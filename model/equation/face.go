package equation

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/model/formula"
)

// A face is a part of the domain on which some equations hold. Each is a term of
// the objective. The first face is the whole domain.
type face struct {
	*operator
	name   string          // "equation", "t=0" or "periodic_x"
	fixed  map[int]float64 // the variables that have one value on it
	weight float64
}

// readFaces returns the equations and the conditions.
func (s *system) readFaces(spec Spec) ([]face, error) {
	equations, err := s.readEquations("holds", spec.Holds)
	if err != nil {
		return nil, err
	}
	for k, name := range s.names {
		if !slices.ContainsFunc(s.fromNetwork(equations...), func(e formula.Expr) bool { return s.quantities[e].output == k }) {
			return nil, settings.Errorf("unknowns", "%s is in none of the equations", name)
		}
	}
	faces := []face{{s.newOperator(equations, nil), "equation", nil, spec.Weight}}
	terms := len(equations)
	for i, c := range spec.Conditions {
		key := fmt.Sprint("conditions.", i+1)
		var more []face
		if len(c.Periodic) > 0 {
			more, err = s.periodicFaces(key, c, equations)
		} else {
			more, err = s.conditionFaces(key, c)
		}
		if err != nil {
			return nil, err
		}
		for _, f := range more {
			faces, terms = append(faces, f), terms+f.residuals()
		}
		if terms > maxTerms {
			return nil, tooManyTerms(key)
		}
	}
	return faces, nil
}

func tooManyTerms(key string) error {
	return settings.Errorf(key, "brings the equations and the faces of conditions past the limit of %d", maxTerms)
}

func (s *system) readEquations(key string, formulas []string) (residuals []formula.Expr, err error) {
	if len(formulas) > maxTerms {
		return nil, tooManyTerms(key)
	}
	for i, text := range formulas {
		at := item(key, i, len(formulas))
		e, err := s.ParseEquation(at, text, s.all)
		if err != nil {
			return nil, err
		}
		if len(s.fromNetwork(e)) == 0 {
			return nil, settings.Errorf(at, "%q does not depend on %s", text, strings.Join(s.names, " or "))
		}
		if err := s.checkDerivatives(text, e); err != nil {
			return nil, err
		}
		residuals = append(residuals, e)
	}
	return residuals, nil
}

// checkDerivatives refuses a residual that differentiates an unknown by a variable which
// is in neither the features nor its form.
func (s *system) checkDerivatives(text string, residual formula.Expr) error {
	read := s.Inputs(s.features...)
	for _, input := range s.fromNetwork(residual) {
		q := s.quantities[input]
		for _, v := range []int{q.i, q.j} {
			if v == none || slices.Contains(read, s.variables[v].Expr) || slices.Contains(s.Inputs(s.unknowns[q.output]), s.variables[v].Expr) {
				continue
			}
			return settings.Errorf("features", "%q needs a derivative of %s by %s, which is zero, since neither the features nor the form hold %[3]s; add it to the features",
				text, s.names[q.output], s.variables[v].Name)
		}
	}
	return nil
}

// conditionFaces returns a face for each combination of the values under at.
func (s *system) conditionFaces(key string, c Condition) ([]face, error) {
	residuals, err := s.readEquations(key+".holds", c.Holds)
	if err != nil {
		return nil, err
	}
	faces := []face{{s.newOperator(residuals, nil), "", map[int]float64{}, c.Weight}}
	for _, name := range formula.Domain(c.At).Names() {
		at, texts := key+".at."+name, c.At[name]
		v, err := s.variable(at, name)
		switch {
		case err != nil:
			return nil, err
		case len(texts) == 0:
			return nil, settings.Errorf(at, "is empty")
		case len(faces)*len(texts) > maxTerms:
			return nil, tooManyTerms(at)
		}
		values, bothEnds, err := s.readValues(at, texts, s.variables[v])
		if err != nil {
			return nil, err
		}
		if bothEnds && len(c.At) > 1 {
			return nil, ambiguousEnds(at, name, c)
		}
		var product []face
		for _, value := range values {
			for _, f := range faces {
				f.name = strings.TrimPrefix(fmt.Sprintf("%s&%s=%.6g", f.name, name, value), "&")
				f.fixed = maps.Clone(f.fixed)
				f.fixed[v] = value
				product = append(product, f)
			}
		}
		faces = product
	}
	return faces, nil
}

// readValues reads some values of a variable, and tells whether both its ends are among
// them. One that only rounding has put outside, as 3*0.1 is beyond 0.3, becomes the end.
func (s *system) readValues(key string, texts []string, v formula.Variable) (values []float64, bothEnds bool, err error) {
	rounding := float64(1e-14 * max(math.Abs(v.Low), math.Abs(v.High)))
	for _, text := range texts {
		value, err := s.ParseNumber(key, text, s.constants)
		if err != nil {
			return nil, false, err
		}
		if value < v.Low-rounding || value > v.High+rounding {
			return nil, false, settings.Errorf(key, "%s lies outside the domain, where %s runs from %v to %v", text, v.Name, v.Low, v.High)
		}
		values = append(values, min(max(value, v.Low), v.High))
	}
	return values, slices.Min(values) <= v.Low+rounding && slices.Max(values) >= v.High-rounding, nil
}

// ambiguousEnds refuses {x: 0, t: [0, 1]}, which reads as the whole face x = 0, and would
// be only its two corners.
func ambiguousEnds(key, name string, c Condition) error {
	var faces, point []string
	for _, other := range formula.Domain(c.At).Names() {
		values := c.At[other]
		if len(values) == 0 {
			continue
		}
		point = append(point, other+": "+values[0])
		if len(values) == 1 {
			faces = append(faces, other+": "+values[0])
		}
	}
	if faces == nil {
		faces = []string{fmt.Sprintf("%s: [%s]", name, strings.Join(c.At[name], ", "))}
	}
	return settings.Errorf(key, "both ends of %s beside another variable could mean whole faces or only their corners; "+
		"write a condition for each face, without the variables that run along it, as in at: {%s}, or one for each point, as in at: {%s}",
		name, strings.Join(faces, ", "), strings.Join(point, ", "))
}

// periodicFaces makes each unknown the same at both ends of a variable. If the
// equations hold its second derivative by that variable, they have many solutions
// unless the slopes agree too.
func (s *system) periodicFaces(key string, c Condition, equations []formula.Expr) (faces []face, err error) {
	if len(c.Periodic) > len(s.variables) {
		return nil, settings.Errorf(key+".periodic", "lists more variables than the domain has")
	}
	for _, name := range c.Periodic {
		v, err := s.variable(key+".periodic", name)
		if err != nil {
			return nil, err
		}
		opposite := map[formula.Expr]formula.Expr{s.variables[v].Expr: s.Number(s.variables[v].High)}
		var residuals []formula.Expr
		for k, unknown := range s.unknowns {
			matched := []partial{noDerivative}
			if slices.Contains(s.Inputs(equations...), s.input(quantity{0, k, partial{v, v}})) {
				matched = append(matched, noDerivative.by(v))
			}
			for _, p := range matched {
				opposite[s.input(quantity{0, k, p})] = s.input(quantity{1, k, p})
				here := s.differentiate(unknown, p)
				residuals = append(residuals, s.Sub(here, s.Substitute(here, opposite)))
			}
		}
		faces = append(faces, face{s.newOperator(residuals, opposite), "periodic_" + name, map[int]float64{v: s.variables[v].Low}, c.Weight})
	}
	return faces, nil
}

// termNames names the terms of the objective after their faces, with a number where
// several would have one name.
func termNames(faces []face) (names []string) {
	count, seen := map[string]int{}, map[string]int{}
	for _, f := range faces {
		count[f.name] += f.residuals()
		names = append(names, slices.Repeat([]string{f.name}, f.residuals())...)
	}
	for i, name := range names {
		seen[name]++
		if count[name] > 1 {
			names[i] = fmt.Sprintf("%s#%d", name, seen[name])
		}
	}
	return names
}
