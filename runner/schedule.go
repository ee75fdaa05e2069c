package runner

import (
	"context"
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/results"
)

// A scheduler walks through a plan. It finds the runs that are stored, and
// passes on those that are not.
type scheduler struct {
	*Plan
	db        *results.DB // nil to reuse nothing
	reuse     func(*results.Run) error
	compute   func(*batch)
	awaitRoom func()
	warn      func(*results.Cell)

	mu        sync.Mutex
	lastSplit *dataset.Split
	lastData  *results.Data
}

// seedsPerBatch bounds the memory that a cell with very many seeds takes.
const seedsPerBatch = 1024

func (s *scheduler) walk(ctx context.Context) error {
	dealer := newDealer(s.options.Shard)
	for t := range s.tasks() {
		s.awaitRoom()
		if err := context.Cause(ctx); err != nil {
			return err
		}
		share, err := s.resolve(ctx, t, dealer)
		if err == nil {
			err = s.schedule(ctx, share)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *scheduler) schedule(ctx context.Context, share share) error {
	for _, candidate := range slices.Sorted(maps.Keys(share.optima)) {
		r := share.optima[candidate]
		cell := s.newCell(share.task, results.Optimum, r)
		cell.Solver, cell.Candidate, cell.Published, cell.Overrides = "optimum", candidate, nil, nil
		if err := s.offer(cell, r, []uint64{1}, nil); err != nil {
			return err
		}
	}
	if share.seeds.count == 0 {
		return nil
	}
	if len(share.Candidates) > 0 {
		return s.tune(share)
	}
	cell := s.newCell(share.task, results.Result, share.recipes[0])
	for seeds := range chunks(s.Experiment.Seeds.All(), share.seeds.has) {
		if err := s.offer(cell, share.recipes[0], seeds, nil); err != nil {
			return err
		}
		s.awaitRoom()
		if err := context.Cause(ctx); err != nil {
			return err
		}
	}
	return nil
}

// chunks yields, a batch at a time, the seeds whose index is wanted.
func chunks(seeds iter.Seq[uint64], wanted func(index int) bool) iter.Seq[[]uint64] {
	return func(yield func([]uint64) bool) {
		var chunk []uint64
		index := 0
		for seed := range seeds {
			if wanted(index) {
				chunk = append(chunk, seed)
			}
			if index++; len(chunk) == seedsPerBatch {
				if !yield(chunk) {
					return
				}
				chunk = nil
			}
		}
		if len(chunk) > 0 {
			yield(chunk)
		}
	}
}

// offer reuses or computes the cell's runs for some seeds.
func (s *scheduler) offer(cell *results.Cell, r *recipe, seeds []uint64, report reporter) (err error) {
	var stored map[uint64]results.Finished
	if s.db != nil && !s.options.Force {
		if stored, err = s.db.Find(cell, slices.Min(seeds), slices.Max(seeds)); err != nil {
			return err
		}
	}
	missing := &batch{cell: cell, recipe: r, report: report}
	for _, seed := range seeds {
		run, ok := stored[seed]
		if !ok {
			missing.seeds = append(missing.seeds, seed)
			continue
		}
		if err = s.reuse(&results.Run{ID: run.ID, Cell: cell, Seed: seed}); err == nil && report != nil {
			err = report(run)
		}
		if err != nil {
			return err
		}
	}
	if len(missing.seeds) > 0 {
		s.compute(missing)
	}
	return nil
}

func (s *scheduler) newCell(t task, role results.Role, r *recipe) *results.Cell {
	cell := &results.Cell{
		Position: t.position, Fold: t.fold, Role: role,
		Solver: t.Label, Method: r.config.Solver.Method, Dataset: r.config.Dataset.Label(), Network: r.config.Network.String(),
		Config: string(r.config.JSON()), Axes: t.Axes, Published: t.Published, Overrides: t.Overrides,
		Recipe: r.key(), Problem: r.problemKey(), Criterion: hashOf(r.config.CriterionIdentity()),
		Code: r.code.hash, Data: s.describe(r.split),
	}
	if t.Optimum != nil && t.Optimum.Config == nil {
		cell.Optimum = &t.Optimum.Value
	}
	return cell
}

// describe returns the record of a split. Neighbouring cells share it.
func (s *scheduler) describe(split *dataset.Split) *results.Data {
	s.mu.Lock()
	defer s.mu.Unlock()
	if split != s.lastSplit {
		encoding, err := json.Marshal(split.Encoding)
		if err != nil {
			panic(err) // an encoding holds only text and finite numbers
		}
		s.lastSplit, s.lastData = split, &results.Data{Hash: split.Hash, Path: split.Path, Encoding: string(encoding)}
	}
	return s.lastData
}
