package external

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gradus/gradus/internal/badinput"
)

// project has a python3 of its own on the PATH, which nothing here runs.
func project(t *testing.T) string {
	if runtime.GOOS == "windows" {
		t.Skip("the programs here have no .exe")
	}
	dir := filepath.Join(t.TempDir(), "a [b]")
	writeFiles(t, dir, map[string]string{
		"main.py": `"""Not this: import unused"""
import os, first as f, \
    second  # nor: import unused
from pack.inner import (a,  # a comment (with brackets)
    b)
text = 'import unused'
def solve():
    if f: import lazy
    importlib.import_module("named")
`,
		"first.py": "import deep; import first", "second.py": "", "deep.py": "import fast", "lazy.py": "", "named.py": "", "unused.py": "",
		"fast.cpython-312-x86_64-linux-gnu.so": "",
		"pack/__init__.py":                     "", "pack/__main__.py": "from .up import x", "pack/up.py": "", "pack/unused.py": "",
		"pack/inner/__init__.py": "from . import c\nfrom ..up import x", "pack/inner/a.py": "", "pack/inner/b.py": "", "pack/inner/c.py": "",
		"sub/path.py":   "import sys\nsys.path.insert(0, os.path.join(here, '..', 'lib', 'v2'))\nimport far",
		"lib/v2/far.py": "import near", "lib/v2/near.py": "",
		"tool": "#!/usr/bin/env python3\nimport lazy", "tool.toml": "",
		"src/a.c": "", "src/b.h": "", "src/more/c.c": "", "src/.git/HEAD": "", "src/gradus.db": "",
		"bin/python3": "", "bin/installed": "", "on/path.py": "", "uses.py": "import path",
	})
	t.Setenv("PATH", filepath.Join(dir, "bin"))
	t.Setenv("PYTHONPATH", "")
	return dir
}

func codeOf(t *testing.T, host *Host, command string, sources ...string) *Code {
	t.Helper()
	bound, err := host.Bind(&Solver{Command: strings.Fields(command), Sources: sources})
	must(t, err)
	return bound.Code()
}

func TestWhichFilesAreCode(t *testing.T) {
	dir := project(t)
	for _, c := range []struct{ command, sources, pythonPath, want string }{
		{"python3 -X dev -u main.py", "", "", `deep.py fast.cpython-312-x86_64-linux-gnu.so first.py lazy.py main.py named.py pack/__init__.py
			pack/inner/__init__.py pack/inner/a.py pack/inner/b.py pack/inner/c.py pack/up.py second.py`},
		{"python3 -m pack", "", "", "pack/__init__.py pack/__main__.py pack/up.py"},
		{"installed run python -m lazy", "", "", "installed lazy.py"},
		{"python3 sub/path.py", "", "", "lib/v2/far.py lib/v2/near.py sub/path.py"},
		{"python3 uses.py", "", "on", "on/path.py uses.py"},
		{"./tool --config=tool.toml src 7", "", "", "./tool lazy.py tool.toml"},
		{"installed", "src", "", "installed src/a.c src/b.h src/more/c.c"},
		{"installed", "src/*.c deep.py", "", "deep.py fast.cpython-312-x86_64-linux-gnu.so installed src/a.c"},
	} {
		t.Setenv("PYTHONPATH", c.pythonPath)
		if got := codeOf(t, NewHost(dir), c.command, strings.Fields(c.sources)...).Names(); !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s with %q: got %v, want %s", c.command, c.sources, got, c.want)
		}
	}
}

func TestTheHashFollowsTheCodeAlone(t *testing.T) {
	const command = "python3 main.py"
	original := codeOf(t, NewHost(project(t)), command).Hash
	dir := project(t)
	host := NewHost(dir)
	writeFiles(t, dir, map[string]string{"unused.py": "x = 1"})
	code := codeOf(t, host, command)
	if code.Hash != original || code.Check() != nil {
		t.Error("another folder or an unused file changed the code")
	}
	writeFiles(t, dir, map[string]string{"lazy.py": "x = 1"})
	if err := code.Check(); err == nil || !strings.Contains(err.Error(), "lazy.py changed") {
		t.Errorf("after an edit: %v", err)
	}
	if codeOf(t, host, command+" -v").Hash != original {
		t.Error("one host hashed a file twice")
	}
	if codeOf(t, NewHost(dir), command).Hash == original {
		t.Error("an edit left the hash as it was")
	}
}

func TestMissingCodeIsBadInput(t *testing.T) {
	dir := project(t)
	must(t, os.Chmod(filepath.Join(dir, "tool.toml"), 0o644))
	for want, s := range map[string]Solver{
		"there is no script":           {Command: []string{"python3", "mian.py"}},
		`no program "julia" is on`:     {Command: []string{"julia", "main.jl"}},
		"write ./tool":                 {Command: []string{"tool"}},
		"tool.toml is not executable":  {Command: []string{"./tool.toml"}},
		"put commas between its words": {Command: []string{"python3 main.py"}},
		`no file matches "*.jl"`:       {Command: []string{"./tool"}, Sources: []string{"*.jl"}},
	} {
		if _, err := NewHost(dir).Bind(&s); !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", s.Command, err, want)
		}
	}
}
