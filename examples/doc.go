// Package examples holds solvers that are not built in, in Python and in Go, and
// the test that follows docs/own-solver.md with them.
package examples
