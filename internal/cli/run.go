package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gradus/gradus/experiments"
	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/results/table"
	"github.com/gradus/gradus/runner"
)

type runFlags struct {
	runner.Options
	sets   []string
	dryRun bool
	format table.Format
}

const maxWorkers = 4096

func (a *app) runCommand() *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use:   "run FILE",
		Short: "Run what is missing of an experiment, then print its tables",
		Long: `Run what the database lacks of an experiment, then print its tables. Ctrl-C
keeps the finished runs, and the same command completes the rest.

FILE is a YAML file, or the name of a shipped experiment:
  ` + strings.Join(experiments.Shipped(), ", "),
		Example: `  gradus run quickstart
  gradus run mine.yaml --set seeds=1..30 --set 'network.hidden=[20]'`,
		Args: takes("FILE"),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return experiments.Shipped(), cobra.ShellCompDirectiveDefault
		},
		RunE: func(command *cobra.Command, args []string) error { return a.run(command.Context(), args[0], flags) },
	}
	f := command.Flags()
	f.IntVar(&flags.Workers, "workers", runtime.GOMAXPROCS(0), "how many cores to use")
	f.StringArrayVar(&flags.sets, "set", nil, "change a setting of the file, as `path=value`; may be repeated")
	f.BoolVar(&flags.dryRun, "dry-run", false, "check the file and list its runs, but run and write nothing")
	f.BoolVar(&flags.Force, "force", false, "compute stored runs again, as new rows")
	f.Var(&flags.Shard, "shard", "run only share I of N, to be merged later")
	f.Var(&flags.format, "format", "of the tables: "+strings.Join(table.Formats(), ", "))
	return command
}

func (a *app) run(ctx context.Context, file string, flags runFlags) error {
	if flags.Workers < 1 || flags.Workers > maxWorkers {
		return badinput.Errorf("--workers must be from 1 to %d", maxWorkers)
	}
	experiment, err := experiments.Load(file, flags.sets)
	if err != nil {
		return err
	}
	flags.Downloads = a.terminal()
	plan, err := runner.NewPlan(ctx, experiment, flags.Options)
	if err != nil {
		return err
	}
	for _, note := range plan.Notes {
		a.say("warning: %s", note)
	}
	if flags.dryRun {
		return a.preview(ctx, plan)
	}
	db, err := results.Create(a.dbPath)
	if err != nil {
		return err
	}
	return errors.Join(a.launch(ctx, plan, db, flags), db.Close())
}

func (a *app) launch(ctx context.Context, plan *runner.Plan, db *results.DB, flags runFlags) error {
	began := time.Now()
	progress := a.startProgress(plan)
	launch, err := plan.Launch(ctx, db, progress)
	progress.finish()
	if launch.ID == 0 {
		return err
	}
	a.say("%s: %s, %d computed, %d reused, in %.1f s (launch %d in %s)", launch.Experiment,
		counted(launch.Planned, "run"), launch.Computed, launch.Reused, time.Since(began).Seconds(), launch.ID, a.dbPath)
	if err != nil {
		a.say("The finished runs are kept, and the same command completes the rest.")
		return err
	}
	if flags.Shard.Count <= 1 {
		if err := a.printTables(ctx, db, launch, flags.format); err != nil {
			return err
		}
	}
	if progress.failed > 0 {
		return fmt.Errorf("%s failed; to see why: gradus sql \"SELECT solver, seed, reason FROM history WHERE launch = %d AND status = 'failed'\"",
			counted(progress.failed, "run"), launch.ID)
	}
	return nil
}
