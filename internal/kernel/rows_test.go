package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMomentsAgreeOnEachTier(t *testing.T) {
	r, pages := rand.New(rand.NewPCG(3, 3)), newGuarded(t, 4)
	m := Moments{MeanKeep: 0.9, MeanGain: 0.1, SquareKeep: 0.99, SquareGain: 0.01, Step: 0.3, Epsilon: 1e-8, Decay: 0.003}
	for n := range 36 {
		for s, source := range sources {
			start, atEnd := draw(r, source, 4*n), (s+n)%4 > 0
			Mul(start[2*n:3*n], start[2*n:], start[2*n:])
			compareTiers(t, func() []float64 {
				var v [4][]float64
				for i := range v {
					v[i] = pages[i].hold(start[i*n:][:n], atEnd)
				}
				Prefetch(v[0])
				Prefetch([]float64(nil))
				m.Descend(v[0], v[1], v[2], v[3])
				return slices.Concat(v[:]...)
			}, "Descend", n)
		}
	}
}

func TestMeanOfZeroGradientsNeverTurnsSubnormal(t *testing.T) {
	m := Moments{MeanKeep: 0.9, MeanGain: 0.1, SquareKeep: 1, Step: 1, Epsilon: 1}
	x, mean, square, g := []float64{0}, []float64{1}, []float64{1}, []float64{0}
	for range 8000 {
		m.Descend(x, mean, square, g)
	}
	if mean[0] > 1e-250 || mean[0] != 0 && mean[0] < 0x1p-1022 || math.Abs(x[0]+4.5) > 1e-12 {
		t.Errorf("the mean is %g and x is %g; want a negligible normal number and −4.5", mean[0], x[0])
	}
}

func TestPanelsAgreeOnEachTier(t *testing.T) {
	r, pages := rand.New(rand.NewPCG(4, 4)), newGuarded(t, 3)
	for cols := 1; cols < 100; cols += 3 {
		for s, source := range sources {
			p, atEnd := NewPanel(r.IntN(6), cols), s > 0
			start, y := draw(r, source, len(p.data)), draw(r, source, p.width)
			x := pages[0].hold(draw(r, source, p.rows), atEnd)
			compareTiers(t, func() []float64 {
				p.data = pages[1].hold(start, atEnd)
				out := pages[2].hold(y, atEnd)
				p.RankOneUpdate(0.9, x, -0.3, out, 0.7)
				p.VecMat(out, x)
				sums := make([]float64, p.width)
				p.RankOneUpdateThenVecMat(1.1, x, 0.2, out, -0.4, sums, start[:p.rows])
				return slices.Concat(p.data, out, sums)
			}, "Panel", p.rows, cols)
		}
	}
}

func TestSparsePairsAgreeOnEachTier(t *testing.T) {
	r, pages := rand.New(rand.NewPCG(5, 5)), newGuarded(t, 2)
	for n := range 14 {
		for s, source := range sources {
			start, values, index := draw(r, source, 20), pages[0].hold(draw(r, source, n), s > 0), make([]int32, n)
			for k := range index {
				index[k] = r.Int32N(10)
			}
			compareTiers(t, func() []float64 {
				pairs := pages[1].hold(start, s > 0)
				SparsePairAdd(pairs, index, values, 0.3, -0.7)
				first, second := SparsePairDot(index, values, pairs)
				return append(slices.Clone(pairs), first, second)
			}, "pairs", n)
		}
	}
}

func TestSparsePairsRefuseAnIndexOutOfRange(t *testing.T) {
	pairs, values := make([]float64, 4), []float64{1, 1}
	onEachTier(func() {
		for _, index := range [][]int32{{0, 2}, {-1}} {
			for _, call := range []func(){
				func() { SparsePairDot(index, values, pairs) },
				func() { SparsePairAdd(pairs, index, values, 1, 1) },
			} {
				func() {
					defer func() {
						if recover() == nil {
							t.Errorf("%s takes the indices %v into two pairs", Tier(), index)
						}
					}()
					call()
				}()
			}
		}
	})
}

