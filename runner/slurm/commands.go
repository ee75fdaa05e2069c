package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// commandPatience is how long one of Slurm's commands may take.
const commandPatience = 2 * time.Minute

// call runs one of Slurm's commands to its end, even after Ctrl-C, so that no
// job is submitted without our knowing.
func call(name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), commandPatience)
	defer cancel()
	command := exec.CommandContext(ctx, name, args...)
	// A user's default filters would hide our job from us.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "SQUEUE_") || strings.HasPrefix(variable, "SCANCEL_")
	})
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	} else if errors.Is(err, exec.ErrNotFound) {
		err = fmt.Errorf("%s is not on the PATH; --slurm is for a cluster's login node", name)
	}
	return string(output), err
}

// sbatch submits the script for some shards, and returns the array's id.
func (a *array) sbatch(shards []int) (string, error) {
	args := []string{"--parsable", "--job-name=" + a.name, "--array=" + ranges(shards), "--output=" + a.logPattern(),
		"--export=ALL", "--ntasks=1", "--cpus-per-task=" + strconv.Itoa(a.Cores)}
	for _, option := range [][2]string{{"--partition=", a.Partition}, {"--time=", a.Time}, {"--mem=", a.Memory}} {
		if option[1] != "" {
			args = append(args, option[0]+option[1])
		}
	}
	// Ours come last and so prevail.
	output, err := call("sbatch", slices.Concat(a.Extra, args, []string{a.path(scriptFile)})...)
	id, _, _ := strings.Cut(strings.TrimSpace(output), ";") // a cluster's name may follow
	return id, err
}

// logPattern names the tasks' logs for sbatch, which reads % as a placeholder
// anywhere in the path, and has no way to write a backslash beside one.
func (a *array) logPattern() string {
	if strings.Contains(a.dir, `\`) {
		return os.DevNull
	}
	return strings.ReplaceAll(a.dir, "%", "%%") + "/task-%a.log"
}

// ranges writes ascending numbers as sbatch reads them, such as "1-3,7".
func ranges(numbers []int) string {
	var parts []string
	for first := 0; first < len(numbers); {
		last := first
		for last+1 < len(numbers) && numbers[last+1] == numbers[last]+1 {
			last++
		}
		parts = append(parts, strconv.Itoa(numbers[first]))
		if last > first {
			parts[len(parts)-1] += "-" + strconv.Itoa(numbers[last])
		}
		first = last + 1
	}
	return strings.Join(parts, ",")
}

// ended holds the states, from squeue(1), from which a job does not run again.
var ended = []string{"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}

// A queued array is what squeue shows of the tasks that have not ended.
type queued struct {
	id             string
	tasks, pending int
	reason         string // why they are pending
}

// squeue finds the array by name, which works even if its submitter never saw the id.
func (a *array) squeue() (q queued, err error) {
	output, err := call("squeue", "--me", "--all", "--array", "--noheader", "--states=all", "--name="+a.name, "--format=%T %F %r")
	for line := range strings.Lines(output) {
		if fields := strings.Fields(line); len(fields) >= 2 && !slices.Contains(ended, fields[0]) {
			q.id, q.tasks = fields[1], q.tasks+1
			if fields[0] == "PENDING" {
				q.pending, q.reason = q.pending+1, strings.Join(fields[2:], " ")
			}
		}
	}
	return q, err
}

func scancel(id string) error {
	_, err := call("scancel", id)
	return err
}
