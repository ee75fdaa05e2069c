package slurm

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/gradus/gradus/internal/atomicfile"
)

// An array's folder holds these, and for each task a database, a log and a count.
const (
	scriptFile     = "job.sh"
	programFile    = "gradus"
	experimentPath = "experiment"
)

func (a *array) path(name string) string { return filepath.Join(a.dir, name) }

func (a *array) shardDB(shard int) string { return a.path(fmt.Sprintf("task-%d.db", shard)) }

// files returns the tasks' files with that extension.
func (a *array) files(extension string) (paths []string) {
	entries, _ := os.ReadDir(a.dir) // no folder, no files
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "task-") && filepath.Ext(entry.Name()) == extension {
			paths = append(paths, a.path(entry.Name()))
		}
	}
	return paths
}

// freeze fills the folder with the script, and with copies of this program and
// of the experiment, since either may change while the tasks wait their turn.
func (a *array) freeze() error {
	e := a.plan.Experiment
	file := a.path(filepath.Join(experimentPath, filepath.Base(e.File)))
	if err := errors.Join(os.RemoveAll(a.dir), os.MkdirAll(filepath.Dir(file), 0o777)); err != nil {
		return err
	}
	script, err := a.script(file)
	if err != nil {
		return err
	}
	return errors.Join(copyProgram(a.path(programFile)), writeText(file, e.Source), writeText(a.path(scriptFile), script))
}

func (a *array) script(file string) (string, error) {
	here, err := os.Getwd()
	args := append([]string{a.path(programFile), "run", file, "--beside=" + a.plan.Experiment.Dir,
		"--workers=" + strconv.Itoa(a.Cores)}, a.RunArgs...)
	for _, set := range a.plan.Experiment.Sets {
		args = append(args, "--set="+set)
	}
	return fmt.Sprintf(`#!/bin/sh
task=%s"$SLURM_ARRAY_TASK_ID"
cd %s || exit
exec %s --shard="$SLURM_ARRAY_TASK_ID/%d" --db="$task.db" --count-to="$task.count"
`, shellescape.Quote(a.path("task-")), shellescape.Quote(here), shellescape.QuoteCommand(args), a.Tasks), err
}

func writeText(path, text string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func copyProgram(path string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	return os.WriteFile(path, program, 0o777)
}

// WriteCount is how a task tells its submitter how many runs it has finished. A
// small file is safer to read from another machine than a database in use.
func WriteCount(path string, runs int) error { return writeText(path, strconv.Itoa(runs)) }

func (a *array) finishedRuns() (sum int) {
	for _, path := range a.files(".count") {
		text, _ := os.ReadFile(path) // it only moves the bar
		runs, _ := strconv.Atoi(string(text))
		sum += runs
	}
	return sum
}
