package summary

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// ascending returns the indices of values from the least to the greatest.
func ascending(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	return order
}

// rank numbers values from 1 for the least, giving equal values the mean of
// their ranks. It also returns Σ(t³ − t) over the sets of t equal values.
func rank(values []float64) (ranks []float64, ties float64) {
	ranks = make([]float64, len(values))
	order := ascending(values)
	for first, end := 0, 0; first < len(order); first = end {
		for end = first + 1; end < len(order) && values[order[end]] == values[order[first]]; end++ {
		}
		for _, i := range order[first:end] {
			ranks[i] = float64(first+1+end) / 2
		}
		t := end - first
		ties += float64(t*t*t - t)
	}
	return ranks, ties
}

// A SignedRank is the outcome of Wilcoxon's signed-rank test.
type SignedRank struct {
	Above, Below float64 // the rank sums of the positive and the negative differences
	P            float64 // two-sided
}

// Wilcoxon tests whether differences, which may be infinite, lie evenly about
// zero. Zeros are left out. As in SciPy, p is exact for up to 13 differences,
// and for up to 50 without ties or zeros; otherwise it comes from the normal
// approximation, corrected for ties and not for continuity.
func Wilcoxon(differences []float64) SignedRank {
	signed := slices.DeleteFunc(slices.Clone(differences), func(d float64) bool { return d == 0 })
	sizes := make([]float64, len(signed))
	for i, d := range signed {
		sizes[i] = math.Abs(d)
	}
	ranks, ties := rank(sizes)
	test := SignedRank{P: 1}
	for i, d := range signed {
		if d > 0 {
			test.Above += ranks[i]
		} else {
			test.Below += ranks[i]
		}
	}
	n, least := len(signed), min(test.Above, test.Below)
	switch {
	case n == 0:
	case len(differences) <= 13 || n <= 50 && n == len(differences) && ties == 0:
		test.P = min(1, 2*chanceOfSumUpTo(least, ranks))
	default:
		variance := (float64(n*(n+1)*(2*n+1)) - float64(ties/2)) / 24
		test.P = math.Erfc((test.Above + test.Below - float64(2*least)) / 2 / math.Sqrt(2*variance))
	}
	return test
}

// chanceOfSumUpTo returns the share of the subsets of ranks that add up to at
// most limit. Ranks are doubled, which makes those of ties whole.
func chanceOfSumUpTo(limit float64, ranks []float64) float64 {
	ways := make([]int64, int(2*limit)+1)
	ways[0] = 1
	for _, r := range ranks {
		for step, sum := int(2*r), len(ways)-1; sum >= step; sum-- {
			ways[sum] += ways[sum-step]
		}
	}
	var total int64
	for _, w := range ways {
		total += w
	}
	return math.Ldexp(float64(total), -len(ranks))
}

// Holm returns the p-values of a family of tests, adjusted by Holm's step-down
// method: the k-th smallest of m is multiplied by m + 1 − k, and none may fall
// below a smaller one's.
func Holm(p []float64) []float64 {
	adjusted := make([]float64, len(p))
	var floor float64
	for k, i := range ascending(p) {
		floor = max(floor, min(1, float64(len(p)-k)*p[i]))
		adjusted[i] = floor
	}
	return adjusted
}

// A Ranking is the outcome of Friedman's test, by solver.
type Ranking struct {
	MeanRanks   []float64 // 1 is the best
	First, Last []int     // the blocks in which no solver did better, and none worse
	// ChiSquared is corrected for ties. It is 0, and P is 1, if all is tied.
	ChiSquared, P float64
}

// Friedman ranks the same solvers within each of several blocks, the least
// value first, and tests whether their mean ranks differ.
func Friedman(blocks [][]float64) Ranking {
	n, k := len(blocks), len(blocks[0])
	r := Ranking{MeanRanks: make([]float64, k), First: make([]int, k), Last: make([]int, k), P: 1}
	sums, untied := make([]float64, k), float64(n*k*(k*k-1))
	for _, block := range blocks {
		ranks, ties := rank(block)
		untied -= ties
		least, greatest := slices.Min(block), slices.Max(block)
		for j, value := range block {
			sums[j] += ranks[j]
			if value == least && !math.IsInf(value, 1) {
				r.First[j]++
			}
			if value == greatest {
				r.Last[j]++
			}
		}
	}
	var spread float64
	for j, sum := range sums {
		r.MeanRanks[j] = sum / float64(n)
		excess := sum - float64(float64(n*(k+1))/2)
		spread += float64(excess * excess)
	}
	if untied > 0 {
		r.ChiSquared = 12 * float64(k-1) * spread / untied
		r.P = distuv.ChiSquared{K: float64(k - 1)}.Survival(r.ChiSquared)
	}
	return r
}
