//go:build !linux

package machine

// Numbers returns n zeros. On Linux it asks for huge pages.
func Numbers[T float64 | int32](n int) []T { return make([]T, n) }
