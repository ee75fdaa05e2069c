package solvers

import (
	"math"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/linalg"
	"github.com/gradus/gradus/solvers/problem"
	"github.com/gradus/gradus/solvers/smooth"
	"github.com/gradus/gradus/solvers/trustregion"
)

func init() {
	register(Method{
		Name: "trust-exact", Family: TrustRegionFamily,
		Summary: "Minimises the model almost exactly, by a few Cholesky factorisations a step; few iterations, up to a few thousand weights.",
		Source:  "Moré and Sorensen 1983, Computing a trust region step; Conn, Gould and Toint 2000, Trust-Region Methods, section 7.3",
		New:     func() Solver { return &TrustExact{} },
	})
}

// TrustExact is the trust-region method of Moré and Sorensen. With exact
// curvature it leaves saddle points. It holds two n × n matrices.
type TrustExact struct{ TrustRegion }

// Demands implements [Demanding].
func (m *TrustExact) Demands(p Problem) (Demands, error) {
	return trustregion.Demands(m.TrustRegion, p, 2, 6+linalg.ShiftsVectors+linalg.CholeskyVectors)
}

// Solve implements [Solver].
func (m *TrustExact) Solve(run *Run, x []float64) (Exit, error) {
	return trustregion.Solve(m.TrustRegion, run, x, newShiftSearch(run, m.Curvature))
}

// A shiftSearch finds the model's minimum in the ball, p = −(B + λI)⁻¹g. The
// shift λ ≥ 0 makes the matrix positive semidefinite, and is 0 unless ‖p‖ = Δ.
type shiftSearch struct {
	b      smooth.CurvatureMatrix
	r      kernel.Matrix // RᵀR = B + λI
	g      []float64
	cauchy *trustregion.CauchyPoint

	eigenLow, eigenHigh float64 // enclose the eigenvalues of B
	low, high           float64 // enclose λ
	w, z, inside        []float64

	// For many variables, the search starts from the last step's λ, and one factor serves
	// the shifts near its own.
	shifts      *linalg.Shifts
	threads     func() int
	gaussNewton bool    // B has no negative eigenvalue
	factored    float64 // the shift in r; 0 if there is none to derive from
	lastProduct float64 // λΔ, which changes less than λ from step to step
	zeroTried   bool
}

// The steps are good enough within these shares of the radius and, in the hard
// case, of the model's decrease (Conn, Gould and Toint, algorithm 7.3.5).
const (
	radiusShare   = 0.1
	hardCaseShare = 0.2
	maxShifts     = 25
	shiftAccuracy = 1e-5 // of a step that is derived from another shift's factor
)

func newShiftSearch(run *Run, kind Curvature) *shiftSearch {
	n, b := run.Dim(), smooth.NewCurvatureMatrix(run, kind)
	s := &shiftSearch{b: b, r: linalg.NewPadded(n, n), cauchy: trustregion.CauchyPointOf(b),
		w: make([]float64, n), z: make([]float64, n), inside: make([]float64, n),
		threads: run.Threads, gaussNewton: kind == problem.GaussNewtonMatrix}
	if n >= linalg.ShiftsFrom {
		s.shifts = linalg.NewShifts(n, 1, shiftAccuracy)
	}
	return s
}

// MoveTo bounds the eigenvalues by Gershgorin's discs and the Frobenius norm.
func (s *shiftSearch) MoveTo(at *smooth.Point) {
	s.b.Evaluate(at.X)
	s.cauchy.MoveTo(at)
	s.factored = 0
	s.g, s.low, s.eigenLow, s.eigenHigh = at.G, 0, math.Inf(1), math.Inf(-1)
	for i := range s.b.Rows {
		centre := s.b.At(i, i)
		reach := kernel.OneNorm(s.b.Row(i)) - math.Abs(centre)
		s.eigenLow, s.eigenHigh = min(s.eigenLow, centre-reach), max(s.eigenHigh, centre+reach)
		s.low = max(s.low, -centre)
	}
	size := kernel.Norm(s.b.Data)
	s.eigenLow, s.eigenHigh = max(s.eigenLow, -size), min(s.eigenHigh, size)
}

func (s *shiftSearch) Step(p []float64, radius float64) (decrease float64, limited bool) {
	// λ grows as the radius shrinks, so the lower bound of a rejected step still holds.
	slope := kernel.Norm(s.g) / radius
	s.low, s.high = max(s.low, slope-s.eigenHigh), max(0, slope-s.eigenLow)
	shift := 0.0
	if guess := s.lastProduct / radius; s.shifts != nil && s.low < guess && guess < s.high {
		shift = guess
	} else if s.low > 0 {
		shift = s.between()
	}
	s.zeroTried = false
	clear(s.inside)
	for range maxShifts {
		next, done := s.tryShift(p, shift, radius)
		if done {
			s.lastProduct = shift * radius
			return s.b.Decrease(s.g, p, s.w), shift != 0 || kernel.Norm(p) > radius
		}
		shift = next
	}
	// Rounding hides λ, as it can when B is singular and g all but 0.
	decrease, limited = s.cauchy.Step(p, radius)
	if best := s.b.Decrease(s.g, s.inside, s.w); best > decrease {
		copy(p, s.inside)
		return best, false
	}
	return decrease, limited
}

