package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func writing(text string, failure error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, failure)
	}
}

func TestWriteReplacesWhollyOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	path, failure := filepath.Join(dir, "table.md"), errors.New("no such column")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(path)
	for _, step := range []struct {
		failure error
		want    string
	}{{failure, "old"}, {nil, "new"}} {
		err := Write(path, writing("new", step.failure))
		content, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(dir)
		after, _ := os.Stat(path)
		if !errors.Is(err, step.failure) || string(content) != step.want || len(entries) != 1 || after.Mode() != before.Mode() {
			t.Errorf("error %v, content %q, mode %v, %d files; want %q alone", err, content, after.Mode(), len(entries), step.want)
		}
	}
}
