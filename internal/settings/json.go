package settings

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// JSON returns the settings of v as a JSON object, in the order of their
// declaration and with every default filled in. Settings that are off or
// automatic are left out, and an infinity is written "Infinity". A struct whose
// default is a word is written as a word where it can be: "tanh" for
// [{"function": "tanh", "slope": 1}].
func JSON(v any) []byte { return complete.append(nil, reflect.ValueOf(v)) }

// Identity is like [JSON], but with sorted keys, and without the settings that
// are cosmetic or at their default. Adding a setting, or moving one within its
// struct, therefore changes no identity.
func Identity(v any) []byte { return identity.append(nil, reflect.ValueOf(v)) }

func hasKeys(t reflect.Type) bool { return IsGroup(t) || t.Kind() == reflect.Map && !IsText(t) }

// A style is a way to write settings as JSON.
type style int

const (
	complete style = iota
	brief          // complete, but with shorthands as users write them
	identity
)

type member struct {
	key   string
	value reflect.Value
	style style
}

// members lists what style s writes of a struct or a map.
func (s style) members(v reflect.Value) []member {
	var list []member
	if v.Kind() == reflect.Map {
		items := entries(v)
		for _, key := range slices.Sorted(maps.Keys(items)) {
			list = append(list, member{key, items[key], s})
		}
		return list
	}
	fields := Fields(v.Type())
	list = slices.Grow(list, len(fields))
	for i := range fields {
		f := &fields[i]
		value := f.in(v)
		absent := value.IsZero() && f.Default == "" && value.Kind() != reflect.Bool
		if absent || s == identity && (f.Cosmetic || f.isDefault(value)) {
			continue
		}
		m := member{f.Key, value, s}
		if s == complete && f.Default != "" && IsGroup(Element(f.Type)) {
			if m.style = brief; f.Single && value.Len() == 1 && shortForm(value.Index(0)).IsValid() {
				m.value = value.Index(0)
			}
		}
		list = append(list, m)
	}
	if s == identity {
		slices.SortFunc(list, func(a, b member) int { return strings.Compare(a.key, b.key) })
	}
	return list
}

// in returns the value of f in a struct, or its default. The result is for reading.
func (f *Field) in(group reflect.Value) reflect.Value {
	if value := group.FieldByIndex(f.Index); !value.IsZero() {
		return value
	}
	return f.initial
}

func (f *Field) isDefault(v reflect.Value) bool {
	if k := v.Kind(); k != reflect.Struct && k != reflect.Slice && k != reflect.Map && k != reflect.Pointer {
		return v.Equal(f.initial)
	}
	return v.IsZero() || bytes.Equal(identity.append(nil, v), identity.append(nil, f.initial))
}

// shortForm returns the shorthand field of v, if all the others are at their defaults.
func shortForm(v reflect.Value) (short reflect.Value) {
	if v.Kind() != reflect.Struct || Shorthand(v.Type()) == nil {
		return short
	}
	for _, f := range Fields(v.Type()) {
		if value := f.in(v); f.Shorthand && !value.IsZero() {
			short = value
		} else if !f.isDefault(value) {
			return reflect.Value{}
		}
	}
	return short
}

func (s style) append(b []byte, v reflect.Value) []byte {
	switch {
	case !v.IsValid():
		return append(b, "null"...)
	case v.Type() == reflect.TypeFor[Value]():
		text, _ := Value(v.String()).MarshalJSON()
		return append(b, text...)
	case IsText(v.Type()):
		return appendText(b, v)
	case v.Kind() == reflect.Pointer:
		return s.append(b, v.Elem())
	case hasKeys(v.Type()):
		return s.appendObject(b, v)
	case v.Kind() == reflect.Slice:
		if v.IsNil() {
			return append(b, "null"...)
		}
		b = append(b, '[')
		for i := range v.Len() {
			b = s.append(separate(b, i), v.Index(i))
		}
		return append(b, ']')
	}
	return appendScalar(b, v)
}

