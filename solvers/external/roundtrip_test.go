package external

import (
	"fmt"
	"io"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/gradus/gradus/solvers"
)

const (
	tripWeights  = 40
	tripBytes    = headerBytes + floatBytes*tripWeights
	tripsPerTurn = 2000
)

// BenchmarkRoundTrip compares a gradient asked through the Python client with a
// bare exchange of as many bytes with the same Python. The two take turns, and
// the medians over the turns are reported. The gradient itself is a copy.
func BenchmarkRoundTrip(b *testing.B) {
	dir := b.TempDir()
	writeFiles(b, dir, map[string]string{"trips.py": fmt.Sprintf(`import gradus
def solve(run, x):
    for _ in range(%d):
        run.gradient(x)
gradus.serve(solve)`, tripsPerTurn)})
	solver, bareTurn := script(b, pythonHost(b, dir, "numpy"), "trips.py", ""), startEcho(b)
	problem := &solvers.Function{Variables: tripWeights, F: func([]float64) float64 { return 1 }, Grad: func(g, x []float64) { copy(g, x) }}

	var gradient, bare, ratio []float64
	for b.Loop() {
		result, err := solvers.Minimize(b.Context(), problem, make([]float64, tripWeights), solver, solvers.Options{})
		must(b, err)
		seconds := bareTurn()
		gradient, bare, ratio = append(gradient, result.Seconds), append(bare, seconds), append(ratio, result.Seconds/seconds)
	}
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1e6*median(gradient)/tripsPerTurn, "µs/gradient")
	b.ReportMetric(1e6*median(bare)/tripsPerTurn, "µs/bare")
	b.ReportMetric(median(ratio), "ratio")
}

// startEcho starts a Python that does nothing but read and write, and returns a
// function that times one turn with it.
func startEcho(b *testing.B) func() (seconds float64) {
	cmd := exec.Command("python3", "-c", fmt.Sprintf("from os import read, write\nwhile message := read(0, %d): write(1, message)", tripBytes))
	in, err := cmd.StdinPipe()
	must(b, err)
	out, err := cmd.StdoutPipe()
	must(b, err)
	must(b, cmd.Start())
	b.Cleanup(func() {
		must(b, in.Close())
		must(b, cmd.Wait())
	})
	message := make([]byte, tripBytes)
	turn := func() float64 {
		began := time.Now()
		for range tripsPerTurn {
			if _, err := in.Write(message); err != nil {
				b.Fatal(err)
			}
			if _, err := io.ReadFull(out, message); err != nil {
				b.Fatal(err)
			}
		}
		return time.Since(began).Seconds()
	}
	turn() // waits for Python to start
	return turn
}
