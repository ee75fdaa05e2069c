package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// onEachTier runs f with every tier that this processor has, the portable first.
func onEachTier(f func()) {
	defer func(chosen int) { active = chosen }(active)
	for active = range supported {
		f()
	}
}

func sameBits(x, y float64) bool {
	return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
}

// compareTiers fails unless compute returns the portable tier's bits on every tier.
func compareTiers(t *testing.T, compute func() []float64, what ...any) {
	t.Helper()
	var want []float64
	onEachTier(func() {
		got := compute()
		if active == 0 {
			want = slices.Clone(got)
		}
		for i := range want {
			if !sameBits(got[i], want[i]) {
				t.Fatalf("%v: entry %d is %v on %s, and %v on portable", what, i, got[i], Tier(), want[i])
			}
		}
	})
}

var awkward = []float64{
	0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN(), 5e-324, -5e-324, 1e-200, -1e-200,
	math.MaxFloat64, -math.MaxFloat64, 709.7, -709.7, 709.9, -709.9, -745, -746, 20, -20, 40,
}

// sources give ordinary numbers, numbers of every size, special values among
// ordinary ones, and numbers whose products underflow to either zero.
var sources = []func(r *rand.Rand) float64{
	func(r *rand.Rand) float64 { return 8*r.Float64() - 4 },
	func(r *rand.Rand) float64 { return math.Ldexp(r.Float64()-0.5, r.IntN(70)-58) },
	func(r *rand.Rand) float64 {
		if r.IntN(4) > 0 {
			return r.Float64() - 0.5
		}
		return awkward[r.IntN(len(awkward))]
	},
	func(r *rand.Rand) float64 { return math.Copysign(1e-200, r.Float64()-0.9) },
}

func draw(r *rand.Rand, source func(*rand.Rand) float64, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = source(r)
	}
	return x
}

var vectorKernels = map[string]func(dst, x, y []float64){
	"Fill":         func(dst, _, _ []float64) { Fill(dst, 1.5) },
	"Axpy":         func(dst, x, _ []float64) { Axpy(dst, 0.3, x) },
	"AddScaled":    func(dst, x, y []float64) { AddScaled(dst, x, -0.7, y) },
	"Combine":      func(dst, x, y []float64) { Combine(dst, 0.1, x, 0.9, y) },
	"Scale":        func(dst, x, _ []float64) { Scale(dst, 0.3, x) },
	"Shift":        func(dst, x, _ []float64) { Shift(dst, 0.3, x) },
	"Clamp":        func(dst, x, _ []float64) { Clamp(dst, x, 0, 0.4) },
	"MulQuadratic": func(dst, x, y []float64) { MulQuadratic(dst, x, y, 0.3, 0.7, -1.1) },
	"Recombine":    func(dst, x, y []float64) { Recombine(dst, slices.Clone(x), y, 0.9, 0.3, -0.2, 1.1, -0.7, 0.4) },
	"Recombine y":  func(dst, x, y []float64) { Recombine(slices.Clone(x), dst, y, 0.9, 0.3, -0.2, 1.1, -0.7, 0.4) },
	"Tangent":      func(dst, x, y []float64) { Riccati{0.3, 0.7, -1.1}.Tangent(dst, x, y, x) },
	"SetOuter":     func(dst, x, y []float64) { SetOuter(dst, x[:min(3, len(x))], y[len(y)-len(y)/3:]) },
	"Add":          Add, "Sub": Sub, "Mul": Mul, "Div": Div, "MulAdd": MulAdd, "Max": Max, "Gate": Gate,
	"SqrtEach":     func(dst, x, _ []float64) { SqrtEach(dst, x) },
	"ExpEach":      func(dst, x, _ []float64) { ExpEach(dst, x) },
	"Log1pEach":    func(dst, x, _ []float64) { Clamp(dst, x, -0.999, math.Inf(1)); Log1pEach(dst, dst) },
	"LogisticEach": func(dst, x, _ []float64) { LogisticEach(dst, x) },
	"Expm1Each":    func(dst, x, _ []float64) { Clamp(dst, x, math.Inf(-1), 709); Expm1Each(dst, dst) },
	"LogEach":      func(dst, x, _ []float64) { LogEach(dst, x) },
	"ErfEach":      func(dst, x, _ []float64) { ErfEach(dst, x) },
	"Where":        func(dst, x, y []float64) { Where(dst, x, 0.25, x, y) },
	"sine":         func(dst, x, _ []float64) { SinCosEach(dst, slices.Clone(x), x) },
	"cosine":       func(dst, x, _ []float64) { Clamp(dst, x, -moderate, moderate); SinCosEach(slices.Clone(x), dst, dst) },
	"distribution": func(dst, x, _ []float64) { NormalEach(dst, slices.Clone(x), x) },
	"density":      func(dst, x, _ []float64) { NormalEach(slices.Clone(x), dst, x) },
	"TanhEach":     func(dst, x, _ []float64) { copy(dst, x); TanhEach(dst, dst) },
}

