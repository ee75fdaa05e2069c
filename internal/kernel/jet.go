package kernel

// A Jet holds a quantity at some points with some of its derivatives.
type Jet struct {
	Value []float64
	// First holds first derivatives ∂ₖ, one after another, each as long as Value.
	First []float64
	// Second, unless it is empty, holds Σ weightsₖ·∂ₖ² plus any first derivatives,
	// such as a Laplacian or the heat operator.
	Second []float64
}

// A Riccati describes a function with f′ = c₀ + c₁f + c₂f², such as tanh and the
// logistic function. Then f″ = ρf′ with ρ = c₁ + 2c₂f, so that derivatives pass
// through f in both directions without its argument being kept.
type Riccati [3]float64

// Forward turns the derivatives of z in a into those of f(z), which a.Value holds
// already: ∂ₖ becomes f′∂ₖ, and the second s becomes f′·(s + ρ Σ weightsₖ(∂ₖz)²).
func (c Riccati) Forward(a Jet, weights []float64) {
	a.check(len(a.Value), len(weights), len(a.Second) > 0)
	jetForward(a.Value, a.First, a.Second, weights, c[0], c[1], c[2])
}

// Backward turns the derivatives d of a loss by the jet a of f(z) into those by
// the jet of z.
func (c Riccati) Backward(d, a Jet, weights []float64) {
	a.check(len(a.Value), len(weights), len(a.Second) > 0)
	d.check(len(a.Value), len(weights), len(a.Second) > 0)
	jetBackward(d.Value, d.First, d.Second, a.Value, a.First, a.Second, weights, c[0], c[1], c[2])
}

// Scale sets dst = f′·x, where f has the given values.
func (c Riccati) Scale(dst, x, value []float64) { MulQuadratic(dst, x, value, c[0], c[1], c[2]) }

// Tangent differentiates delta = g·f′(z) along some direction. It turns ż into
// f′·change + ρ·delta·ż, where change is that of g, and f has the given values.
func (c Riccati) Tangent(z, change, delta, value []float64) {
	n := len(z)
	riccatiTangent(z, change[:n:len(change)], delta[:n:len(delta)], value[:n:len(value)], c[0], c[1], c[2])
}

func (j *Jet) check(n, firsts int, second bool) {
	if len(j.Value) != n || len(j.First) != n*firsts || second && len(j.Second) != n {
		panic("kernel: a jet has the wrong shape")
	}
}
