package main

import (
	"math"

	"github.com/gradus/gradus/internal/kernel/series"
)

// These follow the kernel package's elementary.go, sine.go and normal.go operation
// for operation; the reasons are there.

// defineEach defines a kernel that sets dstᵢ = f(xᵢ). f may spoil its argument.
func defineEach(name string, vectors int, f func(x pack) pack) {
	defineMap(name, []string{"x"}, nil, vectors, func(c *cursor, _ []pack) pack { return f(c.read("x")) })
}

// defineBoth is defineEach for a function with two results.
func defineBoth(name, first, second string, vectors int, f func(x pack) (first, second pack)) {
	define(name, "func("+first+", "+second+", x []float64)", func() {
		entrywise([]string{first, second, "x"}, vectors, func(c *cursor) {
			a, b := f(c.read("x"))
			c.write(first, a)
			c.write(second, b)
		})
	})
}

func defineElementary() {
	defineEach("expEach", 3, exp)
	defineEach("logisticEach", 3, logistic)
	defineEach("tanhEach", 3, tanh)
	defineNarrow("logisticOne", "func(x float64) float64", func() { result("ret", logistic(pack{load(1, argument("x"))})) })
	defineEach("log1pEach", 2, log1p)
	defineEach("expm1Each", 3, expm1)
	defineEach("logEach", 2, logarithm)
	defineEach("erfEach", 2, erf)
	defineBoth("normalEach", "cdf", "density", 2, normal)
	defineBoth("sinCosEach", "sin", "cos", 3, sinCos)
}

// round returns factor·x rounded to a whole number, plus series.Rounder.
func round(x pack, factor float64) pack {
	return addProduct(numbers(len(x), series.Rounder), x, number(factor))
}

func unround(rounded pack) pack { return sub(rounded, number(series.Rounder)) }

func powerOfTwo(rounded pack) pack { return shifted(rounded, 52) }

// addMultiples returns x + k·c[0] + k·c[1] + …, and spoils x.
func addMultiples(x, k pack, c ...float64) pack {
	for _, term := range c {
		addProduct(x, k, number(term))
	}
	return x
}

func expParts(r pack) (even, odd pack) {
	z := mul(r, r)
	odd = mul(polynomial(z, 0.5, series.Odd1, series.Odd2), r)
	return polynomial(z, 1, series.Even1, series.Even2), odd
}

func exp(x pack) pack {
	x = limit(raise(x, number(series.ExpLow)), number(series.ExpHigh))
	k := unround(round(x, math.Log2E))
	even, odd := expParts(addMultiples(x, k, -series.Ln2, -series.Ln2Rest))
	y := horner(div(odd, sub(even, odd)), number(2), number(1))
	half := round(k, 0.5)
	y = mul(y, powerOfTwo(half))
	return mul(y, powerOfTwo(add(sub(k, unround(half)), number(series.Rounder))))
}

func expm1(x pack) pack {
	x = raise(x, number(series.Expm1Low))
	rounded := round(x, math.Log2E)
	even, odd := expParts(addMultiples(x, unround(rounded), -series.Ln2, -series.Ln2Rest))
	quotient, power := div(add(odd, odd), sub(even, odd)), powerOfTwo(rounded)
	return addProduct(sub(power, number(1)), quotient, power)
}

func logistic(x pack) pack {
	x = limit(raise(x, number(series.LogisticLow)), number(series.LogisticHigh))
	rounded := round(x, -math.Log2E)
	even, odd := expParts(addMultiples(x, unround(rounded), series.Ln2, series.Ln2Rest))
	sum := add(even, odd)
	return div(sum, horner(sub(even, odd), powerOfTwo(rounded), sum))
}

func tanh(x pack) pack {
	x = limit(raise(x, number(-series.TanhHigh)), number(series.TanhHigh))
	rounded := round(x, 2*math.Log2E)
	h := addMultiples(x, unround(rounded), -series.Ln2/2)
	z := mul(h, h)
	odd, even := mul(polynomial(z, series.TanhOdd[:]...), h), polynomial(z, series.TanhEven[:]...)
	one, minusOne := number(1), number(-1)
	return repeat(len(x), func(i int) vector { // one at a time, for want of registers
		power, even, odd := powerOfTwo(rounded[i:i+1]), even[i:i+1], odd[i:i+1]
		below, above := sub(one, power), sub(minusOne, power)
		top := addProduct(mul(below, even), above, odd)
		return div(top, addProduct(mul(even, above), below, odd))[0]
	})
}

