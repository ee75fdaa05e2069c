package kernel

import "math"

// Dot returns Σ xᵢyᵢ.
func Dot(x, y []float64) float64 { return dot(x, y[:len(x):len(y)]) }

// Sum returns Σ xᵢ.
func Sum(x []float64) float64 { return sum(x) }

// OneNorm returns Σ |xᵢ|.
func OneNorm(x []float64) float64 { return sumAbs(x) }

// MaxAbs returns the largest |xᵢ|, or NaN if any entry is NaN.
func MaxAbs(x []float64) float64 { return maxAbs(x) }

// Finite tells whether x is free of NaNs and infinities.
func Finite(x []float64) bool { return maxAbs(x) <= math.MaxFloat64 }

// Norm returns ‖x‖₂, without overflow or underflow on the way.
func Norm(x []float64) float64 {
	if squares := dot(x, x); wellScaled(squares) {
		return math.Sqrt(squares)
	}
	return scaledNorm(len(x), func(i int) float64 { return x[i] })
}

// SquaredDistance returns Σ (xᵢ − yᵢ)².
func SquaredDistance(x, y []float64) float64 { return squaredDistance(x, y[:len(x):len(y)]) }

// Distance returns ‖x − y‖₂, without overflow or underflow on the way.
func Distance(x, y []float64) float64 {
	if squares := squaredDistance(x, y[:len(x):len(y)]); wellScaled(squares) {
		return math.Sqrt(squares)
	}
	return scaledNorm(len(x), func(i int) float64 { return x[i] - y[i] })
}

// wellScaled tells that a sum of squares did not overflow, and that whatever
// underflowed in it is far below its rounding error.
func wellScaled(squares float64) bool { return 0x1p-900 <= squares && squares <= math.MaxFloat64 }

func scaledNorm(n int, entry func(int) float64) float64 {
	var largest, squares float64
	for i := range n {
		largest = max(largest, math.Abs(entry(i)))
	}
	if largest == 0 || !(largest <= math.MaxFloat64) {
		return largest
	}
	for i := range n {
		ratio := entry(i) / largest
		squares = math.FMA(ratio, ratio, squares)
	}
	return float64(largest * math.Sqrt(squares))
}

// Fill sets every entry of dst to a.
func Fill(dst []float64, a float64) { fill(dst, a) }

// Axpy sets y += a·x, with one rounding.
func Axpy(y []float64, a float64, x []float64) { addScaled(y, y, x[:len(y):len(x)], a) }

// AddScaled sets dst = x + a·y, with one rounding.
func AddScaled(dst, x []float64, a float64, y []float64) {
	addScaled(dst, x[:len(dst):len(x)], y[:len(dst):len(y)], a)
}

// Combine sets dst = a·x + b·y. The product b·y is rounded, a·x is not.
func Combine(dst []float64, a float64, x []float64, b float64, y []float64) {
	combine(dst, x[:len(dst):len(x)], y[:len(dst):len(y)], a, b)
}

// Scale sets dst = a·x.
func Scale(dst []float64, a float64, x []float64) { scale(dst, x[:len(dst):len(x)], a) }

// Shift sets dstᵢ = a + xᵢ.
func Shift(dst []float64, a float64, x []float64) { shift(dst, x[:len(dst):len(x)], a) }

// Add sets dst = x + y.
func Add(dst, x, y []float64) { add(dst, x[:len(dst):len(x)], y[:len(dst):len(y)]) }

// Sub sets dst = x − y.
func Sub(dst, x, y []float64) { sub(dst, x[:len(dst):len(x)], y[:len(dst):len(y)]) }

// Mul sets dstᵢ = xᵢyᵢ.
func Mul(dst, x, y []float64) { mul(dst, x[:len(dst):len(x)], y[:len(dst):len(y)]) }

// Div sets dstᵢ = xᵢ/yᵢ.
func Div(dst, x, y []float64) { div(dst, x[:len(dst):len(x)], y[:len(dst):len(y)]) }

// MulAdd sets dstᵢ += xᵢyᵢ, with one rounding.
func MulAdd(dst, x, y []float64) { mulAdd(dst, x[:len(dst):len(x)], y[:len(dst):len(y)]) }

// Max sets dstᵢ = xᵢ if xᵢ > yᵢ, and yᵢ otherwise.
func Max(dst, x, y []float64) { larger(dst, x[:len(dst):len(x)], y[:len(dst):len(y)]) }

// Clamp sets dstᵢ to the point of [low, high] nearest xᵢ. NaNs pass through.
func Clamp(dst, x []float64, low, high float64) { clamp(dst, x[:len(dst):len(x)], low, high) }

// MulQuadratic sets dstᵢ = xᵢ·(c0 + c1·yᵢ + c2·yᵢ²). The derivatives of tanh and
// of the logistic function are such polynomials in the function's own value.
func MulQuadratic(dst, x, y []float64, c0, c1, c2 float64) {
	mulQuadratic(dst, x[:len(dst):len(x)], y[:len(dst):len(y)], c0, c1, c2)
}

// Gate sets dstᵢ = 0 where yᵢ is zero, and xᵢ elsewhere.
func Gate(dst, x, y []float64) { gate(dst, x[:len(dst):len(x)], y[:len(dst):len(y)]) }

// Where sets dstᵢ = xᵢ where zᵢ > threshold, and yᵢ elsewhere.
func Where(dst, z []float64, threshold float64, x, y []float64) {
	where(dst, z[:len(dst):len(z)], x[:len(dst):len(x)], y[:len(dst):len(y)], threshold)
}

// SqrtEach sets dstᵢ = √xᵢ.
func SqrtEach(dst, x []float64) { sqrtEach(dst, x[:len(dst):len(x)]) }

// ExpEach sets dstᵢ = Exp(xᵢ).
func ExpEach(dst, x []float64) { expEach(dst, x[:len(dst):len(x)]) }

// Expm1Each sets dstᵢ = Expm1(xᵢ), for xᵢ ≤ 709.
func Expm1Each(dst, x []float64) { expm1Each(dst, x[:len(dst):len(x)]) }

// LogEach sets dstᵢ = Log(xᵢ).
func LogEach(dst, x []float64) { logEach(dst, x[:len(dst):len(x)]) }

// ErfEach sets dstᵢ = Erf(xᵢ).
func ErfEach(dst, x []float64) { erfEach(dst, x[:len(dst):len(x)]) }

// NormalEach sets cdfᵢ, densityᵢ = Normal(xᵢ).
func NormalEach(cdf, density, x []float64) {
	normalEach(cdf, density[:len(cdf):len(density)], x[:len(cdf):len(x)])
}

// Log1pEach sets dstᵢ = Log1p(xᵢ), for xᵢ > −1. NaN and +Inf give NaN.
func Log1pEach(dst, x []float64) { log1pEach(dst, x[:len(dst):len(x)]) }

// LogisticEach sets dstᵢ = Logistic(xᵢ).
func LogisticEach(dst, x []float64) { logisticEach(dst, x[:len(dst):len(x)]) }

// TanhEach sets dstᵢ = Tanh(xᵢ).
func TanhEach(dst, x []float64) { tanhEach(dst, x[:len(dst):len(x)]) }
