package runner

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"

	"github.com/gradus/gradus/experiments"
	"github.com/gradus/gradus/internal/machine"
	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/solvers"
)

// A recipe is all that decides a run but its seed, ready to execute.
type recipe struct {
	config experiments.Config
	split  *dataset.Split
	solver solvers.Solver
	code   userCode

	bytes float64 // of working memory
	work  float64 // a guess at the operations, by which long runs start first
}

func (p *Plan) newRecipe(ctx context.Context, config experiments.Config, fold int) (*recipe, error) {
	return newRecipe(ctx, p.loader, p.builder, config, fold)
}

// newRecipe prepares the data, and returns a refusal if the solver cannot run.
func newRecipe(ctx context.Context, loader *dataset.Loader, builder *builder, config experiments.Config, fold int) (*recipe, error) {
	solver, code, err := builder.build(config.Solver)
	if err != nil {
		return nil, err
	}
	split, err := loader.Prepare(ctx, config.Dataset, fold, model.Classifies(config.Network, config.Objective))
	if err != nil {
		return nil, err
	}
	r := &recipe{config: config, split: split, solver: solver, code: code}
	if err := r.vet(); err != nil {
		return nil, refusal{err}
	}
	return r, nil
}

func (r *recipe) vet() error {
	problem, err := model.New(r.config.Network, r.config.Objective, r.split.Train)
	if err != nil {
		return err
	}
	defer problem.Release()
	if r.bytes = 2 * problem.Bytes(); r.bytes > machine.Memory() { // with its twin
		return fmt.Errorf("the network needs %s for its %d weights, and %s may be used",
			machine.Size(r.bytes), problem.Dim(), machine.Size(machine.Memory()))
	}
	demands, err := solvers.Vet(problem, r.solver)
	if err != nil {
		return err
	}
	holdsMatrix := demands.Bytes >= 8*math.Pow(float64(problem.Dim()), 2)
	r.bytes += demands.Bytes + problem.ExtraBytes(demands.Needs, holdsMatrix)
	r.work = guessWork(r.config.Stop, demands.Needs, r.split.Train.N, problem.Dim())
	return r.config.Stop.Suits(problem, r.split.Validation != nil)
}

// guessWork returns the operations of a run that spends its budget.
func guessWork(stop solvers.Stop, needs solvers.Need, rows, weights int) float64 {
	passes := math.Inf(1)
	for _, budget := range []float64{float64(stop.MaxIterations), float64(stop.MaxEvals), stop.MaxPasses} {
		if budget > 0 {
			passes = min(passes, budget)
		}
	}
	work := passes * float64(rows) * float64(weights)
	if needs&(solvers.NeedResiduals|solvers.NeedGaussNewton|solvers.NeedHessian) != 0 {
		work *= 1 + float64(weights)/10
	}
	return work
}

// key identifies the recipe's results: labels, spelling and the data's file
// play no part in it.
func (r *recipe) key() string {
	identity := fmt.Appendf(nil, "numerics %d\ndata %s\n%s", solvers.NumericsVersion, r.split.Hash, r.config.Identity())
	return hashOf(append(identity, r.code.hash...))
}

// problemKey identifies the function that is minimised.
func (r *recipe) problemKey() string {
	return hashOf(fmt.Appendf(nil, "data %s\n%s", r.split.Hash, r.config.ProblemIdentity()))
}

// hashOf returns 128 bits of SHA-256, in hexadecimal.
func hashOf(identity []byte) string {
	sum := sha256.Sum256(identity)
	return hex.EncodeToString(sum[:16])
}
