package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gradus/gradus/experiments"
	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/internal/suggest"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/results/summary"
	"github.com/gradus/gradus/results/table"
)

type tableFlags struct {
	format table.Format
	output string
	launch int64

	// changes holds the flags that stand for the keys of a table.
	changes *pflag.FlagSet
	where   []string
}

func (a *app) tableCommand() *cobra.Command {
	flags := tableFlags{changes: pflag.NewFlagSet("changes", pflag.ContinueOnError)}
	command := &cobra.Command{
		Use:   "table EXPERIMENT [TABLE]",
		Short: "Print an experiment's tables from the database",
		Long: `Print the tables of an experiment's latest launch, or the one named TABLE.
Nothing is run. EXPERIMENT is a name, or a file, whose tables are then read as
they stand now.

Flags such as --rows and --columns change TABLE, or without it make a new table.
CSV and JSON hold one table, and its notes go to standard error.`,
		Example: `  gradus table quickstart --output results.tex
  gradus table quickstart --columns objective,seconds --summary mean
  gradus table quickstart --columns f_evals --target 1e-4
  gradus table quickstart --compare pairs --where solver=lm,trf,bfgs`,
		Args:              takes("EXPERIMENT", "[TABLE]"),
		ValidArgsFunction: a.completeExperiment,
		RunE: func(command *cobra.Command, args []string) error {
			return a.reading(func(db *results.DB) error { return a.table(command.Context(), db, args, &flags) })
		},
	}
	f := command.Flags()
	f.SortFlags, flags.changes.SortFlags = false, false
	outputFlags(command, &flags.format, &flags.output)
	f.Int64Var(&flags.launch, "launch", 0, "show the launch with this `id` rather than the latest")
	flags.changes.String("rows", "", "the `keys` that tell rows apart, such as dataset,solver")
	flags.changes.String("columns", "", "the `columns`, such as objective,f_evals,gap@5,status")
	flags.changes.String("across", "", "a `key` whose values stand side by side")
	flags.changes.String("sort", "", "the `columns` to sort by; -name descends")
	flags.changes.String("summary", "", "the `statistic` over seeds: median, mean, bootstrap, expected or solved")
	flags.changes.String("digits", "", "the `number` of significant digits")
	flags.changes.String("target", "", "show costs of bringing the objective down to this `value`")
	flags.changes.String("gap", "", "show costs of bringing the gap down to this `value`")
	flags.changes.String("compare", "", "show a `comparison`, pairs or ranks, in place of summaries")
	f.AddFlagSet(flags.changes)
	f.StringArrayVar(&flags.where, "where", nil, "keep the runs with `key=value`; may be repeated")
	return command
}

func (a *app) table(ctx context.Context, db *results.DB, args []string, flags *tableFlags) error {
	launch, file, err := findLaunch(db, args[0], flags.launch)
	if err != nil {
		return err
	}
	specs, err := table.Declared(launch)
	if err != nil {
		return err
	}
	if file != nil && len(file.Tables) > 0 {
		specs = file.Tables
	}
	study, err := summary.Load(db, launch)
	if err != nil {
		return err
	}
	if specs, err = flags.choose(specs, args[1:], study); err != nil {
		return err
	}
	format := flags.format.For(flags.output)
	var tables []*table.Table
	for _, spec := range a.fitting(specs, format) {
		t, err := table.Build(ctx, db, study, spec)
		if err != nil {
			return err
		}
		tables = append(tables, t)
	}
	return a.writeTables(flags.output, tables, format)
}

// findLaunch returns the launch with that id, or for 0 the latest, of an
// experiment given by its name or its file. The latest comes with the file, if
// it was one.
func findLaunch(db *results.DB, nameOrPath string, id int64) (results.Launch, *experiments.Experiment, error) {
	var file *experiments.Experiment
	latest, err := db.Latest(nameOrPath)
	if info, absent := os.Stat(nameOrPath); badinput.Is(err) && absent == nil && !info.IsDir() {
		if file, err = experiments.Load(nameOrPath, nil); err == nil {
			latest, err = db.Latest(file.Name)
		}
	}
	if err != nil || id == 0 {
		return latest, file, err
	}
	launch, err := db.Launch(id)
	if err == nil && launch.Experiment != latest.Experiment {
		err = badinput.Errorf("launch %d is of %s, not of %s", id, launch.Experiment, latest.Experiment)
	}
	return launch, nil, err
}

