package solvers

import (
	"slices"

	"github.com/gradus/gradus/internal/kernel"
)

// Layerwise trains one layer of a [Layered] problem at a time, from the last
// to the first, each with a fresh start of Solver and the others held fixed.
// An iteration is one such sweep (Abreu 2022, section 4).
//
// The solver's own tolerances end each layer's solve; without any, a tenfold
// fall of the layer's gradient does, or a dozen negligible steps in a row, as at
// a kink, where the gradient cannot fall. A solve that gets to no such end takes
// 100 steps for each of the layer's variables or, if it samples rows, 10 passes.
type Layerwise struct{ Solver Solver }

const (
	layerGradientFall  = 0.1
	layerStepsPerValue = 100
	layerPasses        = 10
	negligibleStep     = 1e-8 // as a share of the layer's norm
)

// Demands are the solver's for its most demanding layer.
func (l Layerwise) Demands(p Problem) (Demands, error) {
	if err := Lacks(p, NeedLayers); err != nil {
		return Demands{}, err
	}
	layered, x := p.(Layered), make([]float64, p.Dim())
	var most Demands
	for k := range layered.Layers() {
		demands, err := demandsOf(layered.Layer(k+1, x), l.Solver)
		if err != nil {
			return demands, err
		}
		if demands.Bytes >= most.Bytes {
			most = demands
		}
	}
	most.Needs |= NeedLayers
	return most, nil
}

// Solve sweeps over the layers until it is told to stop.
func (l Layerwise) Solve(run *Run, x []float64) (Exit, error) {
	sizes := offering[Layered](run, NeedLayers).Layers()
	run.driver.partialSweep = x
	for {
		to := len(x)
		for k := len(sizes); k >= 1 && kernel.Finite(x); k-- {
			from := to - sizes[k-1]
			if err := l.solveLayer(run, x, k, from, to); err != nil {
				return Stopped, err
			}
			to = from
		}
		if !run.Accept(x) {
			return Stopped, nil
		}
	}
}

// solveLayer improves layer k, which is x[from:to].
func (l Layerwise) solveLayer(run *Run, x []float64, k, from, to int) error {
	inner := &Run{driver: run.driver, layer: k, box: run.box.part(from, to), problem: run.problem.(Layered).Layer(k, x)}
	inner.monitor = inner.problem
	demands, err := demandsOf(inner.problem, l.Solver)
	if err != nil {
		return err
	}
	stepsLeft := layerStepsPerValue * (to - from)
	if demands.Needs&NeedRows != 0 {
		stepsLeft = layerPasses
	}
	enough := func([]float64) bool { return false }
	if own, ok := l.Solver.(SelfStopping); (!ok || !own.HasTolerance()) && inner.Lacks(NeedGradient) == nil {
		enough = watchLayer(run, inner, x, from, to)
	}
	inner.accept = func(layer []float64) bool {
		stepsLeft--
		more := stepsLeft > 0 && kernel.Finite(layer) && !enough(layer)
		copy(x[from:to], layer)
		run.CheckClock(0) // a sweep can take far longer than the budget
		return more
	}
	return untilHalted(func() error {
		_, err := l.Solver.Solve(inner, slices.Clone(x[from:to]))
		return err
	}, inner)
}

// watchLayer returns a test of whether the step from x[from:to] to layer ends a
// solve that has no tolerance of its own.
func watchLayer(run, inner *Run, x []float64, from, to int) func(layer []float64) bool {
	d := run.driver
	d.pause()
	defer d.resume()
	if d.options.Monitor != nil {
		inner.monitor = run.monitor.(Layered).Layer(inner.layer, x)
	}
	goal, negligible := layerGradientFall*kernel.Norm(inner.observeGradient(x[from:to])), 0
	return func(layer []float64) bool {
		d.pause()
		defer d.resume()
		if moved := kernel.Distance(layer, x[from:to]); moved > negligibleStep*kernel.Norm(layer) {
			negligible = 0
		} else if moved > 0 {
			negligible++
		}
		return negligible == maxIdleSteps || !(kernel.Norm(inner.observeGradient(layer)) > goal)
	}
}

// untilHalted calls solve, and returns quietly if that evaluates on after the
// end of its layer. Every other halt ends the whole run.
func untilHalted(solve func() error, inner *Run) error {
	defer func() {
		if !inner.ended {
			return
		}
		if cause := recover(); cause != nil && cause != (halt{}) {
			panic(cause)
		}
	}()
	return solve()
}
