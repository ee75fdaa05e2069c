package kernel

import "math"

func jetForwardPortable(value, first, second, weights []float64, c0, c1, c2 float64) {
	for i, f := range value {
		slope, squares := math.FMA(math.FMA(f, c2, c1), f, c0), 0.0
		for k, weight := range weights {
			z := first[k*len(value)+i]
			squares = math.FMA(weight*z, z, squares)
			first[k*len(value)+i] = slope * z
		}
		if len(second) > 0 {
			second[i] = slope * math.FMA(math.FMA(f, c2+c2, c1), squares, second[i])
		}
	}
}

// With a the results of the forward pass and d the derivatives by them, that by z is
// f′d + ρ(Σ dₖaₖ + dₛaₛ) + 2c₂dₛ Σ weightsₖaₖ², and that by ∂ₖz is f′dₖ + 2ρdₛ·weightsₖaₖ.
func jetBackwardPortable(dValue, dFirst, dSecond, value, first, second, weights []float64, c0, c1, c2 float64) {
	for i, f := range value {
		slope, ratio := math.FMA(math.FMA(f, c2, c1), f, c0), math.FMA(f, c2+c2, c1)
		var twice, products, squares float64
		if len(second) > 0 {
			twice, products = dSecond[i]+dSecond[i], float64(dSecond[i]*second[i])
			dSecond[i] *= slope
		}
		for k, weight := range weights {
			at := k*len(value) + i
			weighted := float64(float64(weight*twice) * first[at])
			products = math.FMA(dFirst[at], first[at], products)
			squares = math.FMA(weighted, first[at], squares)
			dFirst[at] = math.FMA(ratio, weighted, slope*dFirst[at])
		}
		dValue[i] = math.FMA(c2, squares, math.FMA(ratio, products, slope*dValue[i]))
	}
}

func riccatiTangentPortable(dst, change, delta, value []float64, c0, c1, c2 float64) {
	for i, f := range value {
		slope, ratio := math.FMA(math.FMA(f, c2, c1), f, c0), math.FMA(f, c2+c2, c1)
		dst[i] = math.FMA(ratio*delta[i], dst[i], slope*change[i])
	}
}
