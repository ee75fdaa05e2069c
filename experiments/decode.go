package experiments

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gradus/gradus/internal/lists"
	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/internal/suggest"
)

var anyType = reflect.TypeFor[settings.Value]()

// read decodes n into the value at ptr, and reports whether it found no fault.
// A nil node leaves the value alone.
func (d *decoder) read(n *node, path string, ptr any) bool {
	before := d.count
	if n != nil {
		d.value(n, path, reflect.ValueOf(ptr).Elem(), &settings.Field{})
	}
	return d.count == before
}

// check reads n, fills in the defaults, and applies the rules across keys.
func (d *decoder) check(n *node, path string, ptr any) bool {
	before := d.count
	if d.read(n, path, ptr) {
		d.report(n, path, settings.Check(ptr))
	}
	return d.count == before
}

// value decodes n into v, which is the setting f or a part of it.
func (d *decoder) value(n *node, path string, v reflect.Value, f *settings.Field) {
	t := v.Type()
	switch {
	case t == anyType:
		v.SetString(string(n.appendJSON(nil)))
	case f.Off && n.isOff():
		v.SetZero()
	case n.kind == empty:
		d.emptyValue(n, path, f)
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		d.value(n, path, v.Elem(), f)
	case settings.IsGroup(t):
		d.group(n.spelledOut(t), path, v)
	case t.Kind() == reflect.Slice && !settings.IsText(t):
		d.list(n, path, v, f)
	case t.Kind() == reflect.Map && !settings.IsText(t):
		d.dictionary(n, path, v, f)
	case n.kind == list:
		d.failf(n.at, path, "expected one value, found the list %v; a list is an axis only under grid or tune", n)
	case d.expect(n, path, scalar):
		err := settings.SetText(v, n.text)
		if err == nil {
			err = f.Admits(v)
		}
		if err != nil && f.Single {
			d.failf(n.at, path, "%v%s", err, bracketAdvice(n.text))
		} else if err != nil {
			d.failf(n.at, path, "%v", err)
		}
	}
}

// isOff also takes false, which is what YAML 1.1 tools make of off.
func (n *node) isOff() bool {
	return n.kind == scalar && (strings.EqualFold(n.text, "off") || strings.EqualFold(n.text, "false"))
}

func (d *decoder) emptyValue(n *node, path string, f *settings.Field) {
	switch {
	case f.Off:
		d.failf(n.at, path, "has no value; give one, or write off")
	case n.text != "" && f.Type != nil && settings.Element(f.Type).Kind() == reflect.String:
		d.failf(n.at, path, "has no value; for the word, write %q in quotes", n.text)
	default:
		d.failf(n.at, path, "has no value; give one, or leave it out")
	}
}

// expect reports whether n is of the wanted kind, and records a fault if it is
// of another.
func (d *decoder) expect(n *node, path string, want kind) bool {
	switch {
	case n == nil:
		return false
	case n.kind == want:
		return true
	case n.kind == empty:
		d.emptyValue(n, path, &settings.Field{})
	default:
		kinds := [...]string{scalar: "one value", list: "a list in [brackets]", mapping: "keys with values"}
		d.failf(n.at, path, "expected %s, found %q%s", kinds[want], n.String(), colonAdvice(n.text))
	}
	return false
}

func bracketAdvice(text string) string {
	if strings.Contains(text, ",") {
		return "; a list goes in [brackets]"
	}
	return ""
}

// commaAdvice notices the second half of a formula that YAML has cut at a comma.
func commaAdvice(text string) string {
	if strings.Count(text, ")") > strings.Count(text, "(") {
		return "; within {…}, a formula with a comma needs quotes"
	}
	return ""
}

// equationAdvice notices an equation that a comma has cut off from another.
func equationAdvice(path, key string) string {
	if strings.HasPrefix(path, "equation") && strings.Contains(key, "=") {
		return "; equations stand under holds, and several in [brackets], as in holds: [u = 0, u_x = 1]"
	}
	return ""
}

func colonAdvice(text string) string {
	if strings.Contains(text, ":") {
		return "; a colon needs a space after it"
	}
	return ""
}

// items returns the elements of n, up to the limit.
func (d *decoder) items(n *node, path string) []*node {
	items := n.elements()
	if len(items) > maxItems {
		d.failf(n.at, path, "has %d entries, past the limit of %d", len(items), maxItems)
		return items[:1]
	}
	return items
}

func (d *decoder) list(n *node, path string, v reflect.Value, f *settings.Field) {
	if !f.Single && !d.expect(n, path, list) {
		return
	}
	items := n.elements()
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		d.value(item, path, v.Index(i), f)
	}
}

