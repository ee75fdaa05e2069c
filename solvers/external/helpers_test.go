package external

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/solvers"
	"github.com/gradus/gradus/solvers/solvertest"
)

func findModule(name string) func() error {
	return sync.OnceValue(exec.Command("python3", "-c", "import importlib.util, sys; sys.exit(not importlib.util.find_spec('"+name+"'))").Run)
}

var modules = map[string]func() error{"numpy": findModule("numpy"), "scipy": findModule("scipy")}

// pythonHost returns a host in dir, or skips the test if Python lacks the module.
func pythonHost(t testing.TB, dir, module string) *Host {
	t.Helper()
	if err := modules[module](); err != nil {
		t.Skipf("this needs python3 with %s on the PATH: %v", module, err)
	}
	host := NewHost(dir)
	t.Cleanup(func() { must(t, host.Close()) })
	return host
}

// script binds a Python script, with further settings given as members of a JSON object.
func script(t testing.TB, host *Host, name, members string) *Solver {
	t.Helper()
	s := new(Solver)
	must(t, settings.FromJSON([]byte("{"+members+"}"), s))
	s.Command = []string{"python3", name}
	bound, err := host.Bind(s)
	must(t, err)
	return bound
}

// probe binds testdata/probe.py with the params given as members of a JSON object.
func probe(t testing.TB, host *Host, params string) *Solver {
	t.Helper()
	return script(t, host, "probe.py", `"params": {`+params+`}`)
}

// network has 16 weights in two layers, and 40 rows.
func network(objective model.Objective) solvertest.Subject {
	return solvertest.Network("network", model.Network{Hidden: []int{3}}, objective,
		dataset.Generator{Function: "teacher", Rows: 40, Inputs: 3, Hidden: []int{2}, Noise: 0.1})
}

func minimize(t testing.TB, subject solvertest.Subject, solver solvers.Solver, stop solvers.Stop) solvers.Result {
	problem, start := subject.New()
	result, _ := solvers.Minimize(t.Context(), problem, start, solver, solvers.Options{Stop: stop, Seed: 1}) // the result holds the error
	return result
}

func train(t testing.TB, solver solvers.Solver, stop solvers.Stop) solvers.Result {
	return minimize(t, network(model.Objective{}), solver, stop)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFiles(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(text), 0o777))
	}
}
