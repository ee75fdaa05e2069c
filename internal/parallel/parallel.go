// Package parallel shares independent tasks between threads.
package parallel

import (
	"sync"
	"sync/atomic"
)

// For calls task(0), …, task(count−1) on at most so many threads, the caller's among
// them, and returns when all are done. Tasks start in order, so put the longest first.
//
// For the same bits on any number of threads, divide the work without regard to
// that number, and let each task write to a place of its own.
func For(count, threads int, task func(i int)) {
	if min(count, threads) <= 1 {
		for i := range count {
			task(i)
		}
		return
	}
	ForThreads(count, threads, func(_, i int) { task(i) })
}

// ForThreads is For for tasks that need working memory. It tells each the number of its
// thread, which is below both count and threads.
func ForThreads(count, threads int, task func(thread, i int)) {
	var taken atomic.Int64
	work := func(thread int) {
		for i := int(taken.Add(1)); i <= count; i = int(taken.Add(1)) {
			task(thread, i-1)
		}
	}
	var others sync.WaitGroup
	for thread := 1; thread < min(count, threads); thread++ {
		others.Go(func() { work(thread) })
	}
	work(0)
	others.Wait()
}
