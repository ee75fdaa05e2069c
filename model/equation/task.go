package equation

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"slices"

	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/model/score"
	"github.com/gradus/gradus/solvers"
	"github.com/gradus/gradus/solvers/problem"
)

// LastSplit implements [model.Source]. An equation has one split.
func (s Spec) LastSplit() model.Split { return model.Split{} }

// HasValidation implements [model.Source].
func (s Spec) HasValidation() bool { return s.Validation > 0 }

// Prepare implements [model.Source].
func (s Spec) Prepare(ctx context.Context, loader *model.Loader, _ model.Split, n model.Network, o model.Objective) (model.Task, error) {
	return s.prepare(ctx, loader, n, o)
}

func (s Spec) prepare(ctx context.Context, loader *model.Loader, n model.Network, o model.Objective) (*task, error) {
	if err := settings.Check(&s); err != nil {
		return nil, badinput.Mark(err)
	}
	d, err := s.discretise()
	if err != nil {
		return nil, err
	}
	t := &task{discretisation: d, reference: d.reference}
	t.network, t.criterion = model.Canonical(n, o)
	h := sha256.New()
	h.Write(d.hash)
	if t.reference == nil {
		if t.reference, err = d.referenceInFile(ctx, loader, s.File()); err != nil {
			return nil, err
		}
		t.reference.writeTo(h)
	}
	t.origin = model.Origin{Hash: hex.EncodeToString(h.Sum(nil)), Path: t.reference.path, Encoding: d.encoding()}
	return t, nil
}

// encoding describes a file of points as one of data, whose inputs are the variables and
// whose targets are the unknowns.
func (s *system) encoding() *dataset.Encoding {
	var fields []dataset.Field
	for i, name := range slices.Concat(s.variableNames(), s.names) {
		fields = append(fields, dataset.Field{Name: name, Column: i + 1, Scale: 1})
	}
	inputs := len(s.variables)
	return &dataset.Encoding{Columns: len(fields), Named: true, Inputs: fields[:inputs], Targets: fields[inputs:], Missing: dataset.MissingError}
}

type task struct {
	*discretisation
	reference *reference
	network   model.Network
	criterion model.Objective
	origin    model.Origin
}

func (t *task) Origin() model.Origin { return t.origin }
func (t *task) Notes() []string      { return nil }

// Targets returns the unknowns that have exact values.
func (t *task) Targets() (names []string) {
	for k, name := range t.names {
		if t.reference.exact[k] != nil {
			names = append(names, name)
		}
	}
	return names
}

// Terms returns the names of the objective's terms.
func (t *task) Terms() []string {
	if t.criterion.L2.Weight != 0 {
		return append(slices.Clip(t.terms), "penalty")
	}
	return t.terms
}

func (t *task) shape(part score.Part) score.Shape {
	if part == score.Test {
		return score.Shape{Targets: len(t.Targets())}
	}
	return score.Shape{}
}

func (t *task) WorstScores() (scores score.Set) {
	for _, part := range score.Parts {
		if t.parts[part] != nil {
			scores.AddWorst(part, t.shape(part))
		}
	}
	return scores
}

func (t *task) NewInstance() (model.Instance, error) {
	if t.criterion.Loss != model.Squared || t.criterion.Reduce != "mean" {
		return nil, settings.Errorf("objective", "an equation's terms are means of squares, so its objective takes only l2; weight changes a term's size")
	}
	layout, err := model.NewLayout(t.network, len(t.features), len(t.names))
	if err != nil {
		return nil, settings.Errorf("network", "%v", err)
	}
	if err := t.checkActivations(layout); err != nil {
		return nil, err
	}
	points := t.parts[score.Train]
	return &instance{t, newObjective(layout, points, t.criterion.L2), newObjective(layout, points, t.criterion.L2)}, nil
}

