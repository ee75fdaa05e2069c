// Package machine describes the computer that gradus runs on.
package machine

import (
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/pbnjay/memory"
)

// Memory returns the bytes that this process may use: the least of the
// machine's memory, the container's limit and GOMEMLIMIT.
var Memory = sync.OnceValue(func() float64 {
	limit := min(memory.TotalMemory(), uint64(debug.SetMemoryLimit(-1)))
	if container, err := memlimit.FromCgroup(); err == nil {
		limit = min(limit, container)
	}
	return float64(limit)
})

// Size writes a number of bytes as people read it, such as "8 TB".
func Size(bytes float64) string { return humanize.SIWithDigits(bytes, 1, "B") }
