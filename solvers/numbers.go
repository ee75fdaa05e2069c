package solvers

import "math"

// machineEpsilon is the distance from 1 to the next number.
const machineEpsilon = 0x1p-52

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// oneNorm returns Σ|vᵢ|.
func oneNorm(v []float64) float64 {
	sum := 0.0
	for _, entry := range v {
		sum += math.Abs(entry)
	}
	return sum
}
