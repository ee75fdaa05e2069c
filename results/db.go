package results

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/internal/machine"
)

// A DB is an open database. Several processes may use one at once.
type DB struct {
	pool     *sql.DB
	path     string
	writable bool
	often    statements // of the queries made once a cell or a run
}

// lockPatience is how long to wait for another process's transaction.
const lockPatience = 10 * time.Minute

var (
	errNotOurs  = badinput.Errorf("it is not a gradus database")
	errEmpty    = badinput.Errorf("it is empty; `gradus run` fills it")
	errReadOnly = errors.New("it or its folder is read-only; name another with --db")
)

// Open opens an existing database for reading.
func Open(path string) (*DB, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, badinput.Errorf("there is no database %s; `gradus run` makes one, and --db or GRADUS_DB names another", path)
	}
	db, format, err := connect(path, false)
	switch {
	case errors.Is(err, errReadOnly):
		return Create(path) // only a writer can undo the transaction of one that was killed
	case err != nil:
		return nil, err
	case format == len(migrations):
		return db, nil
	case format == 0:
		return nil, errors.Join(fmt.Errorf("database %s: %w", path, errEmpty), db.Close())
	}
	if err := db.Close(); err != nil {
		return nil, err
	}
	return Create(path) // only a writer can bring an older format up to date
}

// Create opens a database for writing, and makes it if there is none.
func Create(path string) (*DB, error) {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, fmt.Errorf("database %s: %w", path, err)
	}
	db, format, err := connect(path, true)
	if err != nil {
		return nil, err
	}
	if format < len(migrations) {
		err = db.migrate()
	}
	if err == nil {
		err = db.startLog()
	}
	if err != nil {
		return nil, errors.Join(db.explain(err), db.pool.Close())
	}
	return db, nil
}

func connect(path string, writable bool) (db *DB, format int, err error) {
	db = &DB{path: path, writable: writable}
	if db.pool, err = openPool(path, writable); err != nil {
		return nil, 0, err
	}
	db.often.pool = db.pool
	if format, err = formatOf(db.pool); err != nil {
		return nil, 0, errors.Join(db.explain(err), db.pool.Close())
	}
	return db, format, nil
}

func openPool(path string, writable bool) (*sql.DB, error) {
	options := url.Values{"_pragma": {fmt.Sprintf("busy_timeout(%d)", lockPatience.Milliseconds())}, "mode": {"ro"}}
	if writable {
		// A transaction that reads and then writes fails at once unless it locks first.
		options.Set("_txlock", "immediate")
		options.Set("mode", "rwc")
		options.Add("_pragma", "synchronous(full)")
	}
	source, err := fileURL(path, options)
	if err != nil {
		return nil, err
	}
	return sql.Open("sqlite", source)
}

func fileURL(path string, options url.Values) (string, error) {
	absolute, err := filepath.Abs(path)
	// A Windows path such as C:/x needs a slash in front to stand in a URL.
	location := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: options.Encode()}
	return location.String(), err
}

// startLog turns on the write-ahead log, under which readers and the writer do
// not wait for each other. It needs shared memory, which a network file system
// cannot give. SQLite does not wait for this lock by itself.
func (db *DB) startLog() error {
	mode := "wal"
	if machine.OnNetwork(db.path) {
		mode = "delete"
	}
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		_, err := db.pool.Exec("PRAGMA journal_mode = " + mode)
		if codeOf(err) != sqlite3.SQLITE_BUSY || time.Since(began) > lockPatience {
			return err
		}
	}
}

// Close closes the database. The last writer folds the log back into it, so
// that at rest it is one file, which opens in a read-only folder too.
func (db *DB) Close() error {
	if db.writable {
		db.pool.SetMaxOpenConns(1)
		// This fails while others have the database open, and the log then stays.
		_, _ = db.pool.Exec("PRAGMA busy_timeout = 0; PRAGMA journal_mode = delete")
	}
	return db.explain(db.pool.Close())
}

// transact runs write in one transaction, which it commits unless write fails.
func (db *DB) transact(write func(*sql.Tx) error) error {
	return db.within(&sql.TxOptions{}, write)
}

// snapshot runs read on one state of the database, whatever others write.
func (db *DB) snapshot(read func(*sql.Tx) error) error {
	return db.explain(db.within(&sql.TxOptions{ReadOnly: true}, read))
}

func (db *DB) within(options *sql.TxOptions, work func(*sql.Tx) error) error {
	tx, err := db.pool.BeginTx(context.Background(), options)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // SQLite rolls back by itself after some errors
		return err
	}
	return tx.Commit()
}

// explain names the database in err, and puts SQLite's codes into words.
func (db *DB) explain(err error) error {
	switch codeOf(err) {
	case sqlite3.SQLITE_NOTADB:
		err = errNotOurs
	case sqlite3.SQLITE_FULL:
		err = errors.New("the disk is full; what was recorded before is safe")
	case sqlite3.SQLITE_IOERR:
		err = fmt.Errorf("%w; the disk or your quota may be full, and what was recorded before is safe", err)
	case sqlite3.SQLITE_READONLY:
		err = errReadOnly
	case sqlite3.SQLITE_CANTOPEN:
		err = errors.New("it cannot be opened; it must be a file, in a folder where you may write")
	case sqlite3.SQLITE_CORRUPT:
		err = errors.New("it is damaged or cut short; restore it from a copy")
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("database %s: %w", db.path, err)
}

// codeOf returns SQLite's primary result code for err, or 0.
func codeOf(err error) int {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		return cause.Code() & 0xff
	}
	return 0
}

// statements prepares each query once, which saves most of a small one's time.
type statements struct {
	pool     *sql.DB
	prepared sync.Map // from text to *sql.Stmt; the pool closes them
}

func (s *statements) Query(query string, args ...any) (*sql.Rows, error) {
	statement, ok := s.prepared.Load(query)
	if !ok {
		fresh, err := s.pool.Prepare(query)
		if err != nil {
			return nil, err
		}
		statement, _ = s.prepared.LoadOrStore(query, fresh)
	}
	return statement.(*sql.Stmt).Query(args...)
}

// A querier is a database, a transaction or statements.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

// each calls scan for each row of a query.
func each(q querier, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := q.Query(query, args...)
	if err != nil {
		return err
	}
	return drain(rows, scan)
}

func drain(rows *sql.Rows, scan func(*sql.Rows) error) error {
	for rows.Next() {
		if err := scan(rows); err != nil {
			return errors.Join(err, rows.Close())
		}
	}
	return rows.Err()
}
