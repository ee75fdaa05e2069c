package sampling

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/solvers/driver"
	"github.com/gradus/gradus/solvers/iterate"
	"github.com/gradus/gradus/solvers/problem"
)

// Table is the estimate of IAG, SAG and SAGA. It keeps the latest gradient of each
// group of rows, and sets g to the change in the sampled group's. The update must add
// Size·g to y, which is then their sum over the rows. The groups are the batches,
// fixed at the start; only the last may be short.
type Table struct {
	iterate.State
	Search *LipschitzSearch // nil for a fixed step and uniform sampling
	Size   int              // rows in the sampled group
	Seen   int              // rows in the groups that have been sampled

	run      *driver.Run
	n, batch int
	rows     []int32  // group after group
	sampler  *Sampler // of groups
	upcoming []int32  // the rows of a pass
	group    int32
	sampled  []bool // for each group, until all are
	// frequency holds the probability of each group in this pass, times their number,
	// or nil if all are equally likely.
	frequency []float64
}

// TableSettings are those that SAG and SAGA share.
type TableSettings struct {
	Step     float64 `key:"step" range:"(0,inf)" help:"A fixed step. By default a line search estimates the Lipschitz constant L of the rows' gradients, and the step follows from that. sag does so only for rows that are drawn at random, and otherwise steps as iag does."`
	Sampling string  `key:"sampling" default:"uniform" choices:"uniform|lipschitz|auto" help:"lipschitz draws half of the rows in proportion to their own estimates of L, whatever order says. auto does so if no step is given, the order is not cyclic, and one row's squared norm is over 50 times the mean."`
	Settings
}

// NewTable returns an estimate that takes over x.
func NewTable(run *driver.Run, x []float64, s TableSettings) *Table {
	n := run.Sum().Rows
	s.Order = s.order()
	batch := min(int(s.Batch), n)
	groups := (n + batch - 1) / batch
	t := &Table{run: run, n: n, batch: batch, sampled: make([]bool, groups), sampler: NewSampler(run, s.Order, groups)}
	searches := s.Step == 0 || s.Sampling == "lipschitz"
	t.State = iterate.New(run, x, iterate.Use{Batch: batch, Y: true, Memory: true, Looks: searches})
	if batch > 1 {
		// Neighbours in a file are often alike, so groups are formed at random.
		grouping := Shuffle
		if s.Order == Cyclic {
			grouping = Cyclic
		}
		t.rows = NewSampler(run, grouping, n).Pass()
	}
	if searches {
		// Under uniform sampling, the longest row sets the step for all.
		const uneven = 50
		c := RowCurvature(run, x)
		apart := s.Sampling == "lipschitz" || s.Sampling == "auto" && s.Order != Cyclic && c.largest > uneven*c.mean
		t.Search = newLipschitzSearch(c, groups, apart)
	}
	return t
}

// Pass implements [Estimate].
func (t *Table) Pass(update func()) {
	groups, upcoming := t.drawPass()
	for _, group := range groups {
		size := min(t.batch, t.n-int(group)*t.batch)
		t.group, t.Size = group, size
		t.Sample(upcoming, size)
		if t.Search != nil {
			t.Search.refine(t.State, int(group))
		}
		t.Exchange(int(group))
		if t.Seen < t.n && !t.sampled[group] {
			t.sampled[group], t.Seen = true, t.Seen+size
		}
		update()
		upcoming = upcoming[size:]
	}
}

// Importance returns the factor that makes the sampled group's g unbiased.
func (t *Table) Importance() float64 {
	weight := float64(t.Size) / float64(t.batch)
	if t.frequency != nil {
		weight /= t.frequency[t.group]
	}
	return weight
}

// drawPass returns the groups of the next pass, and their n rows.
func (t *Table) drawPass() (groups, rows []int32) {
	groups = t.sampler.rows
	// A pass has exactly n rows only if a short group comes exactly once.
	full := t.n / t.batch
	switch {
	case t.Search != nil && t.Search.own != nil:
		t.drawByLipschitz(groups, full)
	case t.sampler.order == Random && full < len(groups):
		t.sampler.draw(groups[:full], full, 0)
		t.placeShortGroup(groups, full)
	default:
		t.sampler.Pass()
	}
	if t.batch == 1 {
		return groups, groups
	}
	t.upcoming = t.upcoming[:0]
	for _, group := range groups {
		from := int(group) * t.batch
		t.upcoming = append(t.upcoming, t.rows[from:min(from+t.batch, t.n)]...)
	}
	return groups, t.upcoming
}

func (t *Table) placeShortGroup(groups []int32, full int) {
	if full < len(groups) {
		at := t.run.Rand().IntN(len(groups))
		groups[full] = groups[at]
		groups[at] = int32(full)
	}
}

// drawByLipschitz gives each full group half of an equal chance, and half of one
// in proportion to its estimate at the start of the pass.
func (t *Table) drawByLipschitz(groups []int32, full int) {
	if t.frequency == nil {
		t.frequency = slices.Repeat([]float64{1}, len(groups))
	}
	own, mean := t.Search.own[:full], t.Search.mean()
	for group, estimate := range own {
		t.frequency[group] = cmp.Or(estimate, mean)
	}
	frequency := t.frequency[:full]
	kernel.Scale(frequency, 0.5*float64(full)/kernel.Sum(frequency), frequency)
	kernel.Shift(frequency, 0.5, frequency)
	drawByFrequency(groups[:full], frequency, t.run.Rand())
	t.placeShortGroup(groups, full)
}

// drawByFrequency fills drawn with indices of frequency, whose mean is 1. Each search of their
// running sums starts from the index at the last whole number (Chen and Asau 1974).
func drawByFrequency(drawn []int32, frequency []float64, stream *rand.Rand) {
	n := len(frequency)
	cumulative, guide, sum := make([]float64, n), make([]int32, 0, n), 0.0
	for i, f := range frequency {
		sum += f
		if i == n-1 {
			sum = math.Inf(1)
		}
		cumulative[i] = sum
		for len(guide) < n && float64(len(guide)) < sum {
			guide = append(guide, int32(i))
		}
	}
	for k := range drawn {
		point := stream.Float64() * float64(n)
		i := guide[min(int(point), n-1)]
		for cumulative[i] <= point {
			i++
		}
		drawn[k] = i
	}
}

// Demands implements [driver.Demanding] for a method that keeps a [Table].
func (s TableSettings) Demands(p problem.Problem) (driver.Demands, error) {
	demands, err := s.Settings.Demands(p)
	if problem.Lacks(p, problem.NeedRows) == nil && problem.Lacks(p, problem.NeedLinear) != nil {
		groups := math.Ceil(float64(p.(problem.FiniteSum).Sum().Rows) / float64(s.Batch))
		const sliceBytes = 24
		demands.Bytes += float64(groups * float64(8*p.Dim()+sliceBytes))
		demands.Advice = "it keeps a gradient for every batch of rows, so raise batch, or use svrg, which keeps none"
	}
	return demands, err
}
