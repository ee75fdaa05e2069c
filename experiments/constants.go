package experiments

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gradus/gradus/internal/suggest"
	"github.com/gradus/gradus/model/formula"
)

// constants finds those that a grid or --set introduces and that no formula of any cell
// uses. They change nothing, and so are most likely misspelt.
type constants struct {
	declared   map[string]bool  // by the file's own tasks
	introduced map[string]place // the others
	used       map[string]bool
}

// formulasOf returns the part of a task that holds its formulas and their constants.
func formulasOf(task *node) *node { return cmp.Or(task.get("generate"), task) }

// newConstants takes the file before any --set has changed it.
func newConstants(root *node) *constants {
	c := &constants{map[string]bool{}, map[string]place{}, map[string]bool{}}
	for _, key := range taskKeys {
		for _, task := range slices.Concat(root.get(key).elements(), root.get(section(key).plural()).elements()) {
			for _, p := range formulasOf(task).get("constants").members() {
				c.declared[p.key.text] = true
			}
		}
	}
	return c
}

// add takes the task of a cell.
func (c *constants) add(task *node) {
	formulas := formulasOf(task)
	for _, p := range formulas.get("constants").members() {
		if _, seen := c.introduced[p.key.text]; !seen && !c.declared[p.key.text] {
			c.introduced[p.key.text] = p.key.at
		}
	}
	c.addUses(formulas.without("name"))
}

func (c *constants) addUses(n *node) {
	for _, word := range formula.Words(n.text) {
		c.used[word] = true
	}
	for _, item := range n.items {
		c.addUses(item)
	}
	for _, p := range n.pairs {
		c.addUses(p.value)
	}
}

func (d *decoder) checkConstants() {
	c := d.constants
	for _, name := range slices.Sorted(maps.Keys(c.introduced)) {
		if !c.used[name] {
			d.failf(c.introduced[name], "", "no formula uses the constant %q, so it would change nothing%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(c.declared))))
		}
	}
}
