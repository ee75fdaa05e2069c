// Package parallel shares independent tasks between threads.
package parallel

import "sync/atomic"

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
	var others team
	for thread := 1; thread < min(count, threads); thread++ {
		others.start(work, thread)
	}
	work(0)
	others.wait()
}

// ForRows is For over stretches from ≤ i < to of so many rows of a matrix. It is for work
// that reads or writes each entry once. Every stretch starts at a multiple of 64.
func ForRows(rows, threads int, task func(from, to int)) {
	const stretch, least = 64, 384
	if rows < least {
		threads = 1
	}
	For((rows+stretch-1)/stretch, threads, func(i int) { task(i*stretch, min((i+1)*stretch, rows)) })
}
