package runner

import (
	"context"

	"github.com/gradus/gradus/results"
)

// Stored returns how many of the plan's runs a launch would reuse from db. The
// results of a tuned solver count only once all its trials are stored.
func (p *Plan) Stored(ctx context.Context, db *results.DB) (count int, err error) {
	s := &scheduler{Plan: p, db: db, compute: func(*batch) {}, awaitRoom: func() {}, warn: func(*results.Cell) {},
		reuse: func(*results.Run) error {
			count++
			return nil
		}}
	err = s.walk(ctx)
	return count, err
}
