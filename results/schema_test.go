package results

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// fixture returns a copy of the database that a release wrote in that format.
func fixture(t *testing.T, format int) string {
	path := filepath.Join(t.TempDir(), "stored.db")
	content := must[[]byte](t)(os.ReadFile(fmt.Sprintf("testdata/format%d.db", format)))
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// dump returns the rows of each query as text.
func dump(t *testing.T, path string, queries ...string) string {
	t.Helper()
	db := must[*DB](t)(Open(path))
	var text strings.Builder
	var err error
	for _, query := range queries {
		err = errors.Join(err, db.Query(t.Context(), query, func([]string) error { return nil }, func(row []Value) error {
			for _, v := range row {
				text.WriteString([]string{"NULL", fmt.Sprint(v.Integer), fmt.Sprint(v.Real), v.Text}[v.Kind] + " ")
			}
			text.WriteString("\n")
			return nil
		}))
	}
	if err = errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

var everyView = []string{"SELECT * FROM launches", "SELECT * FROM history", "SELECT * FROM runs", "SELECT * FROM params",
	"SELECT * FROM evaluations", "SELECT * FROM trace", "SELECT * FROM weights"}

func TestStoredDatabasesOpenWhole(t *testing.T) {
	queries := strings.Split(strings.TrimSpace(string(must[[]byte](t)(os.ReadFile("testdata/stored.sql")))), "\n")
	for format := 1; format <= len(migrations); format++ {
		path := fixture(t, format)
		want := string(must[[]byte](t)(os.ReadFile(fmt.Sprintf("testdata/format%d.txt", format))))
		if got := dump(t, path, queries...); got != want {
			t.Errorf("format %d reads as\n%s\nwant\n%s", format, got, want)
		}
		db := must[*DB](t)(Open(path))
		for _, launch := range must[[]Launch](t)(db.Launches("")) {
			if runs := must[*Contents](t)(db.Contents(launch)).Runs; len(runs) != launch.Computed+launch.Reused {
				t.Errorf("format %d: launch %d has %d runs", format, launch.ID, len(runs))
			}
		}
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	}
}

// A change to the schema or the views without a new format would leave stored
// databases behind.
func TestNewDatabasesMatchTheStoredOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new.db")
	if err := must[*DB](t)(Create(path)).Close(); err != nil {
		t.Fatal(err)
	}
	const schema = "SELECT sql FROM sqlite_schema ORDER BY name"
	if got, want := dump(t, path, schema), dump(t, fixture(t, len(migrations)), schema); got != want {
		t.Errorf("add a migration and a stored database for the new schema:\n%s", got)
	}
}

func TestMigrationIsWholeOrNothing(t *testing.T) {
	path, released := fixture(t, len(migrations)), migrations
	defer func() { migrations = released }()
	before := dump(t, path, everyView...)

	const addColumn = "ALTER TABLE run ADD COLUMN energy REAL;"
	migrations = append(slices.Clone(released), addColumn+"DELETE FROM point; SELECT * FROM absent")
	if _, err := Open(path); err == nil {
		t.Fatal("a faulty migration succeeded")
	}
	migrations = append(slices.Clone(released), addColumn)
	if after := dump(t, path, everyView...); after != before {
		t.Error("the views changed in the migration")
	}
	if got, want := dump(t, path, "SELECT user_version, (SELECT count(energy) FROM run) FROM pragma_user_version"), fmt.Sprintln(len(migrations), 0, ""); got != want {
		t.Errorf("format and count are %q, want %q", got, want)
	}
	migrations = released
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "newer gradus") {
		t.Errorf("the older program opened the newer format: %v", err)
	}
}

func TestSettingsAreFlatAndReadable(t *testing.T) {
	cell := Cell{Config: `{"network":{"hidden":[10,5],"activation":[{"function":"tanh","slope":2}]},"objective":{"l2":"1/n"},"seed":1}`}
	want := []Setting{{"network.hidden", "[10, 5]"}, {"network.activation", "[{function: tanh, slope: 2}]"}, {"objective.l2", "1/n"}, {"seed", "1"}}
	if got := cell.Settings(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
