package machine

import (
	"cmp"
	"runtime"

	"github.com/klauspost/cpuid/v2"
)

// CPU returns the processor's name, or the architecture's where it gives none.
func CPU() string { return cmp.Or(cpuid.CPU.BrandName, runtime.GOARCH) }