// The operands lie against memory that faults, first at their end and then at their start.
func TestVectorTiersAgree(t *testing.T) {
	r, pages := rand.New(rand.NewPCG(1, 1)), newGuarded(t, 3)
	for n := range 76 {
		for s, source := range sources {
			old, atEnd := draw(r, source, n), (s+n)%4 > 0
			x, y := pages[0].hold(draw(r, source, n), atEnd), pages[1].hold(draw(r, source, n), atEnd)
			for name, f := range vectorKernels {
				compareTiers(t, func() []float64 {
					dst := pages[2].hold(old, atEnd)
					f(dst, x, y)
					return dst
				}, name, n)
			}
			compareTiers(t, func() []float64 {
				return []float64{Dot(x, y), Sum(x), OneNorm(x), MaxAbs(x), Norm(x), Distance(x, y), SquaredDistance(x, y)}
			}, "reductions", n)
		}
	}
}

// The gaps between C's rows are compared too, so a stray store shows.
func TestProductTiersAgree(t *testing.T) {
	r, pages := rand.New(rand.NewPCG(2, 2)), newGuarded(t, 3)
	try := func(rows, cols, depth int) {
		source, atEnd, update := sources[r.IntN(len(sources))], r.IntN(4) > 0, Update(r.IntN(3))
		matrix := func(page, rows, cols int) Matrix {
			stride := cols + r.IntN(3)
			return Matrix{rows, cols, stride, pages[page].hold(draw(r, source, max((rows-1)*stride+cols, 0)), atEnd)}
		}
		c := matrix(2, rows, cols)
		old := slices.Clone(c.Data)
		check := func(name string, f func(c Matrix, update Update, a, b Matrix), a, b Matrix) {
			compareTiers(t, func() []float64 {
				copy(c.Data, old)
				f(c, update, a, b)
				return c.Data
			}, name, rows, cols, depth, update)
		}
		check("MulAB", MulAB, matrix(0, rows, depth), matrix(1, depth, cols))
		check("MulAtB", MulAtB, matrix(0, depth, rows), matrix(1, depth, cols))
		check("MulABt", MulABt, matrix(0, rows, depth), matrix(1, cols, depth))
		if list := make([]int32, cols); depth > 0 {
			for k := range list {
				list[k] = r.Int32N(int32(depth))
			}
			check("TransposeRows", func(c Matrix, _ Update, a, _ Matrix) { TransposeRows(c, a, list) }, matrix(0, depth, rows), Matrix{})
		}
		check("Transpose", func(c Matrix, _ Update, a, _ Matrix) { Transpose(c, a) }, matrix(0, cols, rows), Matrix{})
	}
	for rows := range 10 {
		for cols := range 42 {
			try(rows, cols, r.IntN(5))
		}
	}
	for depth := range 42 {
		for cols := 1; cols <= 5; cols++ {
			try(1+r.IntN(5), cols, depth)
		}
	}
	for cols := 60; cols < 76; cols++ {
		try(1, cols, 3)
		try(1, cols, 2)
	}
	try(13, 30, 140)
	try(200, 5, 3)
}

func TestChoiceOfTier(t *testing.T) {
	for _, c := range []struct {
		name, supported, want, complaint string
	}{
		{"", "portable avx2 avx512", "avx512", ""},
		{"", "portable neon", "neon", ""},
		{"portable", "portable avx2 avx512", "portable", ""},
		{"avx2", "portable avx2", "avx2", ""},
		{"avx512", "portable avx2", "avx2", "runs only portable, avx2"},
		{"avx2", "portable neon", "neon", "runs only portable, neon"},
		{"fast", "portable", "portable", "none of portable, avx2, avx512, neon"},
	} {
		tiers := strings.Fields(c.supported)
		got, err := chooseTier(c.name, tiers)
		if tiers[got] != c.want || (err == nil) != (c.complaint == "") || err != nil && !strings.Contains(err.Error(), c.complaint) {
			t.Errorf("chooseTier(%q, %v) = %d, %v", c.name, tiers, got, err)
		}
	}
	if err := Check(); err != nil {
		t.Error(err)
	}
}

// guarded is memory between two pages that may not be touched.
type guarded []float64

// guardedSize is in bytes, and a multiple of every system's page.
const guardedSize = 1 << 16

// hold returns a copy of x at one end of the memory.
func (g guarded) hold(x []float64, atEnd bool) []float64 {
	if atEnd {
		g = g[len(g)-len(x):]
	}
	return g[:copy(g, x):len(x)]
}
