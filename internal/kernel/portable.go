package kernel

import "math"

// Entry i of a vector goes to partial sum i mod vectorLanes, whatever the
// width of the processor's registers.
const vectorLanes = 16

// fold adds the upper half of the partial sums to the lower until one is left.
// Adding zero last turns −0 into +0, so that a tier may pad with zeros.
func fold(lanes []float64) float64 {
	for half := len(lanes) / 2; half > 0; half /= 2 {
		for i := range half {
			lanes[i] += lanes[i+half]
		}
	}
	return lanes[0] + 0
}

func dotPortable(x, y []float64) float64 {
	var lanes [vectorLanes]float64
	for i, v := range x {
		lanes[i%vectorLanes] = math.FMA(v, y[i], lanes[i%vectorLanes])
	}
	return fold(lanes[:])
}

func sumPortable(x []float64) float64 {
	var lanes [vectorLanes]float64
	for i, v := range x {
		lanes[i%vectorLanes] += v
	}
	return fold(lanes[:])
}

func sumAbsPortable(x []float64) float64 {
	var lanes [vectorLanes]float64
	for i, v := range x {
		lanes[i%vectorLanes] += math.Abs(v)
	}
	return fold(lanes[:])
}

func squaredDistancePortable(x, y []float64) float64 {
	var lanes [vectorLanes]float64
	for i, v := range x {
		lanes[i%vectorLanes] = math.FMA(v-y[i], v-y[i], lanes[i%vectorLanes])
	}
	return fold(lanes[:])
}

func maxAbsPortable(x []float64) float64 {
	var largest float64
	for _, v := range x {
		largest = max(largest, math.Abs(v))
	}
	return largest
}

func fillPortable(dst []float64, a float64) {
	for i := range dst {
		dst[i] = a
	}
}

func addScaledPortable(dst, x, y []float64, a float64) {
	for i := range dst {
		dst[i] = math.FMA(a, y[i], x[i])
	}
}

func combinePortable(dst, x, y []float64, a, b float64) {
	for i := range dst {
		dst[i] = math.FMA(a, x[i], b*y[i])
	}
}

func scalePortable(dst, x []float64, a float64) {
	for i := range dst {
		dst[i] = a * x[i]
	}
}

func shiftPortable(dst, x []float64, a float64) {
	for i := range dst {
		dst[i] = a + x[i]
	}
}

func addPortable(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] + y[i]
	}
}

func subPortable(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] - y[i]
	}
}

func mulPortable(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

func divPortable(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] / y[i]
	}
}

func mulAddPortable(dst, x, y []float64) {
	for i := range dst {
		dst[i] = math.FMA(x[i], y[i], dst[i])
	}
}

func largerPortable(dst, x, y []float64) {
	for i := range dst {
		dst[i] = atLeast(y[i], x[i])
	}
}

func clampPortable(dst, x []float64, low, high float64) {
	for i := range dst {
		dst[i] = atMost(atLeast(x[i], low), high)
	}
}

func mulQuadraticPortable(dst, x, y []float64, c0, c1, c2 float64) {
	for i := range dst {
		dst[i] = x[i] * math.FMA(math.FMA(c2, y[i], c1), y[i], c0)
	}
}

func gatePortable(dst, x, y []float64) {
	for i := range dst {
		if y[i] == 0 {
			dst[i] = 0
		} else {
			dst[i] = x[i]
		}
	}
}

func wherePortable(dst, z, x, y []float64, threshold float64) {
	for i := range dst {
		if z[i] > threshold {
			dst[i] = x[i]
		} else {
			dst[i] = y[i]
		}
	}
}

func sinCosEachPortable(sin, cos, x []float64) {
	for i := range sin {
		sin[i], cos[i] = SinCos(x[i])
	}
}

func normalEachPortable(cdf, density, x []float64) {
	for i := range cdf {
		cdf[i], density[i] = Normal(x[i])
	}
}

func sqrtEachPortable(dst, x []float64)     { each(dst, x, math.Sqrt) }
func expEachPortable(dst, x []float64)      { each(dst, x, Exp) }
func expm1EachPortable(dst, x []float64)    { each(dst, x, Expm1) }
func logEachPortable(dst, x []float64)      { each(dst, x, Log) }
func erfEachPortable(dst, x []float64)      { each(dst, x, Erf) }
func log1pEachPortable(dst, x []float64)    { each(dst, x, log1p) }
func logisticEachPortable(dst, x []float64) { each(dst, x, logisticOnePortable) }
func tanhEachPortable(dst, x []float64)     { each(dst, x, Tanh) }

func each(dst, x []float64, f func(float64) float64) {
	for i := range dst {
		dst[i] = f(x[i])
	}
}

// atLeast and atMost keep a NaN x and the sign of a zero x, as the processor's
// maximum and minimum do.
func atLeast(x, low float64) float64 {
	if low > x {
		return low
	}
	return x
}

func atMost(x, high float64) float64 {
	if high < x {
		return high
	}
	return x
}
