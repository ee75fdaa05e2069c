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

// WholeRounder leaves k itself there.
const WholeRounder = 0x1.8p52

// For |r| ≤ ½ log 2 and z = r², eʳ = (even + odd)/(even − odd) within 1e-17,
// with even = 1 + Even1·z + Even2·z² and odd = r·(½ + Odd1·z + Odd2·z²). The
// quotient odd/even interpolates tanh(r/2) at Chebyshev's nodes.
const (
	Even1 = 0.1111084018912205
	Even2 = 0.0009917925992051957
	Odd1  = 0.013887534278943943
	Odd2  = 3.304622076135384e-05
)

// TanhEven and TanhOdd are minus those polynomials, from the constant term up, in h = r/2.
var (
	TanhEven = [...]float64{-1, -4 * Even1, -16 * Even2}
	TanhOdd  = [...]float64{-1, -8 * Odd1, -32 * Odd2}
)

// Beyond these arguments the functions are constant in floating point.
const (
	ExpLow       = -746
	ExpHigh      = 710
	LogisticLow  = -709.8
	LogisticHigh = 40
	TanhHigh     = 20
	Expm1Low     = -40
	NormalHigh   = 39
)

// NormalPeak is 1/√(2π).
const NormalPeak = 0.3989422804014327

// SqrtHalfBits is √½, where the logarithm's range of mantissas starts.
const SqrtHalfBits = 0x3fe6a09e667f3bcd

// Log holds, from the constant term up, the polynomial P for which
// log((1+s)/(1−s)) = 2s + s³·P(s²) within 5e-18 for |s| ≤ 3 − 2√2. It
// interpolates at Chebyshev's nodes.
var Log = [...]float64{
	0.666666666666667, 0.39999999999899455, 0.2857142862599856, 0.2222221113102852,
	0.1818288939967772, 0.15331712479381301, 0.14616562422104645,
}

// HalfPi holds three numbers whose sum is π/2 within 1e-49.
var HalfPi = [...]float64{1.5707963267948966, 6.123233995736766e-17, -1.4973849048591698e-33}

// For |r| ≤ π/4 and z = r², sin r = r + rz·Sin(z) within 2e-17·r, and
// cos r = 1 + z·Cos(z) within 5e-19. These polynomials, and Erf, interpolate at
// Chebyshev's nodes.
var (
	Sin = [...]float64{
		-0.16666666666666666, 0.008333333333330948, -0.00019841269836758116,
		2.755731610231447e-06, -2.5051131795407764e-08, 1.591812572172497e-10,
	}
	Cos = [...]float64{
		-0.5, 0.041666666666666664, -0.0013888888888887398, 2.48015872987654e-05,
		-2.755731727158092e-07, 2.087614623737668e-09, -1.1382630190195515e-11,
	}
)

// For |x| ≤ 1, erf x = x + x·Erf(x²) within 8e-18·x.
var Erf = [...]float64{
	0.12837916709551256, -0.37612638903183543, 0.11283791670945006, -0.02686617064323777,
	0.0052239776071164225, -0.0008548325975389692, 0.00012055294904839707, -1.492473690741966e-05,
	1.6447424703317362e-06, -1.6208483801871705e-07, 1.3720064546777686e-08, -7.795898827002142e-10,
}

// For 0 ≤ a ≤ NormalHigh, a standard normal number exceeds a with the probability
// e^(−a²/2)·TailAbove(a)/TailBelow(a), within a relative 1.1e-16. The quotient is a
// least-squares fit of that relative error. All terms are positive, so nothing cancels.
var (
	TailAbove = [...]float64{
		0.5, 0.773876805035744, 0.5925830420955887, 0.28827544457533694, 0.09721929807142807,
		0.023473934504702924, 0.004057340367439168, 0.0004857209577120614, 3.68196337198291e-05, 1.365880848497957e-06,
	}
	TailBelow = [...]float64{
		1, 2.3456381708743472, 2.5567145659619204, 1.709656402538849, 0.7790392549701746, 0.2536782869992875,
		0.06005110276649075, 0.010262537208010389, 0.001220945641946904, 9.229313494141772e-05, 3.423755554632932e-06,
	}
)
