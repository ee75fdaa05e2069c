package settings

import (
	"encoding"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// A Value is a setting that may be anything, held as compact JSON.
type Value string

// MarshalJSON returns the JSON that v holds.
func (v Value) MarshalJSON() ([]byte, error) {
	if v == "" {
		return []byte("null"), nil
	}
	return []byte(v), nil
}

// SetText sets v from a scalar as a user types it, or from a list of scalars
// in brackets. In place of a struct, the text sets its shorthand field.
func SetText(v reflect.Value, text string) error {
	if IsText(v.Type()) {
		return v.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	}
	switch {
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return SetText(v.Elem(), text)
	case v.Kind() == reflect.Slice:
		return setList(v, text)
	case v.Kind() == reflect.Struct && Shorthand(v.Type()) != nil:
		return SetText(v.FieldByIndex(Shorthand(v.Type()).Index), text)
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Kind() == reflect.Bool:
		return setBool(v, text)
	case v.CanInt() || v.CanUint():
		return setWhole(v, text)
	case v.CanFloat():
		x, err := ParseNumber(text)
		v.SetFloat(x)
		return err
	default:
		return fmt.Errorf("expected keys with values, found %q", text)
	}
	return nil
}

func setList(v reflect.Value, text string) error {
	items := strings.FieldsFunc(strings.Trim(text, "[] "), func(r rune) bool { return r == ',' })
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if err := SetText(v.Index(i), strings.TrimSpace(item)); err != nil {
			return err
		}
	}
	return nil
}

func setBool(v reflect.Value, text string) error {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		v.SetBool(true)
	case "false", "no", "off":
		v.SetBool(false)
	default:
		return fmt.Errorf("expected true or false, found %q", text)
	}
	return nil
}

// decimal leaves out what strconv and YAML 1.1 read in other bases.
var decimal = regexp.MustCompile(`^[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d{1,4})?$`)

// ParseNumber reads a decimal number, or an infinity as YAML, JSON or Go write it.
func ParseNumber(text string) (float64, error) {
	switch strings.ToLower(strings.TrimPrefix(text, "+")) {
	case "inf", ".inf", "infinity":
		return math.Inf(1), nil
	case "-inf", "-.inf", "-infinity":
		return math.Inf(-1), nil
	}
	if !decimal.MatchString(text) {
		if decimal.MatchString(strings.Replace(text, ",", ".", 1)) {
			return 0, fmt.Errorf("expected a number, found %q; write decimals with a point, and thousands without a comma", text)
		}
		return 0, fmt.Errorf("expected a number, found %q", text)
	}
	x, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	if err != nil {
		return 0, fmt.Errorf("%s is too large", text)
	}
	if x == 0 {
		return 0, nil // −0 would be a second spelling of the same setting
	}
	return x, nil
}

// setWhole reads exactly, so that 1e4 is 10000 and 010 is 10. It refuses 2.7,
// and 10.000, which in much of the world is ten thousand.
func setWhole(v reflect.Value, text string) error {
	if n, err := strconv.ParseInt(text, 10, 32); err == nil && v.CanInt() && !v.OverflowInt(n) {
		v.SetInt(n)
		return nil
	}
	var exact big.Rat
	ok := len(text) < 100 && decimal.MatchString(text) && !strings.HasSuffix(text, ".000")
	if ok {
		_, ok = exact.SetString(strings.ReplaceAll(text, "_", ""))
	}
	if !ok || !exact.IsInt() {
		return fmt.Errorf("expected a whole number, found %q", text)
	}
	switch n := exact.Num(); {
	case v.CanInt() && n.IsInt64() && !v.OverflowInt(n.Int64()):
		v.SetInt(n.Int64())
	case v.CanUint() && n.IsUint64() && !v.OverflowUint(n.Uint64()):
		v.SetUint(n.Uint64())
	case v.CanUint() && n.Sign() < 0:
		return fmt.Errorf("must be at least 0, not %s", text)
	default:
		return fmt.Errorf("%s is too large", text)
	}
	return nil
}

// FormatNumber returns the shortest text that reads back as x: 0.001, 1e-6, 250.
func FormatNumber(x float64) string {
	if size := math.Abs(x); size == 0 || 1e-4 <= size && size < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return exponents.Replace(strconv.FormatFloat(x, 'e', -1, 64))
}

var exponents = strings.NewReplacer("e-0", "e-", "e+", "e", "+Inf", "inf", "-Inf", "-inf")

// A Range is an interval of numbers.
type Range struct {
	Low, High         float64
	LowOpen, HighOpen bool
}

var interval = regexp.MustCompile(`^([\[(])\s*(\S+?)\s*,\s*(\S+?)\s*([\])])$`)

func parseRange(text string) (*Range, error) {
	if parts := interval.FindStringSubmatch(text); parts != nil {
		low, errLow := ParseNumber(parts[2])
		high, errHigh := ParseNumber(parts[3])
		if errLow == nil && errHigh == nil && low <= high {
			return &Range{low, high, parts[1] == "(", parts[4] == ")"}, nil
		}
	}
	return nil, fmt.Errorf("range %q is not an interval such as [0,1)", text)
}

// Contains reports whether x lies in r. A nil Range holds the finite numbers.
func (r *Range) Contains(x float64) bool {
	if r == nil {
		return math.Abs(x) <= math.MaxFloat64
	}
	return (r.Low < x || r.Low == x && !r.LowOpen) && (x < r.High || x == r.High && !r.HighOpen)
}

// String says the range in words: "above 0 and at most 1". It is empty for
// a range without a finite end.
func (r *Range) String() string {
	if r == nil {
		return "finite"
	}
	var ends []string
	if !math.IsInf(r.Low, 0) {
		ends = append(ends, map[bool]string{false: "at least ", true: "above "}[r.LowOpen]+FormatNumber(r.Low))
	}
	if !math.IsInf(r.High, 0) {
		ends = append(ends, map[bool]string{false: "at most ", true: "below "}[r.HighOpen]+FormatNumber(r.High))
	}
	return strings.Join(ends, " and ")
}
