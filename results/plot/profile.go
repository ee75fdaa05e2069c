package plot

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/internal/lists"
	"github.com/gradus/gradus/results/render"
	"github.com/gradus/gradus/results/summary"
	"github.com/gradus/gradus/results/view"
)

// profile gives each solver the share of problems that it solves within a
// budget (Moré and Wild, 2009), or within a factor of the least cost that any
// solver needs (Dolan and Moré, 2002).
func (b *builder) profile() error {
	m := b.cost()
	if err := b.read(m); err != nil {
		return err
	}
	if err := b.arrange(m, ""); err != nil {
		return err
	}
	field, xTitle, within := m.Name, m.Title, "a budget of "+m.Title
	if b.spec.Kind == view.PerformanceProfile {
		field, xTitle, within = "ratio", xTitle+", as a multiple of the least", "a multiple of the least cost that any solver in the panel needs"
	}
	b.fields(field, "solved", "problems")
	var all []float64
	var counts []string
	for _, p := range b.panels {
		problems := b.costs(p, m)
		if len(problems) == 0 {
			return badinput.Errorf("the solvers have no problem in common, or were not timed under like conditions; choose some with where")
		}
		for k, c := range p.curves {
			costs := make([]float64, len(problems))
			for i, rivals := range problems {
				costs[i] = rivals[k]
				if b.spec.Kind == view.PerformanceProfile {
					costs[i] = ratio(rivals[k], slices.Min(rivals))
				}
			}
			c.points, all = b.shares(costs), append(all, costs...)
			for _, at := range c.points {
				b.record(c, render.RealValue(at.x), render.RealValue(at.y), render.CountValue(len(problems)))
			}
		}
		counts = append(counts, strconv.Itoa(len(problems)))
	}
	if len(slices.Compact(slices.Clone(counts))) == 1 {
		b.Notes.Say("Each share is out of " + counts[0] + ".")
	} else {
		b.Notes.Say("Panel by panel, the shares are out of " + strings.Join(counts, ", ") + ".")
	}
	b.x.title, b.y.title = cmp.Or(b.x.title, xTitle), cmp.Or(b.y.title, "share of problems solved")
	b.x.scale = cmp.Or(b.x.scale, b.x.scaleFor(b.spec.Kind == view.PerformanceProfile || spansDecades(all)))
	task := "data set"
	if b.OfEquations() {
		task = "equation"
	}
	b.meaning = func(units string) string {
		return "Lines give the share of problems that a solver brings to " + m.Target.String() + " within " + within +
			". A problem is one " + task + " and grid cell from one start (" + units + "), and counts even if nobody solves it."
	}
	return nil
}

// costs returns, for each problem that all the panel's solvers have run, the
// cost of each.
func (b *builder) costs(p *panel, m view.Measure) (problems [][]float64) {
	var groups []summary.Group
	for _, c := range p.curves {
		groups = append(groups, b.GroupBy(c.runs, b.ProblemKeys())...)
	}
	for _, rivals := range lists.Group(groups, func(g summary.Group) string { return strings.Join(g.Values, "\x00") }) {
		if len(rivals) == len(p.curves) {
			samples := lists.Map(rivals, func(g summary.Group) summary.Sample { return b.Sample(b.series[0], g.Runs) })
			for _, block := range summary.Blocks(m, samples) {
				costs := lists.Map(block, func(o summary.Observation) float64 { return o.Value })
				problems = append(problems, costs)
			}
		} else {
			b.Notes.Warn("Problems that not every solver has run are left out.")
		}
	}
	return problems
}

func ratio(cost, least float64) float64 {
	switch {
	case math.IsInf(cost, 1):
		return cost
	case cost == least: // both may be 0
		return 1
	}
	return cost / least
}

// shares returns the corners of the costs' distribution function, from the
// least cost there can be.
func (b *builder) shares(costs []float64) []point {
	points := []point{{}}
	if b.spec.Kind == view.PerformanceProfile {
		points[0].x = 1
	}
	for i, cost := range slices.Sorted(slices.Values(costs)) {
		if math.IsInf(cost, 1) {
			break
		}
		if cost > points[len(points)-1].x {
			points = append(points, point{x: cost})
		}
		points[len(points)-1].y = float64(i+1) / float64(len(costs))
	}
	return points
}
