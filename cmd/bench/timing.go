package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A bench knows where the programs are, and how often to time them.
type bench struct {
	gradus, python, peers, dir string
	rounds                     int
}

// A timing holds seconds for the same work.
type timing struct {
	ours, theirs float64
	peer         string
}

// A usage is what one command took, in seconds.
type usage struct{ wall, processor float64 }

// call runs a program, and reads the JSON that it prints into result, if not nil.
func call(result any, program string, args ...string) (usage, error) {
	command := exec.Command(program, args...)
	// These would hold OpenBLAS to an older processor's kernels.
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "OPENBLAS_CORETYPE=") || strings.HasPrefix(v, "OPENBLAS_L2_SIZE=")
	})
	if os.Getenv("GRADUS_KERNELS") == "avx2" {
		command.Env = append(command.Env, "OPENBLAS_CORETYPE=Haswell", "NPY_DISABLE_CPU_FEATURES=X86_V4 AVX512_ICL AVX512_SPR",
			"NUMBA_CPU_NAME=haswell", "NUMBA_CPU_FEATURES=", "XLA_FLAGS=--xla_cpu_max_isa=AVX2")
	}
	var complaints strings.Builder
	command.Stderr = &complaints
	began := time.Now()
	output, err := command.Output()
	if err != nil {
		return usage{}, fmt.Errorf("%s: %w\n%s", command, err, &complaints)
	}
	used := usage{time.Since(began).Seconds(), (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()}
	if result != nil {
		err = json.Unmarshal(output, result)
	}
	return used, err
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// askPeer runs a peer's script, and returns the seconds of the named peer, or
// for "" of the fastest.
func (b *bench) askPeer(peer, script string, args ...string) (timing, error) {
	var report struct{ Seconds map[string]float64 }
	if _, err := call(&report, b.python, append([]string{filepath.Join(b.peers, script)}, args...)...); err != nil {
		return timing{}, err
	}
	if peer == "" {
		peer = slices.MinFunc(slices.Collect(maps.Keys(report.Seconds)), func(x, y string) int { return cmp.Compare(report.Seconds[x], report.Seconds[y]) })
	}
	return timing{peer: peer, theirs: report.Seconds[peer]}, nil
}

func (b *bench) write(name, experiment string) (path string, err error) {
	path = b.path(name + ".yaml")
	return path, os.WriteFile(path, []byte(experiment), 0o666)
}

// launch runs an experiment on a new database.
func (b *bench) launch(experiment string, args ...string) (usage, error) {
	if err := os.RemoveAll(b.path("bench.db")); err != nil {
		return usage{}, err
	}
	return call(nil, b.gradus, append([]string{"run", experiment, "--db", b.path("bench.db")}, args...)...)
}

// time keeps each side's least time. Other users of a machine can only add to it.
func (b *bench) time(w workload) (least timing, err error) {
	file, err := b.write(w.stem(), w.experiment())
	if err != nil {
		return least, err
	}
	script, args := w.peerCommand(b.path(w.dataFile()))
	least.ours, least.theirs = math.Inf(1), math.Inf(1)
	for range max(b.rounds, 1) {
		t, err := b.askPeer(w.peer, script, args...)
		if err != nil {
			return least, err
		}
		if t.theirs < least.theirs {
			least.peer, least.theirs = t.peer, t.theirs
		}
		ours, err := b.timeUnit(file, w.kind.unit)
		if err != nil {
			return least, err
		}
		least.ours = min(least.ours, ours)
	}
	return least, nil
}

// timeUnit runs an experiment on one core, and returns the median over its runs
// of the seconds for a unit of work. unit is the SQL that counts a run's units.
func (b *bench) timeUnit(experiment, unit string) (float64, error) {
	if _, err := b.launch(experiment, "--workers=1"); err != nil {
		return 0, err
	}
	var rows []struct{ Seconds, Lost float64 }
	_, err := call(&rows, b.gradus, "sql", "--db", b.path("bench.db"), "--format=json",
		"SELECT median(seconds / "+unit+") AS seconds, sum(status = 'diverged') AS lost FROM runs")
	if err != nil {
		return 0, err
	}
	if rows[0].Lost > 0 {
		return 0, errors.New("a run diverged, so its time means nothing")
	}
	return rows[0].Seconds, nil
}
