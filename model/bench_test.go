package model

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gradus/gradus/solvers"
)

func BenchmarkEvaluations(b *testing.B) {
	for _, shape := range []struct {
		rows, inputs int
		hidden       []int
		outputs      int
	}{
		{200, 3, []int{10}, 1}, {20000, 8, []int{32}, 1}, {5000, 16, []int{24}, 8}, {10000, 8, []int{32, 32}, 1},
		{20000, 64, []int{64}, 10}, {10000, 784, []int{128}, 10}, {200000, 54, []int{}, 1}, {3000, 7, []int{13, 5}, 3},
	} {
		b.Run(fmt.Sprintf("%d-%v-%d", shape.inputs, shape.hidden, shape.outputs), func(b *testing.B) {
			c := regressionTrial(b, shape.hidden, shape.rows, shape.inputs, shape.outputs, false)
			g, batch := make([]float64, len(c.w)), make([]int32, 32)
			run := func(name string, evaluate func()) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						c.w[0] += 1e-9 // a new point, so that nothing comes from the cache
						evaluate()
					}
				})
			}
			run("value", func() { c.Value(c.w) })
			run("gradient", func() { c.Gradient(g, c.w) })
			run("batch32", func() { c.BatchGradient(g, c.w, batch) })
			run("product", func() { c.CurvatureProduct(solvers.GaussNewtonMatrix, g, c.w, c.w) })
			if len(g) < 2000 {
				h := mat.NewDense(len(g), len(g), nil)
				run("gauss-newton", func() { c.Curvature(solvers.GaussNewtonMatrix, h, g, c.w) })
				run("jacobian", func() { c.Jacobian(c.w, func(*mat.Dense, []float64) {}) })
			}
		})
	}
}