// checkActivations refuses a network that would make a needed derivative zero.
func (t *task) checkActivations(layout *model.Layout) error {
	order := 1 // the gradient needs the first
	for _, r := range t.parts[score.Train].regions {
		order = max(order, r.order())
	}
	ordinal, linear := [...]string{1: "first", "second"}[order], true
	for _, layer := range layout.Layers {
		if layer.F.Vanishes(order) && !layer.F.IsLinear() {
			return settings.Errorf("network.activation", "the equation needs the %s derivative of the %s activation, which is zero wherever it exists: use tanh, sin or gelu", ordinal, layer.F.VanishingName())
		}
		linear = linear && layer.F.IsLinear()
	}
	if linear && order == 2 && t.isPlain() {
		return settings.Errorf("network", "the equation needs second derivatives, and those of a linear network are zero: add a hidden layer of tanh, or give features")
	}
	return nil
}

// isPlain reports that the network reads the variables, and its outputs are the unknowns.
func (s *system) isPlain() bool {
	return slices.Equal(s.features, s.Inputs(s.features...)) && slices.Equal(s.unknowns, s.Inputs(s.unknowns...))
}

// An instance observes its run on a second copy of the objective, which leaves the
// solver's layer where it is.
type instance struct {
	*task
	objective, monitor *objective
}

func (in *instance) Problem() solvers.Problem     { return in.objective }
func (in *instance) Export(w []float64) []float64 { return slices.Clone(w) }
func (in *instance) Release()                     {}

func (in *instance) PassWork() (work float64) {
	for _, r := range in.objective.points.regions {
		work += float64(r.size() * in.objective.pointWork(r.operator))
	}
	return work
}

func (in *instance) Bytes(demands solvers.Demands) float64 {
	const perUnit = 10 // jets and tables, at the most
	o, block := in.objective, 0
	for _, r := range o.points.regions {
		perPoint := r.sides*len(r.all)*(perUnit*o.width()+r.features) + r.program.Registers()
		block = max(block, perPoint*max(o.blockPoints(r.operator), jacobianRows))
	}
	numbers := 2*(block+4*o.Dim()+o.points.residuals/2) + 2*in.reference.set.residuals
	if demands.Needs&^problem.NeedGradient != 0 {
		numbers += 2 * jacobianRows * o.Dim()
	}
	if demands.Matrices {
		numbers += gramSize(o.Dim())
	}
	return 8 * float64(numbers)
}

func (in *instance) Start(seed uint64, threads func() int) ([]float64, solvers.Options) {
	in.objective.threads, in.monitor.threads = threads, threads
	return in.objective.Start(seed), solvers.Options{Seed: seed, Monitor: in.monitor, Validation: in.lossOn(score.Validation), Test: in.lossOn(score.Test)}
}

// lossOn returns the objective on a part's points, without the penalty, or nil if it has
// none. An overflow gives +Inf, since NaN stands for "does not apply".
func (in *instance) lossOn(part score.Part) func(w []float64) float64 {
	if in.parts[part] == nil {
		return nil
	}
	return func(w []float64) float64 {
		if loss := in.monitor.sweep(in.parts[part], nil, w, nil, nil); !math.IsNaN(loss) {
			return loss
		}
		return math.Inf(1)
	}
}

func (in *instance) Scores(w []float64) (scores score.Set) {
	for _, part := range score.Parts {
		if in.parts[part] == nil {
			continue
		}
		sample := new(score.Sample)
		if in.shape(part).Targets > 0 {
			sample = in.reference.compare(&in.monitor.sweeper, w)
		}
		sample.Loss = in.lossOn(part)(w)
		scores.Add(part, sample)
	}
	return scores
}

func (in *instance) Measure(w []float64, keys []score.Key) []float64 {
	values := make([]float64, len(keys))
	var sample *score.Sample
	for i, key := range keys {
		if key.Score == score.Loss {
			values[i] = in.lossOn(key.Part)(w)
			continue
		}
		if sample == nil {
			sample = in.reference.compare(&in.monitor.sweeper, w)
		}
		values[i] = sample.Measure(key)
	}
	return values
}

// Quantities returns the terms' shares of the objective.
func (in *instance) Quantities(w []float64) (shares []solvers.Quantity) {
	f := cmp.Or(in.monitor.Value(w), 1)
	for k, name := range in.terms {
		shares = append(shares, solvers.Quantity{Name: "share." + name, Value: in.monitor.terms[k] / f})
	}
	if in.monitor.L2() != 0 {
		shares = append(shares, solvers.Quantity{Name: "share.penalty", Value: in.monitor.Penalty(w) / f})
	}
	return shares
}
