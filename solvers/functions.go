package solvers

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gradus/gradus/internal/kernel"
)

// Function is a problem given by plain functions. Pass a pointer to it.
type Function struct {
	Variables int
	F         func(x []float64) float64
	// Grad stores the gradient in g. Without it, central differences stand in,
	// and the calls of F that they take count as one gradient.
	Grad func(g, x []float64)
	// Hess stores the whole Hessian in h. Only methods on exact curvature need it.
	Hess func(h *mat.Dense, x []float64)
}

// Dim returns Variables.
func (f *Function) Dim() int { return f.Variables }

// Value returns F(x).
func (f *Function) Value(x []float64) float64 { return f.F(x) }

// Gradient implements [Problem].
func (f *Function) Gradient(g, x []float64) float64 {
	if f.Grad != nil {
		f.Grad(g, x)
	} else {
		centralDifferences(mat.NewDense(1, len(g), g), func(value, x []float64) { value[0] = f.F(x) }, x)
	}
	return f.F(x)
}

// Curvature implements [Curved].
func (f *Function) Curvature(_ Curvature, h *mat.Dense, g, x []float64) {
	f.Gradient(g, x)
	f.Hess(h, x)
}

// CurvatureProduct implements [Curved].
func (f *Function) CurvatureProduct(_ Curvature, hv, v, x []float64) {
	multiplyByHessian(f.Hess, hv, v, x)
}

// Lacks implements [Partial].
func (f *Function) Lacks(needs Need) error {
	if needs&NeedGaussNewton != 0 {
		return errors.New("it needs the Gauss-Newton matrix, and the problem is no sum of squares; choose exact curvature")
	}
	return lacksHessian(f.Hess, needs)
}

// Fit is the problem of minimising Σ Loss(rᵢ(x)), given by plain functions.
// Pass a pointer to it.
type Fit struct {
	Variables int
	Count     int // of residuals
	// R stores the residuals in r.
	R func(r, x []float64)
	// Jac stores ∂rᵢ/∂xⱼ in row i and column j of j, which starts as zeros.
	// Without it, central differences stand in.
	Jac func(j *mat.Dense, x []float64)
	// Hess stores the whole Hessian of the objective in h. Only methods on exact
	// curvature need it.
	Hess func(h *mat.Dense, x []float64)
	Loss Loss

	residuals []float64
	j, jt     *mat.Dense
}

// Dim returns Variables.
func (f *Fit) Dim() int { return f.Variables }

// Squares implements [LeastSquares].
func (f *Fit) Squares() Squares { return Squares{Count: f.Count, Loss: f.Loss, Weight: 1} }

// Residuals implements [LeastSquares].
func (f *Fit) Residuals(r, x []float64) float64 {
	f.R(r, x)
	return f.Loss.Sum(r)
}

// Value implements [Problem].
func (f *Fit) Value(x []float64) float64 {
	if len(f.residuals) != f.Count {
		f.residuals = make([]float64, f.Count)
	}
	return f.Residuals(f.residuals, x)
}

// linearize leaves the residuals and the Jacobian at x in f, and returns f(x).
func (f *Fit) linearize(x []float64) float64 {
	if f.j == nil {
		f.j, f.jt = mat.NewDense(f.Count, f.Variables, nil), mat.NewDense(f.Variables, f.Count, nil)
	}
	if f.Jac != nil {
		f.j.Zero()
		f.Jac(f.j, x)
	} else {
		centralDifferences(f.j, f.R, x)
	}
	return f.Value(x)
}

// Jacobian implements [LeastSquares], in one block.
func (f *Fit) Jacobian(x []float64, visit func(jt *mat.Dense, r []float64)) {
	f.linearize(x)
	f.jt.Copy(f.j.T())
	visit(f.jt, f.residuals)
}

// Gradient implements [Problem]: ∇f = Σ ρ′(rᵢ)∇rᵢ.
func (f *Fit) Gradient(g, x []float64) float64 {
	value := f.linearize(x)
	clear(g)
	for i, r := range f.residuals {
		_, slope, _ := f.Loss.At(r)
		kernel.Axpy(g, slope, f.j.RawRowView(i))
	}
	return value
}

// Curvature implements [Curved]. The Gauss-Newton matrix is Σ ρ″(rᵢ)∇rᵢ∇rᵢᵀ.
func (f *Fit) Curvature(kind Curvature, h *mat.Dense, g, x []float64) {
	f.Gradient(g, x)
	if kind == Exact {
		f.Hess(h, x)
		return
	}
	h.Zero()
	for i, r := range f.residuals {
		_, _, curvature := f.Loss.At(r)
		row := f.j.RawRowView(i)
		for j, entry := range row {
			kernel.Axpy(h.RawRowView(j)[:j+1], curvature*entry, row[:j+1])
		}
	}
	for j := range g {
		for k := range j {
			h.Set(k, j, h.At(j, k))
		}
	}
}

// CurvatureProduct implements [Curved].
func (f *Fit) CurvatureProduct(kind Curvature, hv, v, x []float64) {
	if kind == Exact {
		multiplyByHessian(f.Hess, hv, v, x)
		return
	}
	f.linearize(x)
	clear(hv)
	for i, r := range f.residuals {
		_, _, curvature := f.Loss.At(r)
		row := f.j.RawRowView(i)
		kernel.Axpy(hv, curvature*kernel.Dot(row, v), row)
	}
}

// Lacks implements [Partial].
func (f *Fit) Lacks(needs Need) error { return lacksHessian(f.Hess, needs) }

// centralDifferences stores the Jacobian of f in j. The step ∛ε·max(1, |xₖ|)
// balances the error of the formula against that of rounding.
func centralDifferences(j *mat.Dense, f func(y, x []float64), x []float64) {
	rows, _ := j.Dims()
	ahead, behind, moved := make([]float64, rows), make([]float64, rows), slices.Clone(x)
	for k, centre := range x {
		size := max(1, math.Abs(centre))
		high, low := math.FMA(6e-6, size, centre), math.FMA(-6e-6, size, centre)
		moved[k] = high
		f(ahead, moved)
		moved[k] = low
		f(behind, moved)
		moved[k] = centre
		kernel.Sub(ahead, ahead, behind)
		kernel.Scale(ahead, 1/(high-low), ahead)
		j.SetCol(k, ahead)
	}
}

func lacksHessian(hess func(*mat.Dense, []float64), needs Need) error {
	if hess == nil && needs&NeedHessian != 0 {
		return errors.New("it needs the exact Hessian, and the problem has no Hess function")
	}
	return nil
}

func multiplyByHessian(hess func(*mat.Dense, []float64), hv, v, x []float64) {
	h := mat.NewDense(len(x), len(x), nil)
	hess(h, x)
	for i := range hv {
		hv[i] = kernel.Dot(h.RawRowView(i), v)
	}
}
