package equation

import (
	"slices"

	"github.com/gradus/gradus/model/formula"
)

// A channel is a linear combination of derivatives that passes through the network
// as one quantity. For L = Σ cₖ∂ₖ + Σ cᵢⱼ∂ᵢ∂ⱼ, a layer's sums z = Wᵀa + b have
// Lz = WᵀLa, and its outputs have L f(z) = f′·Lz + f″·Σ cᵢⱼ·∂ᵢz·∂ⱼz. So a Laplacian
// costs one channel beside the gradient (Li and others 2023, the forward Laplacian),
// and so does u_t − u_xx.
type channel []weightedPartial

type weightedPartial struct {
	partial
	weight float64
}

// A square is a term cᵢⱼ·∂ᵢz·∂ⱼz, with the numbers of the channels of its factors.
type square struct {
	i, j   int
	weight float64
}

// channels are those that an operator needs: the value, then those of the first
// order, and then those of the second.
type channels struct {
	all     []channel
	firsts  int
	squares [][]square // of each channel of the second order
	// diagonal holds the cᵢᵢ of each first-order channel if the fused kernels serve: if
	// at most one channel is of the second order, and has no mixed derivative.
	diagonal []float64
	fused    bool
}

func (c channel) order() int { return c[len(c)-1].order() }

// order returns that of the highest derivative.
func (c *channels) order() int { return c.all[len(c.all)-1].order() }

// chooseChannels returns the fewest channels that it can find for some residuals.
func (s *system) chooseChannels(residuals []formula.Expr) channels {
	var used, factors []partial // factors are the first derivatives that the second ones need
	for _, input := range s.fromNetwork(residuals...) {
		p := s.quantities[input].partial
		used = append(used, p)
		if p.order() == 2 {
			factors = append(factors, noDerivative.by(p.i), noDerivative.by(p.j))
		}
	}
	alone := sortedSet(append(factors, noDerivative))

	var combined []channel
	for _, p := range sortedSet(used) {
		if !slices.Contains(alone, p) {
			combined = s.combine(combined, p, residuals)
		}
	}
	slices.SortStableFunc(combined, func(a, b channel) int { return a.order() - b.order() })

	var c channels
	for _, p := range alone {
		c.all = append(c.all, channel{{p, 1}})
	}
	c.all = append(c.all, combined...)
	for _, next := range c.all[1:] {
		if next.order() == 1 {
			c.firsts++
			continue
		}
		var squares []square
		for _, term := range next {
			if term.order() == 2 {
				squares = append(squares, square{slices.Index(alone, noDerivative.by(term.i)), slices.Index(alone, noDerivative.by(term.j)), term.weight})
			}
		}
		c.squares = append(c.squares, squares)
	}
	c.diagonal, c.fused = make([]float64, c.firsts), len(c.squares) <= 1
	for _, term := range slices.Concat(c.squares...) {
		if term.i == term.j {
			c.diagonal[term.i-1] = term.weight
		} else {
			c.fused = false
		}
	}
	return c
}

func sortedSet(partials []partial) []partial {
	slices.SortFunc(partials, partial.compare)
	return slices.Compact(partials)
}

// combine adds p to the first channel that can take it, or to a new one.
func (s *system) combine(combined []channel, p partial, residuals []formula.Expr) []channel {
	for k, c := range combined {
		if weight, ok := s.proportion(p, c[0].partial, residuals); ok {
			combined[k] = append(c, weightedPartial{p, weight})
			return combined
		}
	}
	return append(combined, channel{{p, 1}})
}

// proportion returns the c for which the residuals depend on the derivatives p and q of
// each output only through q + c·p. That is so if ∂r/∂p = c·∂r/∂q for all of them.
func (s *system) proportion(p, q partial, residuals []formula.Expr) (c float64, found bool) {
	for _, residual := range residuals {
		for _, input := range s.fromNetwork(residual) {
			at := s.quantities[input]
			if at.partial != p && at.partial != q {
				continue
			}
			byP := s.slope(residual, s.input(quantity{at.side, at.output, p}))
			byQ := s.slope(residual, s.input(quantity{at.side, at.output, q}))
			ratio, ok := s.Ratio(byP, byQ)
			if !ok || found && ratio != c {
				return 0, false
			}
			c, found = ratio, true
		}
	}
	return c, found
}
