package results

import (
	"database/sql"
	_ "embed"
	"fmt"
	"regexp"

	"github.com/gradus/gradus/internal/badinput"
)

// applicationID marks the file as ours: "GRAD" in ASCII.
const applicationID = 0x47524144

var (
	//go:embed schema/1.sql
	format1 string
	//go:embed schema/views.sql
	viewsSource string

	// migrations[v] takes a database from format v to v+1, where 0 is an empty
	// file. A released entry never changes.
	migrations = []string{format1}
)

func views() string {
	whole := regexp.MustCompile(`WHOLE\(((?:[^()]|\([^()]*\))*)\)`)
	orLost := regexp.MustCompile(`OR_LOST\(([^,]*), ([^)]*)\)`)
	expanded := whole.ReplaceAllString(viewsSource, "iif($1 % run.row_count = 0, $1 / run.row_count, 1.0 * $1 / run.row_count)")
	return orLost.ReplaceAllString(expanded, "iif(run.status IN ('diverged', 'failed'), $2, $1)")
}

// formatOf returns the format of a database that this gradus can open, and 0
// for an empty one.
func formatOf(q querier) (int, error) {
	var id, format, objects int
	err := each(q, func(row *sql.Rows) error { return row.Scan(&id, &format, &objects) }, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`)
	switch {
	case err != nil:
		return 0, err
	case id == 0 && format == 0 && objects == 0:
		return 0, nil
	case id != applicationID || format < 1:
		return 0, errNotOurs
	case format > len(migrations):
		return 0, badinput.Errorf("a newer gradus wrote it, in format %d, and this one reads up to format %d; upgrade gradus", format, len(migrations))
	}
	return format, nil
}

// migrate brings the database to the current format, wholly or not at all.
func (db *DB) migrate() error {
	return db.transact(func(tx *sql.Tx) error {
		format, err := formatOf(tx) // another process may have been quicker
		if err != nil || format == len(migrations) {
			return err
		}
		for _, script := range migrations[format:] {
			if _, err := tx.Exec(script); err != nil {
				return err
			}
		}
		_, err = tx.Exec(views() + fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;", applicationID, len(migrations)))
		return err
	})
}
