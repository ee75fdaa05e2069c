package kernel

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func BenchmarkVectors(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{10, 32, 1000} {
		dst, x := make([]float64, n), draw(r, sources[0], n)
		for name, f := range map[string]func(){
			"Dot": func() { Dot(x, x) }, "Mul": func() { Mul(dst, x, x) },
			"Exp": func() { ExpEach(dst, x) }, "Logistic": func() { LogisticEach(dst, x) }, "Tanh": func() { TanhEach(dst, x) },
		} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					f()
				}
			})
		}
	}
}

func BenchmarkProducts(b *testing.B) {
	for _, shape := range [][3]int{{1, 32, 9}, {4, 30, 200}, {10, 200, 4}, {32, 120, 33}, {512, 24, 120}, {128, 120, 785}} {
		rows, cols, depth := shape[0], shape[1], shape[2]
		c, a, at := NewMatrix(rows, cols), NewMatrix(rows, depth), NewMatrix(depth, rows)
		right, rightT := NewMatrix(depth, cols), NewMatrix(cols, depth)
		for _, m := range []Matrix{a, at, right, rightT} {
			Fill(m.Data, 1)
		}
		for name, f := range map[string]func(){
			"AB": func() { MulAB(c, Assign, a, right) }, "AtB": func() { MulAtB(c, Assign, at, right) }, "ABt": func() { MulABt(c, Assign, a, rightT) },
		} {
			b.Run(fmt.Sprintf("%s/%dx%dx%d", name, rows, cols, depth), func(b *testing.B) {
				for b.Loop() {
					f()
				}
				b.ReportMetric(2*float64(rows*cols*depth)*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}
