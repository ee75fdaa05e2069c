package parallel

import (
	"slices"
	"testing"
	"time"
)

func TestEachTaskRunsOnce(t *testing.T) {
	for _, count := range []int{0, 1, 2, 100} {
		for _, threads := range []int{0, 1, 2, 7} {
			calls := make([]int, count)
			For(count, threads, func(i int) { calls[i]++ })
			if !slices.Equal(calls, slices.Repeat([]int{1}, count)) {
				t.Errorf("%d tasks on %d threads were called %v times", count, threads, calls)
			}
		}
	}
}

// Helpers pass from one caller to another, and some of the pauses outlast their patience.
func TestCallersShareHelpers(t *testing.T) {
	For(4, 4, func(caller int) {
		for round := range 300 {
			var sums [3]int
			ForThreads(10, len(sums), func(thread, i int) { sums[thread] += i })
			if total := sums[0] + sums[1] + sums[2]; total != 45 {
				t.Errorf("the tasks add up to %d", total)
			}
			if round%20 == caller {
				time.Sleep(patience)
			}
		}
	})
}
