package table_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/gradus/gradus/experiments"
)

func TestTheManualsExampleIsAnExperiment(t *testing.T) {
	page, err := os.ReadFile("../../docs/tables.md")
	if err != nil {
		t.Fatal(err)
	}
	example := regexp.MustCompile("(?s)```yaml(.*?)```").FindSubmatch(page)
	if e, err := experiments.Parse("tables.md", example[1], nil); err != nil || len(e.Tables) == 0 {
		t.Error("no tables:", err)
	}
}