// between returns a shift well within the bounds (equation 7.3.14).
func (s *shiftSearch) between() float64 {
	return max(math.Sqrt(s.low)*math.Sqrt(s.high), math.FMA(0.01, s.high-s.low, s.low))
}

// tryShift stores in p the step for one shift. Unless that will do, it tightens
// the bounds and returns the next shift.
func (s *shiftSearch) tryShift(p []float64, shift, radius float64) (next float64, done bool) {
	s.zeroTried = s.zeroTried || shift == 0
	decay, derived := s.derive(p, shift)
	if !derived && !s.solve(p, shift) {
		return s.between(), false
	}
	length := kernel.Norm(p)
	switch {
	case length <= radius && shift == 0, length >= radius && length-radius <= radiusShare*radius:
		return shift, true
	case !(length < radius):
		s.low = max(s.low, shift)
	case !derived && s.completesHardCase(p, shift, radius):
		return shift, true
	default:
		s.high = shift
		copy(s.inside, p)
	}
	// Newton's method on 1/‖p(λ)‖ = 1/Δ, which is nearly linear.
	if derived {
		next = shift + (length-radius)/radius/decay
	} else {
		copy(s.w, p)
		linalg.SolveUpperT(s.r, s.w)
		ratio := length / kernel.Norm(s.w)
		next = math.FMA(ratio*ratio, (length-radius)/radius, shift)
	}
	switch {
	case next > s.low && smooth.Finite(next):
		return next, false
	case s.low == 0 && !s.zeroTried:
		return 0, false
	}
	return s.between(), false
}

// solve stores the step in p, from a new factor. If there is none, it raises the bounds.
func (s *shiftSearch) solve(p []float64, shift float64) bool {
	s.factored = 0
	if k := linalg.ParallelCholesky(s.r, s.b.Matrix, shift, s.threads()); k >= 0 {
		s.low = max(s.low, shift+s.shortfall(k))
		s.high = max(s.high, 1.01*s.low) // the upper bound itself may leave the matrix singular
		return false
	}
	kernel.Scale(p, -1, s.g)
	linalg.SolveCholesky(s.r, p)
	if s.shifts != nil {
		s.factored = shift
		s.shifts.Start(s.r, p)
	}
	return true
}

// derive stores the step in p, from the last factor, if B + λI is certain to be positive
// definite and λ is near enough. It returns −d ln‖p‖/dλ.
func (s *shiftSearch) derive(p []float64, shift float64) (decay float64, ok bool) {
	if !linalg.Nearby(shift, s.factored) || shift < s.factored && !s.gaussNewton {
		return 0, false
	}
	return s.shifts.Solve(p, shift-s.factored)
}

// shortfall returns how much at least the shift must grow, after a factorisation
// that failed at pivot k: minus the Rayleigh quotient of a vector that shows it.
func (s *shiftSearch) shortfall(k int) float64 {
	u := s.w[:k]
	for i := range u {
		u[i] = s.r.At(i, k)
	}
	linalg.SolveUpper(s.r, u)
	if shortfall := -s.r.At(k, k) / (1 + kernel.Dot(u, u)); smooth.Finite(shortfall) {
		return shortfall
	}
	return 0
}

// completesHardCase is for a p inside the ball. It extends p to the boundary
// along a direction z of little curvature, if that costs little in the model.
func (s *shiftSearch) completesHardCase(p []float64, shift, radius float64) bool {
	curvature := s.flattestDirection()
	back, t := trustregion.BoundarySteps(p, s.z, radius)
	if -back < t {
		t = back
	}
	// pᵀ(B + λI)p = −gᵀp.
	if t*t*curvature <= hardCaseShare*math.FMA(shift*radius, radius, -kernel.Dot(s.g, p)) {
		kernel.Axpy(p, t, s.z)
		return true
	}
	if curvature < shift {
		s.low = max(s.low, shift-float64(curvature))
	}
	return false
}

// flattestDirection stores in z a unit vector that makes ‖Rz‖² small, and
// returns that. It solves RᵀR·z = (±1, …, ±1), choosing each sign to make the
// solution grow, as LINPACK's condition estimator does (Cline et al. 1979).
func (s *shiftSearch) flattestDirection() float64 {
	sums := s.z
	clear(sums)
	for k := range sums {
		row, rest := s.r.Row(k)[k:], sums[k+1:]
		up, down := (1-sums[k])/row[0], (-1-sums[k])/row[0]
		size := func(entry float64) float64 {
			next := s.w[k+1:] // still free
			kernel.AddScaled(next, rest, entry, row[1:])
			return math.Abs(entry) + kernel.OneNorm(next)
		}
		s.w[k] = up
		if size(up) < size(down) {
			s.w[k] = down
		}
		kernel.Axpy(rest, s.w[k], row[1:])
	}
	copy(s.z, s.w)
	linalg.SolveUpper(s.r, s.z)
	length := kernel.Norm(s.z)
	kernel.Scale(s.z, 1/length, s.z)
	root := kernel.Norm(s.w) / length
	return float64(root * root)
}
