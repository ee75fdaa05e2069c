// Package sampling draws rows, and estimates gradients from them.
//
// A method that samples rows is an [Estimate] of the gradient and a rule that
// updates the weights by it. [Descend] is the loop that joins the two. Package
// update builds on it, and is all that a new rule on plain minibatches needs. A
// method with a loop of its own can take its rows from a [Sampler].
package sampling

import (
	"math/bits"
	"math/rand/v2"

	"github.com/gradus/gradus/solvers/driver"
	"github.com/gradus/gradus/solvers/iterate"
)

// A Sampler draws a whole pass at a time, so that rows can be loaded ahead of use.
type Sampler struct {
	order  Order
	stream *rand.Rand
	rows   []int32

	fraction uint64 // what the last draw left of its random number
	half     bool   // it is good for one more
}

// NewSampler returns a sampler of the numbers from 0 to rows − 1, on the run's random stream.
func NewSampler(run *driver.Run, order Order, rows int) *Sampler {
	s := &Sampler{order: order, rows: iterate.AllRows(rows)}
	if order != Cyclic {
		s.stream = run.Rand()
	}
	return s
}

// draw sets numbers[i] below bound + growth·i, as the whole part of that times a random
// fraction. What remains serves a second draw, which is then biased by at most bound²/2⁶⁴.
func (s *Sampler) draw(numbers []int32, bound, growth int) {
	fraction, half := s.fraction, s.half
	for i := range numbers {
		half = !half
		if half {
			fraction = s.stream.Uint64()
		}
		var whole uint64
		whole, fraction = bits.Mul64(fraction, uint64(bound+growth*i))
		numbers[i] = int32(whole)
	}
	s.fraction, s.half = fraction, half
}

// Pass returns the rows of the next pass. They are read-only, and serve until the next call.
func (s *Sampler) Pass() []int32 {
	switch s.order {
	case Random:
		s.draw(s.rows, len(s.rows), 0)
	case Shuffle:
		s.shuffle()
	}
	return s.rows
}

// shuffle is that of Fisher and Yates. Drawing many places first lets their swaps overlap.
func (s *Sampler) shuffle() {
	var buffer [256]int32
	for rows, first := s.rows, 0; first < len(rows); first += len(buffer) {
		places := buffer[:min(len(buffer), len(rows)-first)]
		s.draw(places, first+1, 1)
		for k, j := range places {
			rows[first+k], rows[j] = rows[j], rows[first+k]
		}
	}
}
