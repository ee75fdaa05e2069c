//go:build unix

package external

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/solvers"
)

// A lock is a file that a program and its child hold for as long as either lives.
type lock string

func newLock(t *testing.T) lock { return lock(filepath.Join(t.TempDir(), "lock")) }

func (l lock) holder(t *testing.T, host *Host, hang bool) *Solver {
	return probe(t, host, fmt.Sprintf(`"act": "linger", "lock": %q, "hang": %t`, l, hang))
}

func (l lock) isHeld() bool { return isFile(string(l)+".held") && !l.isFree() }

func (l lock) isFree() bool {
	file, err := os.Open(string(l))
	if err != nil {
		return false
	}
	defer file.Close()
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func TestCloseLeavesNoProcess(t *testing.T) {
	t.Parallel()
	host, l := pythonHost(t, "testdata", "numpy"), newLock(t)
	train(t, l.holder(t, host, false), solvers.Stop{})
	await(t, "the program runs", l.isHeld)
	clientDir := host.clientDir
	must(t, host.Close())
	await(t, "it has ended", l.isFree)
	if isDir(clientDir) {
		t.Errorf("%s is left", clientDir)
	}
}

func TestCancellingLeavesNoProcess(t *testing.T) {
	t.Parallel()
	l := newLock(t)
	solver := l.holder(t, pythonHost(t, "testdata", "numpy"), true)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		problem, start := network(model.Objective{}).New()
		_, err := solvers.Minimize(ctx, problem, start, solver, solvers.Options{})
		ended <- err
	}()
	await(t, "the program runs", l.isHeld)
	cancel()
	await(t, "it has ended", l.isFree)
	if <-ended == nil {
		t.Error("the run has a result")
	}
}

func TestBeingKilledLeavesNoProcess(t *testing.T) {
	t.Parallel()
	host := pythonHost(t, "testdata", "numpy")
	if l := lock(os.Getenv("VICTIM_LOCK")); l != "" {
		train(t, l.holder(t, host, true), solvers.Stop{})
		return
	}
	l := newLock(t)
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), "VICTIM_LOCK="+string(l), "TMPDIR="+t.TempDir())
	must(t, victim.Start())
	await(t, "the program runs", l.isHeld)
	must(t, victim.Process.Kill())
	_ = victim.Wait() // it was killed
	await(t, "it has ended", l.isFree)
}
