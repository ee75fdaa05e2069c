//go:build !unix

package kernel

import "testing"

// newGuarded has no guards here; the same assembly meets them on the other systems.
func newGuarded(_ *testing.T, count int) []guarded {
	pages := make([]guarded, count)
	for i := range pages {
		pages[i] = make(guarded, guardedSize/8)
	}
	return pages
}
