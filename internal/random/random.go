// Package random gives the seeded streams that training draws from, the same
// on every machine.
package random

import (
	"hash/fnv"
	"math"
	"math/rand/v2"

	"github.com/gradus/gradus/internal/kernel"
)

// New returns the stream of a seed for one purpose. Streams of different
// purposes are unrelated, so drawing from one never shifts another.
func New(seed uint64, purpose string) *rand.Rand { return rand.New(Source(seed, purpose)) }

// Source returns the generator behind New, for loops that cannot afford a call
// through an interface.
func Source(seed uint64, purpose string) *rand.PCG {
	hash := fnv.New64a()
	hash.Write([]byte(purpose))
	high := mix(seed)
	return rand.NewPCG(high, mix(high^hash.Sum64()))
}

// mix is one step of SplitMix64 (Steele, Lea and Flood, 2014). It keeps
// neighbouring seeds from giving neighbouring states.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Normal draws from the standard normal distribution. The standard library's
// NormFloat64 rests on math.Exp and math.Log, which differ between processors.
func Normal(r *rand.Rand) float64 {
	x, _ := NormalPair(r.Float64)
	return x
}

// NormalPair makes two independent standard normal numbers from uniform ones in
// [0, 1), by Marsaglia's polar method.
func NormalPair(uniform func() float64) (x, y float64) {
	for {
		x, y = math.FMA(2, uniform(), -1), math.FMA(2, uniform(), -1)
		if s := float64(x*x) + float64(y*y); 0 < s && s < 1 {
			radius := math.Sqrt(-2 * kernel.Log(s) / s)
			return float64(radius * x), float64(radius * y)
		}
	}
}
