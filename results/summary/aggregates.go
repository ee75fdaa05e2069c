package summary

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"slices"

	"modernc.org/sqlite"
)

// SQL gets the tables' own statistics: median(x), quantile(x, p) and stddev(x).
// Like avg, they skip NULL and also serve as window functions.
func init() {
	register := func(name string, arguments int32, of func(sorted []float64, p float64) float64) {
		sqlite.MustRegisterFunction(name, &sqlite.FunctionImpl{NArgs: arguments, Deterministic: true,
			MakeAggregate: func(sqlite.FunctionContext) (sqlite.AggregateFunction, error) {
				return &aggregate{name: name, of: of}, nil
			}})
	}
	register("quantile", 2, Quantile)
	register("median", 1, func(sorted []float64, _ float64) float64 { return Median(sorted) })
	register("stddev", 1, func(sorted []float64, _ float64) float64 {
		mean, deviation := MeanDeviation(sorted)
		if math.IsInf(mean, 0) { // NULL would hide a lost run, and sort first
			return math.Inf(1)
		}
		return deviation
	})
}

type aggregate struct {
	name   string
	of     func(sorted []float64, p float64) float64
	values []float64
	p      float64
}

func number(value driver.Value) (x float64, ok bool) {
	if whole, ok := value.(int64); ok {
		return float64(whole), true
	}
	x, ok = value.(float64)
	return x, ok
}

func (a *aggregate) Step(_ *sqlite.FunctionContext, args []driver.Value) error {
	if len(args) > 1 {
		p, ok := number(args[1])
		if !ok || p < 0 || p > 1 || len(a.values) > 0 && p != a.p {
			return errors.New("the second argument of quantile is one number from 0 to 1, such as 0.25")
		}
		a.p = p
	}
	if x, ok := number(args[0]); ok {
		a.values = append(a.values, x)
	} else if args[0] != nil {
		return fmt.Errorf("%s takes numbers, and met the text %.40q", a.name, args[0])
	}
	return nil
}

func (a *aggregate) WindowInverse(_ *sqlite.FunctionContext, args []driver.Value) error {
	if x, ok := number(args[0]); ok {
		at := slices.Index(a.values, x)
		a.values = slices.Delete(a.values, at, at+1)
	}
	return nil
}

// WindowValue returns NaN where there is no answer, which SQLite reads as NULL.
func (a *aggregate) WindowValue(*sqlite.FunctionContext) (driver.Value, error) {
	slices.Sort(a.values)
	return a.of(a.values, a.p), nil
}

func (*aggregate) Final(*sqlite.FunctionContext) {}
