package solvers

import (
	"math"

	"github.com/gradus/gradus/internal/kernel"
)

// A fitModel is the Gauss-Newton model of the objective around a point,
//
//	f(x + s) ≈ f(x) + gᵀs + ½sᵀHs,  H = JᵀJ,
//
// where J has the problem's weight, loss and penalty folded in. Steps are sought
// in scaled variables p, with sⱼ = unit[j]·pⱼ.
type fitModel struct {
	fitSystem
	run      *Run
	scaling  Scaling
	gradient []float64
	columns  []float64 // the norms of J's columns
	largest  []float64 // that each has been
	unit     []float64

	newton      []float64
	newtonNorm  float64 // of newton; negative until that is known
	newtonDecay float64
	spare       []float64
}

// A fitSystem holds H in some form, and solves
//
//	(UHU + E + λI)p = −Ug,  U = diag(unit), E = diag(extra).
//
// It factors nothing before a solution is asked for.
type fitSystem interface {
	// evaluate takes one Jacobian, and stores g and the diagonal of H.
	evaluate(run *Run, x, g, diagonal []float64)
	// inner returns uᵀHv.
	inner(u, v []float64) float64
	// pose sets U and E, after each evaluate. nil means I and 0.
	pose(unit, extra []float64)
	// undamped stores the shortest solution for λ = 0, and returns its decay,
	// which is +Inf if the matrix is singular.
	undamped(p []float64) (decay float64)
	// damp solves for λ > 0, and returns ‖p‖.
	damp(lambda float64) (norm float64)
	// decay returns −d ln‖p‖/dλ, and damped stores p, for the latest λ > 0.
	decay() float64
	damped(p []float64)
}

func newFitModel(run *Run, l Linearization) *fitModel {
	n := run.Dim()
	v := kernel.NewMatrix(6, n)
	m := &fitModel{run: run, scaling: l.Scaling,
		gradient: v.Row(0), columns: v.Row(1), largest: v.Row(2), unit: v.Row(3), newton: v.Row(4), spare: v.Row(5)}
	kernel.Fill(m.unit, 1)
	if l.factorization(n, run.Lacks) == Cholesky {
		m.fitSystem = newNormalSystem(n)
	} else {
		m.fitSystem = newOrthogonalSystem(run)
	}
	return m
}

// linearize moves the model to x, and returns whether it is finite there.
func (m *fitModel) linearize(x []float64) bool {
	m.evaluate(m.run, x, m.gradient, m.columns)
	if !kernel.Finite(m.gradient) || !kernel.Finite(m.columns) {
		return false
	}
	kernel.SqrtEach(m.columns, m.columns)
	m.newtonNorm = -1
	if m.scaling != JacobianScaling {
		m.pose(nil, nil)
		return true
	}
	for j, norm := range m.columns {
		if m.largest[j] = max(m.largest[j], norm); m.largest[j] == 0 {
			m.largest[j] = 1
		}
		m.unit[j] = 1 / m.largest[j]
	}
	m.pose(m.unit, nil)
	return true
}

// newtonStep returns the undamped p. It is computed once for each point.
func (m *fitModel) newtonStep() (p []float64, norm, decay float64) {
	if m.newtonNorm < 0 {
		m.newtonDecay = m.undamped(m.newton)
		if m.newtonNorm = kernel.Norm(m.newton); !finite(m.newtonNorm) {
			m.newtonNorm, m.newtonDecay = math.MaxFloat64, math.Inf(1)
		}
	}
	return m.newton, m.newtonNorm, m.newtonDecay
}

// decrease returns how much the model falls over the step s.
func (m *fitModel) decrease(s []float64) float64 {
	return math.FMA(-0.5, m.inner(s, s), -kernel.Dot(m.gradient, s))
}

// scaled returns s in the scaled variables. It serves until the next call.
func (m *fitModel) scaled(s []float64) []float64 {
	kernel.Div(m.spare, s, m.unit)
	return m.spare
}

// scaledGradient returns ‖Ug‖.
func (m *fitModel) scaledGradient() float64 {
	kernel.Mul(m.spare, m.gradient, m.unit)
	return kernel.Norm(m.spare)
}

// maxDampingTrials is rarely reached: two or three are usual.
const maxDampingTrials = 10

// dampingCorrection is Newton's change of λ towards 1/‖p‖ = 1/radius, an
// equation that is nearly linear. It never leads beyond the root.
func dampingCorrection(norm, decay, radius float64) float64 { return (norm - radius) / radius / decay }

// stepWithin stores in s the model's minimum for ‖p‖ ≤ radius, give or take a
// tenth. It returns that step's λ, which it seeks from guess, and ‖p‖ (Moré
// 1978, section 5).
func (m *fitModel) stepWithin(s []float64, radius, guess float64) (lambda, norm float64) {
	const accuracy = 0.1
	p, norm, decay := m.newtonStep()
	if norm <= (1+accuracy)*radius {
		kernel.Mul(s, p, m.unit)
		return 0, norm
	}
	gradient := m.scaledGradient()
	low, high := 0.0, gradient/radius
	if finite(decay) {
		low = dampingCorrection(norm, decay, radius)
	}
	if lambda = min(max(guess, low), high); lambda == 0 {
		lambda = gradient / norm
	}
	for trial := 1; ; trial++ {
		if lambda == 0 {
			lambda = float64(0.001 * high)
		}
		if norm = m.damp(lambda); math.Abs(norm-radius) <= accuracy*radius || trial == maxDampingTrials {
			break
		}
		if norm > radius {
			low = lambda
		} else {
			high = lambda
		}
		lambda = max(low, lambda+dampingCorrection(norm, m.decay(), radius))
	}
	m.damped(s)
	kernel.Mul(s, s, m.unit)
	return lambda, norm
}
