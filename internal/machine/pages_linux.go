package machine

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Numbers returns n zeros, in huge pages if they are many and the system lends
// them. Rows drawn at random, or the columns of a large matrix, would otherwise
// keep missing the processor's cache of page addresses.
func Numbers[T float64 | int32](n int) []T {
	const hugePage = 2 << 20
	numbers := make([]T, n)
	if size := n * int(unsafe.Sizeof(T(0))); size >= hugePage {
		// Go starts a large allocation on a page. A refusal costs only speed.
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&numbers[0])), size), unix.MADV_HUGEPAGE)
	}
	return numbers
}
