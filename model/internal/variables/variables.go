// Package variables tells which of a network's weights an objective is a function
// of, and holds the penalty on them. Every kind of task shares it.
package variables

import (
	"fmt"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/solvers/problem"
)

// A Set is the weights of all of a network's layers, or of one. Its x is those
// weights, and w stands for all of the network's.
type Set struct {
	*network
	from, to, low, high int
}

// A network is what the sets of its layers share.
type network struct {
	shapes  []problem.Shape
	l2      float64
	penalty []float64 // l2 for each weight and 0 for each bias, once asked for
	held    []float64 // w, while one layer is trained
}

// All returns the set of all layers, under the penalty l2/2·‖w‖², which spares the biases.
func All(shapes []problem.Shape, l2 float64) Set {
	n := &network{shapes: shapes, l2: l2}
	return Set{network: n, to: len(shapes), high: n.size()}
}

func size(s problem.Shape) int { return s.Rows*s.Cols + s.Biases }

func (n *network) size() int {
	last := n.shapes[len(n.shapes)-1]
	return last.Offset + size(last)
}

// OfLayer returns the set of the network's layer l, counted from 0. [Set.Hold] must
// give the other layers their values.
func (s *Set) OfLayer(l int) Set {
	shape := s.shapes[l]
	return Set{s.network, l, l + 1, shape.Offset, shape.Offset + size(shape)}
}

// Span returns the layers from, …, to−1, whose weights are those from low to high−1.
func (s *Set) Span() (from, to, low, high int) { return s.from, s.to, s.low, s.high }

// Dim returns the length of x.
func (s *Set) Dim() int { return s.high - s.low }

// Shapes returns the place of each layer in x.
func (s *Set) Shapes() (shapes []problem.Shape) {
	for _, shape := range s.shapes[s.from:s.to] {
		shape.Offset -= s.low
		shapes = append(shapes, shape)
	}
	return shapes
}

// Layers returns the number of weights in each layer.
func (s *Set) Layers() []int {
	sizes := make([]int, s.to-s.from)
	for k := range sizes {
		sizes[k] = size(s.shapes[s.from+k])
	}
	return sizes
}

// Hold keeps x as the values of these layers while another is trained.
func (s *Set) Hold(x []float64) {
	if s.held == nil {
		s.held = make([]float64, s.size())
	}
	copy(s.held[s.low:], x)
}

// Held returns the w that was held last.
func (s *Set) Held() []float64 { return s.held }

// Weights returns w, given x.
func (s *Set) Weights(x []float64) []float64 {
	if len(x) != s.Dim() {
		panic(fmt.Sprintf("model: %d weights given for %d", len(x), s.Dim()))
	}
	if s.to-s.from == len(s.shapes) {
		return x
	}
	s.Hold(x)
	return s.held
}

// L2 returns the weight of the penalty.
func (s *Set) L2() float64 { return s.l2 }

// Penalties returns the penalty on each entry of x, or nil for none.
func (s *Set) Penalties() []float64 {
	if s.l2 == 0 {
		return nil
	}
	if s.penalty == nil {
		s.penalty = make([]float64, s.size())
		for _, shape := range s.shapes {
			kernel.Fill(shape.WeightsIn(s.penalty), s.l2)
		}
	}
	return s.penalty[s.low:s.high]
}

// Penalty returns its value at w.
func (s *Set) Penalty(w []float64) float64 {
	if s.l2 == 0 {
		return 0
	}
	squares := 0.0
	for _, shape := range s.shapes {
		squares += kernel.Dot(shape.WeightsIn(w), shape.WeightsIn(w))
	}
	return float64(0.5 * s.l2 * squares)
}

// AddPenalty adds to g the penalty's Hessian times v, which is its gradient at x = v.
func (s *Set) AddPenalty(g, v []float64) {
	if s.l2 == 0 {
		return
	}
	for _, shape := range s.shapes[s.from:s.to] {
		shape.Offset -= s.low
		kernel.Axpy(shape.WeightsIn(g), s.l2, shape.WeightsIn(v))
	}
}
