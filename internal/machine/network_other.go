//go:build !linux && !darwin && !windows

package machine

// OnNetwork reports whether a file may be shared with other machines, which on
// this system cannot be ruled out.
func OnNetwork(string) bool { return true }
