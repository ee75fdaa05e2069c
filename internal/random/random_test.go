package random

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestStreamsDependOnSeedAndPurpose(t *testing.T) {
	seen := map[uint64]bool{}
	for seed := range uint64(100) {
		for _, purpose := range []string{"weights", "rows"} {
			first := New(seed, purpose).Uint64()
			if seen[first] || first != Source(seed, purpose).Uint64() {
				t.Fatalf("seed %d for %s repeats another stream, or not itself", seed, purpose)
			}
			seen[first] = true
		}
	}
}

func TestNormalPassesKolmogorovSmirnov(t *testing.T) {
	const n = 20000
	r, sample := New(1, "test"), make([]float64, n)
	for i := range sample {
		sample[i] = Normal(r)
	}
	slices.Sort(sample)
	for i, x := range sample {
		if gap := math.Abs(distuv.UnitNormal.CDF(x) - (float64(i)+0.5)/n); gap > 1.63/math.Sqrt(n) { // the 1% level
			t.Fatalf("the distribution is off by %v at %v", gap, x)
		}
	}
}
