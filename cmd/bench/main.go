// Bench times the gradus command beside its peers, on the same data in one run,
// and prints the ratios as Markdown. `make bench` runs it.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"gonum.org/v1/gonum/stat"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/machine"
)

func main() {
	var b bench
	flag.StringVar(&b.gradus, "gradus", "gradus", "the program to time")
	flag.StringVar(&b.python, "python", "python3", "a Python with NumPy, SciPy, scikit-learn, numba, JAX, optax, Optuna, pandas and pyarrow")
	flag.StringVar(&b.peers, "peers", "cmd/bench/peers", "the folder of the peers' scripts")
	flag.StringVar(&b.dir, "keep", "", "work in this folder and keep it, for profiling")
	flag.IntVar(&b.rounds, "rounds", 3, "time each workload and its peer so many times in turn, and keep the least of each")
	only := flag.String("only", "", "time only the workloads whose name matches this regular expression")
	flag.Parse()
	log.SetFlags(0)
	if err := b.run(*only); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(only string) (err error) {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if b.dir == "" {
		if b.dir, err = os.MkdirTemp("", "gradus-bench"); err != nil {
			return err
		}
		defer os.RemoveAll(b.dir)
	}
	if b.dir, err = filepath.Abs(b.dir); err != nil {
		return err
	}
	fmt.Printf("%s, %s kernels\n", machine.CPU(), kernel.Tier())
	for _, g := range groups {
		if err := b.besidePeers(g, wanted); err != nil {
			return err
		}
	}
	if err := b.wholeCommands(wanted); err != nil {
		return err
	}
	return b.everyMethod(wanted)
}

// besidePeers prints a group's table, and the geometric mean of its ratios.
func (b *bench) besidePeers(g group, wanted *regexp.Regexp) error {
	var ratios []float64
	for _, w := range g.workloads {
		name := fmt.Sprintf("%s: %s %s %s", g.title, w.kind.name, w.method, w.size())
		if !wanted.MatchString(name) {
			continue
		}
		t, err := b.time(w)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if len(ratios) == 0 {
			fmt.Printf("\n### %s\n\n| Workload | Method | Problem | gradus | Peer | Ratio |\n| --- | --- | --- | ---: | ---: | ---: |\n", g.title)
		}
		fmt.Printf("| %s | `%s` | %s | %s |\n", w.kind.name, w.method, w.size(), t)
		ratios = append(ratios, t.ratio())
	}
	if len(ratios) > 1 {
		fmt.Printf("\nThe geometric mean of these ratios is %.2f.\n", stat.GeometricMean(ratios, nil))
	}
	return nil
}

func (b *bench) wholeCommands(wanted *regexp.Regexp) error {
	head := "\n| Command | gradus | Beside | Ratio |\n| --- | ---: | ---: | ---: |\n"
	for _, c := range commands {
		if !wanted.MatchString("command " + c.name) {
			continue
		}
		t, err := c.time(b)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		fmt.Printf("%s| %s | %s |\n", head, c.name, t)
		head = ""
	}
	return nil
}

func (t timing) ratio() float64 { return t.theirs / t.ours }

// String returns three cells of a table.
func (t timing) String() string {
	return fmt.Sprintf("%s | %s, %s | %.2f×", duration(t.ours), t.peer, duration(t.theirs), t.ratio())
}

func duration(seconds float64) string {
	switch {
	case seconds < 1e-3:
		return fmt.Sprintf("%.3g µs", 1e6*seconds)
	case seconds < 1:
		return fmt.Sprintf("%.3g ms", 1e3*seconds)
	}
	return fmt.Sprintf("%.3g s", seconds)
}