func TestBothIsEachInTurn(t *testing.T) {
	r, pages := rand.New(rand.NewPCG(6, 6)), newGuarded(t, 3)
	for n := range 60 {
		x, y, z := pages[0].hold(draw(r, sources[0], n), true), draw(r, sources[0], n), draw(r, sources[0], n)
		onEachTier(func() {
			gotY, gotZ := pages[1].hold(y, true), pages[2].hold(z, true)
			AxpyBoth(gotY, 0.3, gotZ, -0.7, x)
			Axpy(y, 0.3, x)
			Axpy(z, -0.7, x)
			if first, second := DotBoth(x, gotY, gotZ); first != Dot(x, y) || second != Dot(x, z) || !slices.Equal(gotY, y) || !slices.Equal(gotZ, z) {
				t.Errorf("%s differs at length %d", Tier(), n)
			}
		})
	}
}

func TestSparseStepsAgreeOnEachTier(t *testing.T) {
	const rows, features = 9, 10
	r, pages := rand.New(rand.NewPCG(7, 7)), newGuarded(t, 3)
	for trial := range 200 {
		source := sources[trial%len(sources)]
		m := SparseModel{Start: []int{0}, RecordSize: 2, Logistic: r.IntN(2) == 0, Exchange: r.IntN(2) == 0}
		for range rows {
			for _, column := range r.Perm(features)[:r.IntN(features)] {
				m.Columns = append(m.Columns, int32(column))
			}
			m.Start = append(m.Start, len(m.Columns))
		}
		m.Values = pages[0].hold(draw(r, source, len(m.Columns)), true)
		pairs, records, bias := draw(r, source, 2*features), draw(r, source, 2*rows), draw(r, source, 2)
		pair := func() [2]float64 { return [2]float64(draw(r, sources[0], 2)) }
		steps := make([]SparseStep, r.IntN(12))
		for i := range steps {
			steps[i] = SparseStep{Row: r.IntN(rows), Basis: pair(), Gain: pair(), BiasMap: [4]float64(draw(r, sources[0], 4)), BiasGain: pair()}
		}
		compareTiers(t, func() []float64 {
			m.Pairs, m.Records, m.Bias = pages[1].hold(pairs, true), pages[2].hold(records, true), slices.Clone(bias)
			m.Take(steps)
			return slices.Concat(m.Pairs, m.Records, m.Bias)
		}, "SparseModel", trial)
	}
}

func TestSparseStepsRefuseAColumnOutOfRange(t *testing.T) {
	m := SparseModel{Start: []int{0, 1}, Columns: []int32{2}, Values: []float64{1}, Pairs: make([]float64, 4), Bias: make([]float64, 2), Records: []float64{0}}
	onEachTier(func() {
		defer func() {
			if recover() == nil {
				t.Errorf("%s takes column 2 of two", Tier())
			}
		}()
		m.Take(make([]SparseStep, 1))
	})
}

func TestOutputLayersAgreeOnEachTier(t *testing.T) {
	r, pages := rand.New(rand.NewPCG(8, 8)), newGuarded(t, 3)
	for inputs := 1; inputs < 40; inputs += 3 {
		for form := range 2 * InTurn {
			for _, source := range sources {
				outputs := 1 + r.IntN(3)
				l := OutputLayer{Weights: NewPanel(outputs, inputs), Biased: float64(r.IntN(2)), Factor: Riccati{0.3, 0.7, -1.1}, Form: form}
				weights, biases, targets := draw(r, source, len(l.Weights.data)), draw(r, source, outputs), draw(r, source, outputs)
				l.Inputs = pages[0].hold(draw(r, source, l.Weights.width), true)
				compareTiers(t, func() []float64 {
					l.Weights.data, l.Delta, l.Biases = pages[1].hold(weights, true), pages[2].hold(l.Inputs, true), slices.Clone(biases)
					l.Step(targets, 0.3, 0.9)
					return slices.Concat(l.Weights.data, l.Delta, l.Biases)
				}, "OutputLayer", inputs, form)
			}
		}
	}
}
