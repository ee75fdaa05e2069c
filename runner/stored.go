package runner

import (
	"context"

	"github.com/gradus/gradus/results"
)

// Stored calls visit with the id of each run that a launch of one shard of the
// plan would reuse from db. The results of a tuned solver count only once all
// its trials are stored.
func (p *Plan) Stored(ctx context.Context, db *results.DB, shard Shard, visit func(run int64)) error {
	part := *p
	part.options.Shard = shard
	s := &scheduler{Plan: &part, db: db, compute: func(*batch) {}, awaitRoom: func() {}, warn: func(*results.Cell) {},
		reuse: func(run *results.Run) error {
			visit(run.ID)
			return nil
		}}
	return s.walk(ctx)
}
