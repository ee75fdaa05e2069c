package solvers

import (
	"math"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/solvers/linesearch"
	"github.com/gradus/gradus/solvers/quasinewton"
	"github.com/gradus/gradus/solvers/smooth"
)

func init() {
	register(Method{
		Name: "lbfgs", Family: FullGradientFamily,
		Summary: "BFGS from the last few steps alone; the first choice among full-gradient methods for many weights.",
		Aliases: []Alias{
			{Tool: settings.SciPy, Name: "L-BFGS-B", Note: "It takes no bounds; trf and dogbox do."},
			{Tool: settings.PyTorch, Name: "LBFGS", Note: "It searches along each direction and remembers 10 steps. PyTorch's defaults are a fixed step and 100."},
		},
		Source: "Liu and Nocedal 1989, On the limited memory BFGS method for large scale optimization",
		New:    func() Solver { return &LBFGS{} },
	})
}

// LBFGS is limited-memory BFGS. It holds two vectors for each step it remembers.
type LBFGS struct {
	Memory int `key:"memory" default:"10" range:"[1,100000]" pytorch:"history_size" scipy:"maxcor" help:"Steps to remember."`
	LineSearch
	FTol float64 `key:"ftol,off" range:"(0,inf)" help:"Stop when a step lowers the objective by at most this times max(|f|, 1)."`
	GTol float64 `key:"gtol,off" range:"(0,inf)" help:"Stop when the gradient's largest entry is at most this."`
}

// HasTolerance implements [SelfStopping].
func (m *LBFGS) HasTolerance() bool { return m.FTol > 0 || m.GTol > 0 }

// Demands implements [Demanding].
func (m *LBFGS) Demands(p Problem) (Demands, error) {
	return Demands{Needs: NeedGradient, Bytes: smooth.WorkBytes(p, 0, linesearch.Vectors+quasinewton.HistoryVectors(m.Memory)), Advice: "lower memory, or use cg"}, nil
}

// Solve implements [Solver].
func (m *LBFGS) Solve(run *Run, x []float64) (Exit, error) {
	history := quasinewton.NewHistory(m.Memory, len(x), run.Threads)
	direction := func(p []float64, at *linesearch.State) float64 {
		if at.Fresh {
			history.Reset()
		} else if sy, _ := at.SecantCurvature(m.Rule); sy > 0 {
			history.Add(sy)
		}
		if history.Empty() {
			step := at.Steepest(p)
			kernel.Scale(p, step, p)
		} else {
			history.Direction(p, at.G)
		}
		at.S, at.Y = history.Next() // the line search forms the next pair there, for Add
		return 1
	}
	settled := func(at *linesearch.State) Exit {
		if m.FTol > 0 && at.Decrease <= m.FTol*max(math.Abs(at.F), math.Abs(at.F+at.Decrease), 1) {
			return FTolMet
		}
		return Stopped
	}
	return linesearch.Descent{Search: m.LineSearch, Direction: direction, Remembers: true, Gtol: m.GTol, Settled: settled}.Solve(run, x)
}
