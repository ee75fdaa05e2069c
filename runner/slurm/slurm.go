// Package slurm runs the shards of a plan as a job array, and merges them.
//
// All that is known about a submitted array lies in Slurm's queue and in one
// folder beside the database, so the same command can always pick it up again.
package slurm

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/runner"
)

// Options say what to ask of Slurm. An empty text leaves the cluster's default.
type Options struct {
	Tasks, Cores            int
	Partition, Time, Memory string
	Extra                   []string // more arguments of sbatch

	Force   bool
	RunArgs []string // more arguments of each task's gradus run
}

// A Watcher hears how an array is going.
type Watcher interface {
	Say(message string)
	// Finished tells how many of the plan's runs are finished, and how many tasks are not.
	Finished(runs, tasks int)
}

// ErrCancel, as the cause of a context's end, cancels the array. Any other cause
// leaves it running.
var ErrCancel = errors.New("cancelled")

// ErrAllStored tells that the database has every run, so nothing was submitted.
var ErrAllStored = errors.New("every run is stored")

type array struct {
	Options
	plan    *runner.Plan
	db      *results.DB
	dbPath  string
	dir     string
	name    string // of the job
	watcher Watcher
	earlier int // runs of the shards that need no task
}

// Run submits the plan's unfinished shards, or picks up the array that is
// running them, waits for its end and merges what it made into db. It returns
// the launch that joins the shards, which is zero if none has started.
func Run(ctx context.Context, plan *runner.Plan, db *results.DB, dbPath string, options Options, watcher Watcher) (results.Launch, error) {
	dbPath, err := filepath.Abs(dbPath)
	if err == nil {
		dbPath, err = filepath.EvalSymlinks(dbPath)
	}
	if err != nil {
		return results.Launch{}, err
	}
	a := &array{Options: options, plan: plan, db: db, dbPath: dbPath, watcher: watcher, dir: filepath.Join(dbPath+".slurm", plan.ID()[:12])}
	a.name = fmt.Sprintf("gradus-%.6x", sha256.Sum256([]byte(a.dir)))
	a.Tasks = min(a.Tasks, plan.Total())
	if err := os.MkdirAll(filepath.Dir(a.dir), 0o777); err != nil {
		return results.Launch{}, err
	}
	lock := flock.New(a.dir + ".lock")
	if free, err := lock.TryLock(); err != nil {
		return results.Launch{}, err
	} else if !free {
		watcher.Say("another gradus is watching this job array; waiting for it")
		if _, err := lock.TryLockContext(ctx, time.Second); err != nil {
			return results.Launch{}, err
		}
	}
	defer lock.Close()
	return a.run(ctx)
}

func (a *array) run(ctx context.Context) (results.Launch, error) {
	q, err := a.squeue()
	if err != nil {
		return results.Launch{}, err
	}
	id := q.id
	if q.tasks > 0 {
		a.watcher.Say("picking up job array " + id)
	} else {
		if launch, err := a.collect(); err != nil || launch.Complete {
			return launch, err
		}
		if id, err = a.submit(ctx); err != nil {
			return results.Launch{}, err
		}
	}
	waitErr := a.await(ctx)
	if errors.Is(waitErr, ErrCancel) {
		a.watcher.Say("cancelling job array " + id)
		if err := scancel(id); err != nil {
			return results.Launch{}, err
		}
		err = a.await(context.Background()) // the tasks save their runs as they end
	} else {
		err = waitErr
	}
	if err != nil {
		a.watcher.Say("job array " + id + " goes on, and the same command picks it up")
		return results.Launch{}, err
	}
	launch, err := a.collect()
	if err == nil && waitErr == nil && !launch.Complete {
		err = fmt.Errorf("not every task finished, and the logs in %s say why; the same command submits the rest", a.dir)
	}
	return launch, errors.Join(waitErr, err)
}

// submit starts a task for each shard that has not finished.
func (a *array) submit(ctx context.Context) (string, error) {
	stored := 0
	if !a.Force {
		if err := a.plan.Stored(ctx, a.db, runner.Shard{}, func(int64) { stored++ }); err != nil {
			return "", err
		}
	}
	if stored == a.plan.Total() {
		return "", ErrAllStored
	}
	shards, err := a.unfinishedShards()
	if err == nil {
		err = a.freeze()
	}
	for _, shard := range shards {
		if err == nil && stored > 0 {
			err = a.lend(ctx, shard)
		}
	}
	if err = errors.Join(err, context.Cause(ctx)); err != nil {
		return "", err
	}
	id, err := a.sbatch(shards)
	if err != nil {
		return "", err
	}
	a.watcher.Say(fmt.Sprintf("submitted job array %s: tasks %s of %d", id, ranges(shards), a.Tasks))
	return id, nil
}

// unfinishedShards returns all shards if none is unfinished, as when runs are
// forced or have failed.
func (a *array) unfinishedShards() ([]int, error) {
	launches, err := a.db.Shards(a.plan.ID(), a.Tasks)
	missing := results.MissingShards(launches, a.Tasks)
	if len(missing) == 0 || a.Force {
		return results.MissingShards(nil, a.Tasks), err
	}
	counted := slices.Clone(missing)
	for _, launch := range launches {
		if !slices.Contains(counted, launch.Sharding.Index) {
			counted, a.earlier = append(counted, launch.Sharding.Index), a.earlier+launch.Planned
		}
	}
	return missing, err
}

// lend gives a shard's database the runs that it need not compute again.
func (a *array) lend(ctx context.Context, shard int) error {
	var runs []int64
	err := a.plan.Stored(ctx, a.db, runner.Shard{Index: shard, Count: a.Tasks}, func(run int64) { runs = append(runs, run) })
	if err != nil || len(runs) == 0 {
		return err
	}
	db, err := results.Create(a.shardDB(shard))
	if err != nil {
		return err
	}
	return errors.Join(db.Borrow(ctx, a.dbPath, runs), db.Close())
}

// await returns when every task has ended. It asks ever less often, to spare
// the scheduler, and bears a scheduler that is away for a while.
func (a *array) await(ctx context.Context) error {
	const longestPause, mostFailures = 30 * time.Second, 10
	began, failures, told := time.Now(), 0, map[string]bool{"None": true}
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(min(time.Second+time.Since(began)/20, longestPause)):
		}
		q, err := a.squeue()
		if err != nil {
			if failures++; failures == mostFailures {
				return err
			}
			continue
		}
		failures = 0
		// Slurm accepts some requests that no node can ever meet.
		if q.tasks > 0 && q.pending == q.tasks && !told[q.reason] {
			told[q.reason] = true
			a.watcher.Say("no task is running; Slurm's reason is " + q.reason + " (see `man squeue`), and Ctrl-C cancels the array")
		}
		a.watcher.Finished(a.earlier+a.finishedRuns(), q.tasks)
		if q.tasks == 0 {
			return nil
		}
	}
}

// collect merges the databases of tasks that have ended, and then removes them.
// The logs stay until the launch is complete.
func (a *array) collect() (launch results.Launch, err error) {
	sources, err := results.Sources(a.files(".db"))
	if err != nil {
		return launch, err
	}
	joined, err := a.db.Merge(context.Background(), sources)
	if err != nil || len(joined) == 0 {
		return launch, err
	}
	if launch = joined[0]; launch.Complete {
		return launch, os.RemoveAll(a.dir)
	}
	for _, path := range slices.Concat(a.files(".db"), a.files(".db-wal"), a.files(".db-shm")) {
		err = errors.Join(err, os.Remove(path))
	}
	return launch, err
}
