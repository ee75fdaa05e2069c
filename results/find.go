package results

import "database/sql"

// A Finished run is what a launch needs to know of a stored run to reuse it.
type Finished struct {
	ID                                int64
	Objective, ValidationLoss, Passes float64
}

// Finished returns that much of the run.
func (r *Run) Finished() Finished {
	return Finished{r.ID, r.Objective, r.ValidationLoss, float64(r.Counts.Passes) / float64(r.Rows)}
}

const findRuns = `SELECT seed, run.id, objective, validation_loss, 1.0 * visits / row_count
	FROM recipe JOIN run ON run.recipe = recipe.id
	WHERE key = ? AND seed BETWEEN ? AND ? AND status <> 'failed'
	  AND (? OR EXISTS (SELECT 1 FROM final_weights WHERE final_weights.run = run.id))
	ORDER BY seed, attempt`

// Find returns the latest stored run of the cell's recipe for each seed from
// first to last that has one. A failed run never serves, and one without
// weights serves only as a tuning trial.
func (db *DB) Find(cell *Cell, first, last uint64) (map[uint64]Finished, error) {
	found := map[uint64]Finished{}
	return found, db.explain(each(&db.often, func(rows *sql.Rows) error {
		var seed uint64
		var run Finished
		err := rows.Scan(&seed, &run.ID, &run.Objective, (*optional)(&run.ValidationLoss), &run.Passes)
		found[seed] = run
		return err
	}, findRuns, cell.Recipe, first, last, cell.Role == Tuning))
}
