package runner

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"

	"github.com/gradus/gradus/experiments"
	"github.com/gradus/gradus/solvers"
	"github.com/gradus/gradus/solvers/external"
)

// A userCode is what a solver runs that gradus's own version does not cover.
type userCode struct {
	hash  string         // empty for a built-in method
	files *external.Code // nil unless the solver is a program
}

// check returns an error if the code is no longer what was hashed.
func (c userCode) check() error {
	if c.files == nil {
		return nil
	}
	return c.files.Check()
}

// A builder turns a solver's settings into a solver that can run. No program
// starts but through one.
type builder struct {
	allowExec bool
	host      *external.Host
}

// newBuilder serves the solvers of an experiment in dir. Close it once they have run.
func newBuilder(dir string, allowExec bool) *builder {
	return &builder{allowExec: allowExec, host: external.NewHost(dir)}
}

// close ends the programs. It can fail only to remove a temporary file, which
// is no reason to fail a launch.
func (b *builder) close() { _ = b.host.Close() }

// build returns a refusal for a program that is not allowed, or is not there.
func (b *builder) build(s experiments.Solver) (solvers.Solver, userCode, error) {
	program, isProgram := s.Params.(*external.Solver)
	if !isProgram {
		if method, _ := solvers.Lookup(s.Method); method.BuiltIn() {
			return s.Build(), userCode{}, nil
		}
		hash, err := ownHash()
		return s.Build(), userCode{hash: hash}, err
	}
	if !b.allowExec {
		return nil, userCode{}, refusal{errors.New("it starts a program, which needs --allow-exec. Add that if you trust this command:\n  " + program.CommandLine())}
	}
	program, err := b.host.Bind(program)
	if err != nil {
		return nil, userCode{}, refusal{err}
	}
	s.Params = program
	return s.Build(), userCode{program.Code().Hash, program.Code()}, nil
}

// ownHash identifies the running binary, which holds any method registered from Go.
var ownHash = sync.OnceValues(func() (hash string, err error) {
	path := "/proc/self/exe" // what is running, even if it has been rebuilt since
	if runtime.GOOS != "linux" {
		path, err = os.Executable()
	}
	if err == nil {
		hash, err = external.HashFile(path)
	}
	if err != nil {
		return "", fmt.Errorf("identify the code of a method registered from Go: %w", err)
	}
	return hash, nil
})