func (d *decoder) dictionary(n *node, path string, v reflect.Value, f *settings.Field) {
	if !d.expect(n, path, mapping) {
		return
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, p := range n.pairs {
		item := reflect.New(v.Type().Elem()).Elem()
		d.value(p.value, settings.Join(path, p.key.text), item, f)
		v.SetMapIndex(reflect.ValueOf(p.key.text).Convert(v.Type().Key()), item)
	}
}

func (d *decoder) group(n *node, path string, v reflect.Value) {
	if !d.expect(n, path, mapping) {
		return
	}
	for _, p := range n.pairs {
		switch f := settings.Lookup(v.Type(), p.key.text); {
		case f == nil:
			d.unknownKey(p.key, path, "unknown key", v.Type())
		case f.NamedBy != "" && p.value.kind == mapping:
			d.namedNumber(p.value, settings.Join(path, f.Key), v, f)
		default:
			d.value(p.value, settings.Join(path, f.Key), v.FieldByIndex(f.Index), f)
		}
	}
}

// namedNumber decodes the setting f of a group from a mapping such as {test_rmse: 0.1}.
func (d *decoder) namedNumber(n *node, path string, group reflect.Value, f *settings.Field) {
	if len(n.pairs) != 1 {
		d.failf(n.at, path, "expected a number, or one score with its number, such as {validation_rmse: 0.1}")
		return
	}
	name := settings.Lookup(group.Type(), f.NamedBy)
	d.value(n.pairs[0].key, path, group.FieldByIndex(name.Index), name)
	d.value(n.pairs[0].value, path, group.FieldByIndex(f.Index), f)
}

// unknownKey names the nearest key of the structs in which key may stand, or the
// section in which it belongs.
func (d *decoder) unknownKey(key *node, path, problem string, structs ...reflect.Type) {
	if d.full() {
		d.count++
		return
	}
	var valid []string
	for _, t := range structs {
		valid = append(valid, settings.Keys(t)...)
	}
	word := ourWord(key.text, structs...)
	nearest := suggest.Nearest(word, valid)
	if word != key.text && nearest != word {
		nearest = "" // the key is understood, and is not among these
	}
	hint := suggest.Offer(nearest)
	if home := ending(word, pathsOf("", documentType)); home != "" && !resembles(word, nearest) {
		cut := strings.LastIndex(home, ".")
		hint = fmt.Sprintf("; %s belongs under %s", home[cut+1:], home[:cut])
	}
	if word == "tune" && strings.Contains(path, "stages.") {
		hint = "; tune stands beside stages, as in tune: {stages.1.step: [0.01, 0.1]}"
	}
	d.failf(key.at, path, "%s %q%s", problem, key.text, cmp.Or(colonAdvice(key.text), commaAdvice(key.text), equationAdvice(path, key.text), hint))
}

// ourWord translates the last key of a dotted path from another tool's words,
// looking first among the keys of the given structs.
func ourWord(path string, structs ...reflect.Type) string {
	var aliases []settings.Alias
	for _, t := range structs {
		aliases = append(aliases, settings.KeyAliases(t)...)
	}
	last := strings.LastIndex(path, ".") + 1
	return path[:last] + settings.OurWord(path[last:], slices.Concat(aliases, stepAliases, settings.KeyAliases(documentType)))
}

// stepAliases hold for every method that has a step.
var stepAliases = []settings.Alias{{Name: "lr", Ours: "step"}, {Name: "learning_rate", Ours: "step"}, {Name: "learning_rate_init", Ours: "step"}}

// resembles reports whether one name starts with the other, as seed and seeds.
func resembles(a, b string) bool {
	return b != "" && (strings.HasPrefix(a, b) && !strings.Contains(a, ".") || strings.HasPrefix(b, a))
}

// ending returns the shallowest dotted path that ends in key, or "".
func ending(key string, paths []string) (found string) {
	for _, path := range paths {
		depth := strings.Count(path, ".")
		if depth > 0 && strings.HasSuffix("."+path, "."+key) && (found == "" || depth < strings.Count(found, ".")) {
			found = path
		}
	}
	return found
}

// pathsOf lists the dotted paths of the settings in struct type t.
func pathsOf(prefix string, t reflect.Type) []string {
	return lists.Map(settings.Flatten(prefix, t), func(f settings.Field) string { return f.Key })
}

// reaches reports whether keys lead to a setting inside a t.
func reaches(t reflect.Type, keys []string) bool { return typeAt(t, keys) != nil }

// typeAt returns the type of the setting to which keys lead inside a t, or nil.
func typeAt(t reflect.Type, keys []string) reflect.Type {
	switch {
	case len(keys) == 0 || t == anyType:
		return t
	case settings.IsText(t):
	case t.Kind() == reflect.Map, t.Kind() == reflect.Slice && wholePart.MatchString(keys[0]):
		return typeAt(t.Elem(), keys[1:])
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Pointer:
		return typeAt(t.Elem(), keys)
	case t.Kind() == reflect.Struct && settings.Lookup(t, keys[0]) != nil:
		f := settings.Lookup(t, keys[0])
		if f.NamedBy != "" && len(keys) == 2 {
			return f.Type
		}
		return typeAt(f.Type, keys[1:])
	}
	return nil
}
