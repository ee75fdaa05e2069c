//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// A folder is where a test types its commands.
type folder struct {
	*testing.T
	dir string
}

func newFolder(t *testing.T, name, experiment string) folder {
	f := folder{t, filepath.Join(t.TempDir(), name)}
	if err := os.Mkdir(f.dir, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(f.dir, "grid.yaml"), []byte(experiment), 0o666); err != nil {
		t.Fatal(err)
	}
	return f
}

type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr transcript
}

// A transcript may be read while its process writes.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func (f folder) start(args ...string) *process {
	f.Helper()
	p := &process{Cmd: exec.CommandContext(f.Context(), "gradus", args...), t: f.T}
	p.Dir, p.Stdout, p.Stderr, p.Env = f.dir, &p.stdout, &p.stderr, append(os.Environ(), "GRADUS_DB=")
	if err := p.Start(); err != nil {
		f.Fatal(err)
	}
	return p
}

// status waits for the process, and returns its exit status, or -1 if it was killed.
func (p *process) status() int {
	_ = p.Wait() // the status tells
	return p.ProcessState.ExitCode()
}

func (p *process) expect(status int) *process {
	p.t.Helper()
	if got := p.status(); got != status {
		p.t.Fatalf("%s: exit status %d, want %d\n%s", p.Args, got, status, &p.stderr)
	}
	return p
}

func (p *process) signal(s os.Signal) *process {
	p.t.Helper()
	if err := p.Process.Signal(s); err != nil {
		p.t.Fatal(err)
	}
	return p
}

func (p *process) said(text string) *process {
	p.t.Helper()
	if !strings.Contains(p.stderr.String(), text) {
		p.t.Fatalf("%s did not say %q:\n%s", p.Args, text, &p.stderr)
	}
	return p
}

// output runs a command that must succeed.
func (f folder) output(args ...string) string {
	f.Helper()
	return f.start(args...).expect(0).stdout.String()
}

// value returns the one value of a query, or "" if the database cannot be read yet.
func (f folder) value(db, query string) string {
	p := f.start("sql", query, "--format=csv", "--db="+db)
	p.status()
	_, value, _ := strings.Cut(p.stdout.String(), "\n")
	return strings.TrimSpace(value)
}

func (f folder) count(db, query string) int {
	n, _ := strconv.Atoi(f.value(db, query)) // none yet
	return n
}

func (f folder) await(what string, holds func() bool) {
	f.Helper()
	for range 3000 {
		if holds() {
			return
		}
		time.Sleep(40 * time.Millisecond)
	}
	f.Fatalf("waited in vain for %s", what)
}
