package kernel

import (
	"math"

	"github.com/gradus/gradus/internal/kernel/series"
)

// Exp returns eˣ within two units in the last place.
func Exp(x float64) float64 {
	x = atMost(atLeast(x, series.ExpLow), series.ExpHigh)
	k := math.FMA(x, math.Log2E, series.Rounder) - series.Rounder
	even, odd := expParts(math.FMA(k, -series.Ln2Rest, math.FMA(k, -series.Ln2, x)))
	// 2ᵏ comes as two factors, since it may itself overflow or be subnormal.
	half := math.FMA(k, 0.5, series.Rounder)
	rest := k - (half - series.Rounder) + series.Rounder
	return float64(math.FMA(odd/(even-odd), 2, 1) * powerOfTwo(half) * powerOfTwo(rest))
}

// Expm1 returns eˣ − 1 within five units in the last place, for x ≤ 709.
func Expm1(x float64) float64 {
	x = atLeast(x, series.Expm1Low)
	rounded := math.FMA(x, math.Log2E, series.Rounder)
	k := rounded - series.Rounder
	even, odd := expParts(math.FMA(k, -series.Ln2Rest, math.FMA(k, -series.Ln2, x)))
	// 2ᵏ(eʳ − 1) + (2ᵏ − 1), of which the second term vanishes near zero.
	return math.FMA((odd+odd)/(even-odd), powerOfTwo(rounded), powerOfTwo(rounded)-1)
}

// Logistic returns 1/(1 + e⁻ˣ) within three units in the last place, and zero
// below x = −709.4.
func Logistic(x float64) float64 { return logisticOne(x) }

func logisticOnePortable(x float64) float64 {
	x = atMost(atLeast(x, series.LogisticLow), series.LogisticHigh)
	rounded := math.FMA(x, -math.Log2E, series.Rounder)
	k := rounded - series.Rounder
	even, odd := expParts(math.FMA(k, series.Ln2Rest, math.FMA(k, series.Ln2, x)))
	// e⁻ˣ = 2ᵏ(even − odd)/(even + odd), so one division does.
	return (even + odd) / math.FMA(powerOfTwo(rounded), even-odd, even+odd)
}

// Tanh returns the hyperbolic tangent within five units in the last place. It is exactly odd.
func Tanh(x float64) float64 {
	x = atMost(atLeast(x, -series.TanhHigh), series.TanhHigh)
	rounded := math.FMA(x, 2*math.Log2E, series.Rounder)
	h := math.FMA(rounded-series.Rounder, -series.Ln2/2, x)
	z := h * h
	even, odd := polynomial(z, series.TanhEven[:]), h*polynomial(z, series.TanhOdd[:])
	// (e²ˣ − 1)/(e²ˣ + 1) with e²ˣ = 2ᵏ(even + odd)/(even − odd). Nothing cancels near
	// zero, where 1 − 2ᵏ vanishes. Every factor is negated, which keeps the sign of −0.
	below, above := 1-powerOfTwo(rounded), -1-powerOfTwo(rounded)
	return math.FMA(above, odd, below*even) / math.FMA(below, odd, above*even)
}

// expParts returns the terms of eʳ = (even + odd)/(even − odd), for |r| ≤ ½ log 2.
func expParts(r float64) (even, odd float64) {
	z := r * r
	even = math.FMA(math.FMA(series.Even2, z, series.Even1), z, 1)
	odd = float64(r * math.FMA(math.FMA(series.Odd2, z, series.Odd1), z, 0.5))
	return even, odd
}

// powerOfTwo returns 2ᵏ from k + series.Rounder.
func powerOfTwo(rounded float64) float64 {
	return math.Float64frombits(math.Float64bits(rounded) << 52)
}

// Log returns the natural logarithm within two units in the last place.
func Log(x float64) float64 {
	switch {
	case x == 0:
		return math.Inf(-1)
	case x < 0:
		return math.NaN()
	case !(x <= math.MaxFloat64):
		return x
	case x < 0x1p-1022:
		return logPlus(x*0x1p54, -54*math.Ln2)
	}
	return logPlus(x, 0)
}

// Log1p returns log(1 + x) within two units in the last place.
func Log1p(x float64) float64 {
	if -1 < x && x <= math.MaxFloat64 {
		return log1p(x)
	}
	return Log(1 + x)
}

// log1p puts back, to first order, what rounding takes from 1 + x.
func log1p(x float64) float64 {
	u := 1 + x
	return logPlus(u, (x-(u-1))/u)
}

// logPlus returns log u + small, for a positive normal u = 2ᵏ(1 + f) with
// √½ ≤ 1 + f < √2. With s = f/(2 + f), log(1 + f) = 2s + s³P(s²) and 2s = f − sf.
func logPlus(u, small float64) float64 {
	const oneBits, mantissa = 1023 << 52, 1<<52 - 1
	bits := math.Float64bits(u) + (oneBits - series.SqrtHalfBits)
	k := float64(int(bits>>52) - 1023)
	f := math.Float64frombits(bits&mantissa+series.SqrtHalfBits) - 1
	s := f / (2 + f)
	z := s * s
	p := polynomial(z, series.Log[:])
	rest := math.FMA(s, math.FMA(p, z, -f), math.FMA(k, series.Ln2Rest, small))
	return math.FMA(k, series.Ln2, f+rest)
}

// polynomial returns c[0] + c[1]·x + …, by Horner's rule.
func polynomial(x float64, c []float64) float64 {
	p := c[len(c)-1]
	for i := len(c) - 2; i >= 0; i-- {
		p = math.FMA(p, x, c[i])
	}
	return p
}

// Pow returns xʸ. Small whole powers come from multiplication, and the others
// from Exp and Log, with a relative error of about (1 + |y log x|)·2⁻⁵².
func Pow(x, y float64) float64 {
	whole := y == math.Floor(y)
	switch {
	case x == 1:
		return 1
	case y == 0.5:
		return math.Sqrt(x)
	case whole && math.Abs(y) <= 32:
		if y < 0 {
			return 1 / wholePower(x, int(-y))
		}
		return wholePower(x, int(y))
	case whole && x < 0:
		return float64((1 - float64(2*math.Abs(math.Mod(y, 2)))) * Pow(-x, y))
	}
	return Exp(float64(y * Log(x)))
}

func wholePower(x float64, n int) float64 {
	power := 1.0
	for ; n > 0; n /= 2 {
		if n%2 == 1 {
			power = float64(power * x)
		}
		x *= x
	}
	return power
}

// Hypot returns √(x² + y²), without overflow or underflow on the way.
func Hypot(x, y float64) float64 {
	if squares := math.FMA(x, x, y*y); wellScaled(squares) {
		return math.Sqrt(squares)
	}
	return scaledNorm(2, func(i int) float64 { return [2]float64{x, y}[i] })
}