func (s style) appendObject(b []byte, v reflect.Value) []byte {
	if s == brief {
		if short := shortForm(v); short.IsValid() {
			return s.append(b, short)
		}
	}
	b = append(b, '{')
	for i, m := range s.members(v) {
		b = m.style.append(append(AppendString(separate(b, i), m.key), ':'), m.value)
	}
	return append(b, '}')
}

func separate(b []byte, i int) []byte {
	if i > 0 {
		return append(b, ',')
	}
	return b
}

func appendScalar(b []byte, v reflect.Value) []byte {
	switch {
	case v.Kind() == reflect.Bool:
		return strconv.AppendBool(b, v.Bool())
	case v.CanInt():
		return strconv.AppendInt(b, v.Int(), 10)
	case v.CanUint():
		return strconv.AppendUint(b, v.Uint(), 10)
	case !v.CanFloat():
		return AppendString(b, v.String())
	case math.IsInf(v.Float(), 1):
		return append(b, `"Infinity"`...)
	case math.IsInf(v.Float(), -1):
		return append(b, `"-Infinity"`...)
	}
	return append(b, FormatNumber(v.Float())...)
}

// appendText writes a number if the type's text is one, so that SQL can compare it.
func appendText(b []byte, v reflect.Value) []byte {
	held := reflect.New(v.Type())
	held.Elem().Set(v)
	text, _ := held.Interface().(encoding.TextMarshaler).MarshalText() // a value that was read can be written
	if decimal.Match(text) && json.Valid(text) {
		return append(b, text...)
	}
	return AppendString(b, string(text))
}

// AppendString appends text as a JSON string.
func AppendString(b []byte, text string) []byte {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return append(append(append(b, '"'), text...), '"')
	}
	quoted, _ := json.Marshal(text) // cannot fail on a string
	return append(b, quoted...)
}

// FromJSON reads what [JSON] wrote into ptr, and fills in the defaults. An
// unknown key is an error.
func FromJSON(data []byte, ptr any) error {
	err := fromJSON(data, reflect.ValueOf(ptr).Elem())
	Fill(ptr)
	return err
}

func fromJSON(data []byte, v reflect.Value) error {
	data = bytes.TrimSpace(data)
	switch {
	case v.Type() == reflect.TypeFor[Value]():
		v.SetString(string(data))
		return nil
	case string(data) == "null":
		return nil
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return fromJSON(data, v.Elem())
	case hasKeys(v.Type()) && bytes.HasPrefix(data, []byte("{")):
		return objectFromJSON(data, v)
	case v.Kind() == reflect.Slice && bytes.HasPrefix(data, []byte("[")):
		return listFromJSON(data, v)
	}
	text := string(data)
	if strings.HasPrefix(text, `"`) {
		if err := json.Unmarshal(data, &text); err != nil {
			return err
		}
	}
	return SetText(v, text)
}

func listFromJSON(data []byte, v reflect.Value) error {
	var items []json.RawMessage
	if err := json.Unmarshal(data, &items); err != nil {
		return err
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if err := fromJSON(item, v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func objectFromJSON(data []byte, v reflect.Value) error {
	var items map[string]json.RawMessage
	err := json.Unmarshal(data, &items)
	if err != nil {
		return err
	}
	if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
	}
	for _, key := range slices.Sorted(maps.Keys(items)) {
		if v.Kind() == reflect.Map {
			item := reflect.New(v.Type().Elem()).Elem()
			err = fromJSON(items[key], item)
			v.SetMapIndex(reflect.ValueOf(key).Convert(v.Type().Key()), item)
		} else if f := Lookup(v.Type(), key); f != nil {
			err = fromJSON(items[key], v.FieldByIndex(f.Index))
		} else {
			return fmt.Errorf("unknown setting %q", key)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}
