package results

import (
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"strings"

	"github.com/gradus/gradus/solvers"
)

// A writer inserts the records of one launch.
type writer struct {
	launch Launch
	force  bool

	lastData   *Data // cells come grouped by their data
	lastDataID int64
}

func (w *writer) insertLaunch(tx *sql.Tx) error {
	w.launch.uid = rand.Text()
	fields := w.launch.fields()
	return tx.QueryRow("INSERT INTO launch ("+launchColumns+") VALUES "+marks(len(fields))+" RETURNING id", fields...).Scan(&w.launch.ID)
}

func (w *writer) write(tx *sql.Tx, runs []*Run) error {
	s := newSession(tx)
	for _, run := range runs {
		if run.Cell.id == 0 {
			w.insertCell(s, run.Cell)
		}
		if run.ID == 0 {
			w.insertRun(s, run)
			w.launch.Computed++
		} else {
			w.launch.Reused++
		}
		s.add("member (cell, seed, run)", run.Cell.id, int64(run.Seed), run.ID)
	}
	s.exec("UPDATE launch SET computed = ?, reused = ? WHERE id = ?", w.launch.Computed, w.launch.Reused, w.launch.ID)
	return s.finish()
}

func (w *writer) insertCell(s *session, c *Cell) {
	if c.Data != w.lastData {
		w.lastData, w.lastDataID = c.Data, insertData(s, c.Data)
	}
	var spelling *string // of the config, where it is not the recipe's
	c.recipe = s.exec("INSERT INTO recipe (key, problem, criterion, code, config) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
		c.Recipe, c.Problem, c.Criterion, c.Code, c.Config)
	if c.recipe == 0 {
		s.scan([]any{&c.recipe, &spelling}, "SELECT id, nullif(?, config) FROM recipe WHERE key = ?", c.Config, c.Recipe)
	}
	fields := append(c.fields(), w.launch.ID, c.recipe, w.lastDataID, spelling)
	c.id = s.exec("INSERT INTO cell ("+cellColumns+", launch, recipe, data, config) VALUES "+marks(len(fields)), fields...)
}

func insertData(s *session, d *Data) int64 {
	key := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%s", d.Hash, d.Path, d.Encoding))
	id := s.exec("INSERT INTO data (key, hash, path, encoding) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", key[:], d.Hash, d.Path, d.Encoding)
	if id == 0 {
		s.scan([]any{&id}, "SELECT id FROM data WHERE key = ?", key[:])
	}
	return id
}

var insertRun = "INSERT INTO run (" + runColumns + ", recipe, seed, attempt) VALUES " +
	marks(len(new(Run).fields())+3) + " ON CONFLICT DO NOTHING"

// insertRun stores a run once: if another cell or process has stored it in the
// meantime, that row serves. Should the two differ, as runs that end on the
// clock may, both are kept.
func (w *writer) insertRun(s *session, run *Run) {
	var attempt int64
	if w.force || run.Status == solvers.Failed {
		attempt = w.launch.ID
	}
	fields := append(run.fields(), run.Cell.recipe, int64(run.Seed), &attempt)
	for {
		if run.ID = s.exec(insertRun, fields...); run.ID != 0 {
			insertHistory(s, run)
			break
		}
		var same bool
		s.scan([]any{&run.ID, &same}, "SELECT id, digest = ? AND status = ? FROM run WHERE recipe = ? AND seed = ? AND attempt = ?",
			run.Digest, run.Status, run.Cell.recipe, run.Seed, attempt)
		if same || s.err != nil {
			break
		}
		attempt = max(attempt+1, w.launch.ID)
	}
	if run.X != nil {
		s.add("final_weights (run, bytes)", run.ID, packWeights(run.X))
	}
}

func insertHistory(s *session, run *Run) {
	for _, p := range run.Trace {
		c := p.Counts
		s.add("point (run, "+pointColumns+")", run.ID, int64(p.Iteration), p.Objective, c.F, c.J, c.H, c.HV, c.Passes,
			p.Seconds, p.Validation, p.Test) // SQLite stores NaN as NULL
	}
	if len(run.Layers) <= 1 {
		return
	}
	for layer, c := range run.Layers {
		if c != (solvers.Counts{}) {
			s.add("layer_count (run, layer, f, j, h, hv, visits)", run.ID, int64(layer), c.F, c.J, c.H, c.HV, c.Passes)
		}
	}
}

// marks returns "(?, ?, …)" for n values.
func marks(n int) string { return "(" + strings.Repeat("?, ", n-1) + "?)" }
