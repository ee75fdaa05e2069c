package prediction

import (
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/internal/lists"
	"github.com/gradus/gradus/results"
)

var (
	ofTask = regexp.MustCompile(`^(dataset|equation)(\.|$)`)
	// ofApproach matches a task's settings that change how it is learnt or judged, and not what is to be learnt.
	ofApproach = regexp.MustCompile(`^(equation\.(name|points|seed|validation|features|form|exact|weight|conditions(\.\d+)?\.weight)|` +
		`dataset\.(name|features|ignore|categorical|missing|missing_values|scale|scale_target|test|validation|folds|repeats|split|seed|generate\.(rows|seed)))(\.|$)`)
)

// TaskAxes returns the axes of a grid that give the cells different things to learn,
// such as a constant of an equation. No run is chosen across those.
func TaskAxes(cells []*results.Cell) (paths []string) {
	for _, cell := range cells {
		for _, axis := range cell.Axes {
			if !slices.Contains(paths, axis.Path) && changesTask(cell, axis.Path) {
				paths = append(paths, axis.Path)
			}
		}
	}
	return paths
}

func changesTask(cell *results.Cell, path string) bool {
	if path == "dataset.seed" || path == "dataset.generate.seed" { // two generators draw their function too
		return slices.Contains([]string{"teacher", "classification"}, valueOf(cell, "dataset.generate.function"))
	}
	return ofTask.MatchString(path) && !ofApproach.MatchString(path)
}

func valueOf(cell *results.Cell, path string) string {
	for _, setting := range slices.Concat(cell.Axes, cell.Settings()) {
		if setting.Path == path {
			return setting.Value
		}
	}
	return ""
}

func checkOneTask(runs []*results.Run) error {
	cells := slices.Compact(lists.Map(runs, func(run *results.Run) *results.Cell { return run.Cell }))
	key, tasks := "dataset", "data sets"
	if len(cells) > 0 && cells[0].OfEquation() {
		key, tasks = "equation", "equations"
	}
	refuse := func(key string, values []string) error {
		return badinput.Errorf("runs on different %s do not compare; name one of %s, as in --where %s",
			tasks, strings.Join(values, ", "), shellescape.Quote(key+"="+values[0]))
	}
	if names := lists.Distinct(cells, func(cell *results.Cell) string { return cell.Dataset }); len(names) > 1 {
		return refuse(key, names)
	}
	for _, path := range TaskAxes(cells) {
		if values := lists.Distinct(cells, func(cell *results.Cell) string { return valueOf(cell, path) }); len(values) > 1 {
			return refuse(path, values)
		}
	}
	if key == "dataset" && slices.ContainsFunc(cells, func(cell *results.Cell) bool { return !slices.Equal(cell.Data.Targets, cells[0].Data.Targets) }) {
		return badinput.Errorf("runs with different targets do not compare; name one, as in --where %s", shellescape.Quote("dataset.target="+cells[0].Data.Targets[0]))
	}
	return nil
}
