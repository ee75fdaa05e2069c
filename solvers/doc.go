// Package solvers minimises smooth functions, sums of squares and finite sums.
// It serves any Go program, and knows nothing of networks, YAML or databases.
//
// [Minimize] joins a [Problem] and a [Solver]. [Function] and [Fit] make a
// problem out of plain functions; each method is a struct whose zero value has
// the default settings.
//
// The work is divided so that methods compare fairly. A solver owns its loop
// and nothing else. It evaluates through a [Run], which counts the work and
// enforces the budgets, and it reports each accepted point to [Run.Accept],
// which applies the same stopping rules to every method, keeps the trace, and
// stops the clock while it does so.
//
// The built-in methods use only arithmetic that is the same on every
// processor, so a problem that does likewise gets the same bits everywhere.
package solvers