// choose returns the tables that the command line asks for.
func (f *tableFlags) choose(specs []table.Spec, name []string, study *summary.Study) ([]table.Spec, error) {
	spec := table.Spec{Name: "custom"}
	if len(name) > 0 {
		var known []string
		for _, s := range specs {
			known = append(known, s.Name)
		}
		i := slices.Index(known, name[0])
		if i < 0 {
			return nil, badinput.Errorf("%s has no table %q, only %s%s", study.Experiment, name[0], strings.Join(known, ", "), suggest.Hint(name[0], known))
		}
		spec, specs = specs[i], specs[i:i+1]
	}
	changed := len(f.where) > 0
	f.changes.VisitAll(func(flag *pflag.Flag) { changed = changed || flag.Changed })
	if !changed {
		return specs, nil
	}
	err := f.change(&spec)
	if err == nil {
		err = settings.Check(&spec)
	}
	if err == nil {
		err = spec.CheckNames(study.Paths())
	}
	var faults []error
	for _, fault := range settings.Errors("", err) {
		key, _, _ := strings.Cut(fault.Path, ".")
		faults = append(faults, badinput.Errorf("--%s: %s", key, fault.Message))
	}
	return []table.Spec{spec}, errors.Join(faults...)
}

// change sets the keys of spec that the flags give.
func (f *tableFlags) change(spec *table.Spec) error {
	var faults []error
	fields := reflect.ValueOf(spec).Elem()
	f.changes.VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed {
			return
		}
		field := fields.FieldByIndex(settings.Lookup(fields.Type(), flag.Name).Index)
		if err := settings.SetText(field, flag.Value.String()); err != nil {
			faults = append(faults, settings.Errorf(flag.Name, "%v", err))
		}
	})
	where, err := parseWhere(f.where)
	if spec.Where == nil {
		spec.Where = where
	}
	maps.Copy(spec.Where, where)
	return errors.Join(append(faults, err)...)
}

// parseWhere reads conditions written key=value. A key allows every value that
// it is given, whole or parted at its commas.
func parseWhere(conditions []string) (summary.Where, error) {
	values := map[string][]string{}
	for _, condition := range conditions {
		key, value, ok := strings.Cut(condition, "=")
		if !ok {
			return nil, settings.Errorf("where", "expected key=value, found %q", condition)
		}
		values[key] = append(values[key], value)
		if strings.Contains(value, ",") && !strings.HasPrefix(value, "[") {
			values[key] = append(values[key], strings.Split(value, ",")...)
		}
	}
	where := summary.Where{}
	for key, allowed := range values {
		list, _ := json.Marshal(allowed) // cannot fail on strings
		where[key] = settings.Value(list)
	}
	return where, nil
}

// fitting returns as many of the tables as one output of that format can hold.
func (a *app) fitting(specs []table.Spec, format table.Format) []table.Spec {
	if !format.HoldsRecords() || len(specs) == 1 {
		return specs
	}
	a.say("note: This is %s, the first of %d tables; `gradus table EXPERIMENT TABLE` gives another.", specs[0].Name, len(specs))
	return specs[:1]
}

// printTables prints the tables of a launch that has just run. One that cannot
// be made, as when --set has removed its rows, is a warning.
func (a *app) printTables(ctx context.Context, db *results.DB, launch results.Launch, format table.Format) error {
	specs, err := table.Declared(launch)
	if err != nil {
		return err
	}
	study, err := summary.Load(db, launch)
	if err != nil {
		return err
	}
	var tables []*table.Table
	for _, spec := range a.fitting(specs, format) {
		switch t, err := table.Build(ctx, db, study, spec); {
		case badinput.Is(err):
			a.say("warning: %v", err)
		case err != nil:
			return err
		default:
			tables = append(tables, t)
		}
	}
	return a.writeTables("", tables, format)
}

func (a *app) writeTables(path string, tables []*table.Table, format table.Format) error {
	return a.write(path, func(w io.Writer) error {
		for i, t := range tables {
			if i > 0 {
				if _, err := io.WriteString(w, "\n"); err != nil {
					return err
				}
			}
			if err := t.Write(w, format); err != nil {
				return err
			}
			if format.HoldsRecords() {
				for _, remark := range t.Remarks() {
					a.say("note: %s", remark)
				}
			}
		}
		return nil
	})
}

// outputFlags adds --format and --output to a command that prints a table.
func outputFlags(command *cobra.Command, format *table.Format, output *string) {
	command.Flags().Var(format, "format", strings.Join(table.Formats(), ", ")+"; by default what --output's extension says, or text")
	command.Flags().StringVarP(output, "output", "o", "", "write to this `file`")
}