func logarithm(x pack) pack {
	subnormal := exceeds(number(0x1p-1022), x)
	u := mul(x, choose(subnormal, number(0x1p54), number(1)))
	y := logPlus(u, and(subnormal, number(-54*math.Ln2)))
	y = choose(exceeds(number(math.Inf(1)), x), y, x)
	y = choose(exceeds(number(math.SmallestNonzeroFloat64), x), number(math.Inf(-1)), y)
	return or(y, exceeds(number(0), x)) // a word of ones is a NaN
}

func log1p(x pack) pack {
	u := add(x, number(1))
	return logPlus(u, div(sub(x, sub(u, number(1))), u))
}

// logPlus negates s and P, so that it needs no fused subtraction. It spoils small.
func logPlus(u, small pack) pack {
	const oneBits, mantissa, twoTo52 = 1023 << 52, 1<<52 - 1, 0x1p52
	word := apply(addWordsOp, u, bits(oneBits-series.SqrtHalfBits))
	// A small whole number becomes a float in the last bits of 2⁵².
	k := sub(or(shifted(word, -52), number(twoTo52)), number(twoTo52+1023))
	f := sub(apply(addWordsOp, and(word, bits(mantissa)), bits(series.SqrtHalfBits)), number(1))
	s := div(f, sub(number(-2), f))
	z := mul(s, s)
	negated := series.Log
	for i := range negated {
		negated[i] = -negated[i]
	}
	p := horner(polynomial(z, negated[:]...), z, f)
	rest := addProduct(addMultiples(small, k, series.Ln2Rest), s, p)
	return addMultiples(add(f, rest), k, series.Ln2)
}

// sinCos takes moderate angles only.
func sinCos(x pack) (sin, cos pack) {
	quadrant := addProduct(numbers(len(x), series.WholeRounder), x, number(2/math.Pi))
	r := addMultiples(x, sub(quadrant, number(series.WholeRounder)), -series.HalfPi[0], -series.HalfPi[1], -series.HalfPi[2])
	z := mul(r, r)
	sin = addProduct(r, mul(r, z), polynomial(z, series.Sin[:]...))
	cos = horner(polynomial(z, series.Cos[:]...), z, number(1))
	// Odd quadrants exchange the two. The sine is negative in quadrants 2 and 3, and
	// the cosine in 1 and 2.
	odd := apply(subWordsOp, bits(0), and(quadrant, bits(1)))
	change := and(odd, xor(sin, cos))
	sin, cos = xor(sin, change), xor(cos, change)
	sin = xor(sin, signOf(shifted(quadrant, 62)))
	return sin, xor(cos, signOf(shifted(apply(addWordsOp, quadrant, bits(1)), 62)))
}

func erf(x pack) pack {
	tail, _ := normalTail(mul(abs(x), number(math.Sqrt2)))
	far := or(horner(tail, number(-2), number(1)), signOf(x))
	near := horner(polynomial(mul(x, x), series.Erf[:]...), x, x)
	return choose(exceeds(number(1), abs(x)), near, far)
}

func normal(x pack) (cdf, density pack) {
	tail, bell := normalTail(abs(x))
	return choose(exceeds(x, number(0)), sub(number(1), tail), tail), mul(bell, number(series.NormalPeak))
}

func normalTail(a pack) (tail, bell pack) {
	a = limit(a, number(series.NormalHigh))
	bell = exp(mul(mul(a, number(-0.5)), a))
	half := mul(a, number(-0.5)) // again, for want of registers
	lost := addProduct(xor(mul(half, a), bits(signBit)), half, a)
	bell = horner(lost, bell, bell)
	return mul(div(polynomial(a, series.TailAbove[:]...), polynomial(a, series.TailBelow[:]...)), bell), bell
}
