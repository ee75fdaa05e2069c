//go:build unix && !linux

package external

// tie does nothing where the kernel cannot tie a process group to this process.
// There, a program that outlives a killed gradus finds its input at an end.
func tie(int) (untie func(), err error) { return func() {}, nil }
