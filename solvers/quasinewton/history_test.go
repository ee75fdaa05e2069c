package quasinewton

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gradus/gradus/internal/kernel"
)

func add(h *History, s, y []float64) {
	nextS, nextY := h.Next()
	copy(nextS, s)
	copy(nextY, y)
	h.Add(kernel.Dot(s, y))
}

// The pairs are those of L-BFGS itself, with exact steps on a quadratic whose
// curvatures span eight decades, so that they are far from orthogonal.
func TestCompactFormAgreesWithTwoLoops(t *testing.T) {
	const n, memory = 40001, 7
	one, three := func() int { return 1 }, func() int { return 3 }
	loops, compact, shared := NewHistory(memory, n, one), NewHistory(memory, n, one), NewHistory(memory, n, three)
	loops.compact = nil
	if compact.compact == nil || len(shared.pairs.Data) < sharedEntries {
		t.Fatal("the history is too small for this test")
	}
	source, v := rand.New(rand.NewPCG(1, 2)), kernel.NewMatrix(7, n)
	curvature, g, s, y, p, got, again := v.Row(0), v.Row(1), v.Row(2), v.Row(3), v.Row(4), v.Row(5), v.Row(6)
	for i := range n {
		curvature[i], g[i] = math.Pow(10, 8*source.Float64()), source.NormFloat64()
	}
	kernel.Scale(p, -1, g)
	worst := 0.0
	for k := range 60 {
		kernel.Mul(y, curvature, p)
		kernel.Scale(s, -kernel.Dot(g, p)/kernel.Dot(p, y), p)
		kernel.Mul(y, curvature, s)
		kernel.Add(g, g, y)
		for h, direction := range map[*History][]float64{loops: p, compact: got, shared: again} {
			if k == 30 {
				h.Reset()
			}
			add(h, s, y)
			h.Direction(direction, g)
		}
		worst = max(worst, floats.Distance(got, p, 2)/floats.Norm(p, 2))
		if !slices.Equal(got, again) {
			t.Fatalf("three threads change direction %d", k)
		}
	}
	t.Logf("the directions differ by %.1e of their length", worst)
	if !(worst < 1e-12) {
		t.Fail()
	}
	if allocations := testing.AllocsPerRun(2, func() { compact.Direction(got, g) }); allocations > 0 {
		t.Errorf("%g allocations", allocations)
	}
}

func BenchmarkDirection(b *testing.B) {
	const n, memory = 90601, 10
	for _, form := range []string{"loops", "compact"} {
		b.Run(form, func(b *testing.B) {
			h, p, g := NewHistory(memory, n, func() int { return 1 }), make([]float64, n), slices.Repeat([]float64{1}, n)
			if form == "loops" {
				h.compact = nil
			}
			for b.Loop() {
				add(h, g, g)
				h.Direction(p, g)
			}
		})
	}
}
