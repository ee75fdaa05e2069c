// Package activation holds the functions that a network's units apply to their
// sums, with three derivatives each. Each is one [Definition] in a file of its
// own, from which follow the setting's allowed values, the schema and the tests.
package activation

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gradus/gradus/internal/settings"
)

// A Table holds arguments z with f(z), f′(z), f″(z) and f‴(z). The slices that are
// in use have one length, and do not overlap.
type Table struct{ Z, F, D1, D2, D3 []float64 }

// A Definition declares an activation function f.
type Definition struct {
	Name      string
	Sloped    bool    // f takes a slope β, and is then f(βz)
	Low, High float64 // bound f
	Gain      float64 // bounds |f′| at β = 1
	// Vanishing is the order of the lowest derivative that is zero wherever it
	// exists, or 0 if none is.
	Vanishing int
	flattest  string // in a mix, the name of the function that Vanishing comes from

	// Aliases are what other tools call it. Their Ours is left out.
	Aliases []settings.Alias

	// evaluate fills t.F and t.D1, and if higher is set t.D2 and t.D3, which it
	// may otherwise use as scratch. A definition gives either this or byOutput.
	evaluate func(t Table, slope float64, higher bool)
	byOutput *byOutput
}

// byOutput declares a function whose derivatives follow from its value, so that a
// layer need keep nothing else.
type byOutput struct {
	value    func(f, z []float64)                // sets f = f(z) at β = 1
	mulFirst func(d, f []float64, slope float64) // multiplies d by f′
	ratio    [2]float64                          // f″/f′ = β·(ratio[0] + ratio[1]·f)
	// scalar returns f and f′ as a function of one number, for single rows.
	scalar func(slope float64) func(z float64) (f, first float64)
}

var definitions = map[string]*Definition{}

func declare(d Definition) *Definition {
	definitions[d.Name] = &d
	return &d
}

// Names returns those of all activation functions, in alphabetical order.
func Names() []string { return slices.Sorted(maps.Keys(definitions)) }

// Aliases returns what other tools call the functions.
func Aliases() (aliases []settings.Alias) {
	for _, name := range Names() {
		for _, alias := range definitions[name].Aliases {
			alias.Ours = name
			aliases = append(aliases, alias)
		}
	}
	return aliases
}

// Lookup returns the definition with the given name, or nil.
func Lookup(name string) *Definition { return definitions[name] }

// Vanishes tells whether the derivative of the given order is zero wherever it exists.
func (d *Definition) Vanishes(order int) bool { return d.Vanishing != 0 && order >= d.Vanishing }

// VanishingName names the function whose derivative vanishes, which in a mix is a group's.
func (d *Definition) VanishingName() string { return cmp.Or(d.flattest, d.Name) }
