package solvers

// Backprop is back-propagation as the textbooks teach it, one row at a time. The
// output layer moves first. Each layer below then meets the row's error through
// the layer above as it has just become: its new weights, and the slopes of its
// activation at its new outputs. The error at the output is not computed again.
//
// Where there is no layer above, and on a problem that is no [NetworkSum], this is
// [SGD] on single rows.
type Backprop struct {
	StepSchedule
	Order RowOrder `key:"order" default:"cyclic" choices:"random|shuffle|cyclic" help:"random draws rows with replacement, shuffle takes each once in a new order every pass, and cyclic takes them as in the data."`
}

func init() {
	Register(Method{Name: "backprop", Family: ClassicFamily, New: func() Solver { return &Backprop{} },
		Summary: "Corrects the layers after each row, from the output down, each through the already corrected layer above; the classic baseline.",
		Source:  "Rumelhart, Hinton and Williams 1986, in the form of Abreu 2022, section 2.6"})
}

// Demands implements [Demanding].
func (*Backprop) Demands(p Problem) (Demands, error) { return rowDemands(p, 4), nil }

// Solve implements [Solver].
func (b *Backprop) Solve(run *Run, x []float64) (Exit, error) {
	plain := SGD{StepSchedule: b.StepSchedule, RowSampling: RowSampling{Batch: 1, Order: b.Order}}
	plain.Step = stepOrDefault(run, b.Step, quietShare(1), 1)
	stepper := run.rowStepper(x, true)
	if stepper == nil {
		return plain.Solve(run, x)
	}
	repeats := stepper.Repeats()
	return stepByRows(run, x, stepper, b.Order, &plain.StepSchedule, func(rows int) { run.spendInTurn(repeats, rows) })
}
