package summary

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/random"
)

// Quantile returns the p-quantile of sorted values, or NaN if there are none.
// It interpolates linearly, as NumPy and R do by default, and is infinite only
// if an infinite value has a share in it.
func Quantile(sorted []float64, p float64) float64 {
	if len(sorted) == 0 {
		return math.NaN()
	}
	whole, share := math.Modf(float64(p * float64(len(sorted)-1)))
	i := int(whole)
	if share == 0 {
		return sorted[i]
	}
	return between(sorted[i], sorted[i+1], share)
}

// Median returns the median of sorted values.
func Median(sorted []float64) float64 { return Quantile(sorted, 0.5) }

func between(low, high, share float64) float64 {
	if math.IsInf(low, 0) {
		return low
	}
	return low + float64(share*(high-low))
}

// MeanDeviation returns the mean and the standard deviation (over n − 1). The
// deviation is NaN for a single value, and for an infinite mean.
func MeanDeviation(values []float64) (mean, deviation float64) {
	n := float64(len(values))
	mean = kernel.Sum(values) / n
	if len(values) < 2 || math.IsInf(mean, 0) {
		return mean, math.NaN()
	}
	if slices.Min(values) == slices.Max(values) { // rounding would leave a trace of spread
		return values[0], 0
	}
	centred := make([]float64, len(values))
	for i, x := range values {
		centred[i] = x - mean
	}
	return mean, kernel.Norm(centred) / math.Sqrt(n-1)
}

// Resamples is the number of resamples behind a bootstrap interval.
const Resamples = 10_000

// BootstrapMedian returns the 95% percentile interval of the median of sorted
// values. The same values always give the same interval.
func BootstrapMedian(sorted []float64) (low, high float64) {
	type outcome struct {
		median float64
		times  int
	}
	var outcomes []outcome
	for middle, times := range resampledMiddles(len(sorted)) {
		outcomes = append(outcomes, outcome{between(sorted[middle[0]], sorted[middle[1]], 0.5), times})
	}
	slices.SortFunc(outcomes, func(a, b outcome) int { return cmp.Compare(a.median, b.median) })
	const tail = Resamples / 40
	below := 0
	for _, o := range outcomes {
		if below < tail {
			low = o.median
		}
		if below <= Resamples-tail {
			high = o.median
		}
		below += o.times
	}
	return low, high
}

var middles sync.Map // what resampledMiddles returned, by n

// resampledMiddles counts how often each pair of indices stands in the middle of
// a sorted resample of n. No resample is drawn in full: its k-th index is ⌊nU⌋
// for the k-th smallest U of n uniform numbers, which is Beta(k, n+1−k), and the
// next U is the smallest of n−k uniform numbers above that.
func resampledMiddles(n int) map[[2]int]int {
	if counts, ok := middles.Load(n); ok {
		return counts.(map[[2]int]int)
	}
	source, k := random.New(1, "bootstrap"), (n+1)/2
	index := func(u float64) int { return min(int(u*float64(n)), n-1) }
	counts := map[[2]int]int{}
	for range Resamples {
		u := distuv.Beta{Alpha: float64(k), Beta: float64(n + 1 - k), Src: source}.Rand()
		next := u
		if n%2 == 0 {
			next = between(u, 1, distuv.Beta{Alpha: 1, Beta: float64(n - k), Src: source}.Rand())
		}
		counts[[2]int{index(u), index(next)}]++
	}
	middles.Store(n, counts)
	return counts
}
