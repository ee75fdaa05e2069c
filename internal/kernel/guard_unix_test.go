//go:build unix

package kernel

import (
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

func newGuarded(t *testing.T, count int) []guarded {
	t.Helper()
	memory, err := unix.Mmap(-1, 0, (2*count+1)*guardedSize, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(memory) })
	pages := make([]guarded, count)
	for i := range pages {
		open := memory[(2*i+1)*guardedSize:][:guardedSize]
		if err := unix.Mprotect(open, unix.PROT_READ|unix.PROT_WRITE); err != nil {
			t.Fatal(err)
		}
		pages[i] = unsafe.Slice((*float64)(unsafe.Pointer(&open[0])), guardedSize/8)
	}
	return pages
}
