package parallel

import (
	"sync"
	"sync/atomic"
	"time"
)

// patience is how long a thread watches for more work, or for the others to finish, before
// it sleeps. A factorisation shares hundreds of short steps, and waking a core that sleeps
// takes about this long.
const patience = 100 * time.Microsecond

// A job is one thread's share of some tasks.
type job struct {
	work   func(thread int)
	thread int
	team   *team
}

// A team counts the jobs that a caller waits for.
type team struct {
	busy atomic.Int64
	done sync.WaitGroup
}

var (
	// watching counts the helpers that watch offers, less the jobs that are on their way there.
	watching atomic.Int64
	offers   = make(chan job, 1024)
)

// claimWatcher takes one from watching, unless that is zero.
func claimWatcher() bool {
	for n := watching.Load(); n > 0; n = watching.Load() {
		if watching.CompareAndSwap(n, n-1) {
			return true
		}
	}
	return false
}

// start gives a job to a helper that is watching, or else to a new one.
func (t *team) start(work func(thread int), thread int) {
	t.busy.Add(1)
	t.done.Add(1)
	if j := (job{work, thread, t}); claimWatcher() {
		offers <- j
	} else {
		go help(j)
	}
}

func (t *team) wait() {
	for since := time.Now(); t.busy.Load() > 0 && time.Since(since) < patience; {
	}
	t.done.Wait()
}

// help does a job, and any that follow soon enough.
func help(j job) {
	for more := true; more; j, more = nextJob() {
		j.work(j.thread)
		watching.Add(1)
		j.team.done.Done()
		j.team.busy.Add(-1)
	}
}

func nextJob() (j job, ok bool) {
	for since := time.Now(); time.Since(since) < patience; {
		select {
		case j = <-offers:
			return j, true
		default:
		}
	}
	if claimWatcher() { // itself, so that no job can come
		return j, false
	}
	return <-offers, true
}
