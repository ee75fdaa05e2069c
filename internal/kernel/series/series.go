// Package series holds the constants of the kernels' elementary functions, for
// the portable code and the generator of the assembly to share.
package series

// Ln2 + Ln2Rest is log 2 to twice the working precision.
const (
	Ln2     = 0.6931471805599453
	Ln2Rest = 2.3190468138462996e-17
)

// Adding Rounder to a number below 2⁵⁰ rounds it to an integer k, and leaves in
// the last bits of the sum k + 1023, the exponent field of 2ᵏ.
const Rounder = 0x1.8p52 + 1023

// For |r| ≤ ½ log 2 and z = r², eʳ = (even + odd)/(even − odd) within 1e-17,
// with even = 1 + Even1·z + Even2·z² and odd = r·(½ + Odd1·z + Odd2·z²). The
// quotient odd/even interpolates tanh(r/2) at Chebyshev's nodes.
const (
	Even1 = 0.1111084018912205
	Even2 = 0.0009917925992051957
	Odd1  = 0.013887534278943943
	Odd2  = 3.304622076135384e-05
)

// Beyond these arguments the functions are constant in floating point.
const (
	ExpLow       = -746
	ExpHigh      = 710
	LogisticLow  = -709.8
	LogisticHigh = 40
	TanhHigh     = 20
)

// SqrtHalfBits is √½, where the logarithm's range of mantissas starts.
const SqrtHalfBits = 0x3fe6a09e667f3bcd

// Log holds, from the constant term up, the polynomial P for which
// log((1+s)/(1−s)) = 2s + s³·P(s²) within 5e-18 for |s| ≤ 3 − 2√2. It
// interpolates at Chebyshev's nodes.
var Log = [...]float64{
	0.666666666666667, 0.39999999999899455, 0.2857142862599856, 0.2222221113102852,
	0.1818288939967772, 0.15331712479381301, 0.14616562422104645,
}
