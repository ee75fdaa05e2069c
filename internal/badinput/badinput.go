// Package badinput marks the errors that a user mends by changing a file or a
// command line. The command exits with status 2 for these, and 1 for the rest.
package badinput

import (
	"errors"
	"fmt"
)

type marked struct{ error }

func (m marked) Unwrap() error { return m.error }

// Mark returns err marked as bad input, or nil if err is nil.
func Mark(err error) error {
	if err == nil {
		return nil
	}
	return marked{err}
}

// Errorf is [fmt.Errorf] for bad input.
func Errorf(format string, args ...any) error { return Mark(fmt.Errorf(format, args...)) }

// Is reports whether err, or an error that it wraps, is marked.
func Is(err error) bool { return errors.As(err, new(marked)) }
