package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/overview"
)

// What one picture has room for. Past that it shows an even subset, and says so.
const (
	maxCurves     = 8
	maxPanels     = 6
	maxCategories = 24
	// maxOwnCharts is how many results are drawn for a kind with no charts.
	maxOwnCharts = 4
)

// Charts pictures the summaries as the kind asks. If it asks for nothing that
// this sweep can show, its first results are drawn along what varies.
func Charts(e *overview.Experiment) []*Picture {
	if len(e.Factors()) == 0 {
		return loneCellCharts(e)
	}
	pictures := drawCharts(e, e.Kind.Charts)
	if len(pictures) == 0 {
		pictures = drawCharts(e, ownCharts(e))
	}
	if !slices.ContainsFunc(pictures, func(p *Picture) bool { return p.shade != nil }) {
		pictures = append(pictures, drawCharts(e, ownMap(e))...)
	}
	return pictures
}

func drawCharts(e *overview.Experiment, charts []experiments.Chart) []*Picture {
	var pictures []*Picture
	drawn := map[string]bool{}
	for _, declared := range charts {
		c := newChart(e, declared)
		if c == nil || pictures != nil && c.isFlat() {
			continue
		}
		content := fmt.Sprint(c.results, c.along.Name, c.Against, c.Across)
		if drawn[content] {
			continue
		}
		drawn[content] = true
		if c.Across == "" {
			pictures = append(pictures, c.curves())
			continue
		}
		for _, result := range c.results {
			pictures = append(pictures, c.heatMap(result))
		}
	}
	return pictures
}

func ownCharts(e *overview.Experiment) []experiments.Chart {
	var charts []experiments.Chart
	for r, result := range e.Kind.Results {
		if e.HasValues(r) && !result.Minor && len(charts) < maxOwnCharts {
			charts = append(charts, experiments.Chart{Name: result.Name, Results: []string{result.Name}, LogY: spansDecades(e, r)})
		}
	}
	return charts
}

// ownMap shows all of a grid whose two axes are both too long for curves.
func ownMap(e *overview.Experiment) []experiments.Chart {
	var long []string
	for _, f := range e.Factors() {
		if f.IsNumeric() && !f.Follows && len(f.Levels) > maxCurves {
			long = append(long, f.Name)
		}
	}
	if len(e.Kind.Charts) > 0 {
		rank := func(name string) uint { return uint(slices.Index(e.Kind.Charts[0].Along, name)) } // unlisted ones last
		slices.SortStableFunc(long, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	}
	own := ownCharts(e)
	if len(long) < 2 || len(own) == 0 || !slices.Contains(e.Splitters(e.Factor(long[0])), e.Factor(long[1])) {
		return nil
	}
	return []experiments.Chart{{Name: own[0].Name + "-map", Results: own[0].Results, Along: long[:1], Across: long[1], LogY: own[0].LogY}}
}

func spansDecades(e *overview.Experiment, result int) bool {
	lo, hi := math.Inf(1), math.Inf(-1)
	for i := range e.Summaries {
		if s := e.Stat(i, result); s.N > 0 {
			lo, hi = min(lo, s.Mean), max(hi, s.Mean)
		}
	}
	return e.Kind.Results[result].Type != experiments.Bool && lo > 0 && hi > 300*lo
}

// chart is a kind's request, applied to the cells that it can show.
type chart struct {
	experiments.Chart
	*overview.Experiment
	results []int
	along   *overview.Factor
	notes   []string
	// onTheory is set if theory passes near every point of every curve.
	onTheory bool
}

// newChart is nil if the sweep gives the chart nothing to show.
func newChart(e *overview.Experiment, declared experiments.Chart) *chart {
	c := &chart{Chart: declared, Experiment: e, results: resultsOf(e, declared)}
	against := e.Kind.ResultIndex(c.Against)
	if len(c.results) == 0 || c.Against != "" && (against < 0 || !e.HasValues(against)) {
		return nil
	}
	c.along = c.chooseAlong()
	if c.Across != "" && (e.Factor(c.Across) == nil || !slices.Contains(c.Along, c.along.Name) || c.along.Name == c.Across) {
		return nil
	}
	if c.Against == "" {
		c.dropStrays()
	}
	if c.along == nil || c.Across != "" && !slices.Contains(c.Splitters(c.along), c.Factor(c.Across)) {
		return nil
	}
	return c
}

func resultsOf(e *overview.Experiment, declared experiments.Chart) []int {
	var results []int
	for _, name := range declared.Results {
		if r := e.Kind.ResultIndex(name); r >= 0 && e.HasValues(r) {
			results = append(results, r)
		}
	}
	return results
}

// chooseAlong takes the kind's best parameter, unless that has few values and
// another has too many for curves. A derived one must follow a number.
func (c *chart) chooseAlong() *overview.Factor {
	rank := func(f *overview.Factor) int {
		switch {
		case f.Follows:
			return 0
		case f.IsNumeric():
			return len(c.Summaries) + len(f.Levels)
		}
		return len(f.Levels)
	}
	longest := slices.MaxFunc(c.Factors(), func(a, b *overview.Factor) int { return cmp.Compare(rank(a), rank(b)) })
	for _, follows := range []bool{false, true} {
		for _, name := range c.Along {
			f := c.Factor(name)
			if f == nil || f.Follows != follows || follows && (!longest.IsNumeric() || !movesMuch(f)) || name == c.Across {
				continue
			}
			if c.Across == "" && len(f.Levels) <= 3 && longest.IsNumeric() && len(longest.Levels) > maxCurves {
				return longest
			}
			return f
		}
	}
	return longest
}

// movesMuch is false for a derived number that only rounding changes.
func movesMuch(f *overview.Factor) bool {
	lo, hi := overview.Number(f.Levels[0]), overview.Number(f.Levels[len(f.Levels)-1])
	return hi-lo > 0.25*math.Abs(hi)
}

// dropStrays leaves out the few cells that lie on no curve along a numeric x
// axis, such as those of a method that has a tolerance instead of a step.
func (c *chart) dropStrays() {
	along := c.along
	if !along.IsNumeric() {
		return
	}
	var kept []int
	for _, cells := range overview.Groups(c.Cells(), c.Splitters(along)) {
		if cells = slices.DeleteFunc(cells, func(i int) bool { return along.Levels[along.Level[i]] == nil }); len(cells) > 1 {
			kept = append(kept, cells...)
		}
	}
	if strays := len(c.Summaries) - len(kept); strays > 0 && strays < len(kept) {
		slices.Sort(kept)
		c.notes = append(c.notes, fmt.Sprintf("Not shown: %s outside the sweep of %s.", overview.Count(strays, "cell"), along.Name))
		c.Experiment = c.Subset(kept)
		c.along = c.Factor(along.Name)
	}
}

// groups cuts cells by the factors, keeps at most so many groups, and notes it.
func (c *chart) groups(cells []int, factors []*overview.Factor, most int) [][]int {
	groups := overview.Groups(cells, factors)
	if len(groups) <= most {
		return groups
	}
	var names []string
	for _, f := range factors {
		names = append(names, f.Name)
	}
	most = min(most, maxPanels)
	c.notes = append(c.notes, fmt.Sprintf("%d of %s of %s.", most, overview.Count(len(groups), "value"), strings.Join(names, " × ")))
	return overview.Spread(groups, most)
}

// panelGroups makes a panel of each group of cells. While there would be too
// many, it holds one more factor at its middle value.
func (c *chart) panelGroups(cells []int, factors []*overview.Factor) (titles []string, groups [][]int) {
	free := len(factors)
	for ; free > 1 && len(overview.Groups(cells, factors[:free])) > maxPanels; free-- {
		levels := overview.Groups(cells, factors[free-1:free])
		cells = levels[len(levels)/2]
	}
	if free < len(factors) {
		c.notes = append(c.notes, "Only at "+overview.Describe(cells[0], factors[free:])+".")
	}
	groups = c.groups(cells, factors[:free], maxPanels)
	for _, group := range groups {
		titles = append(titles, overview.Describe(group[0], factors[:free]))
	}
	return titles, groups
}

// isFlat reports whether the chart would show one value all along.
func (c *chart) isFlat() bool {
	means := map[float64]bool{}
	for _, r := range c.results {
		for i := 0; i < len(c.Summaries) && len(means) < 2; i++ {
			if s := c.Stat(i, r); s.N > 0 {
				means[s.Mean] = true
			}
		}
	}
	return len(means) < 2
}

// finish names the picture, and says how many runs stand behind each point.
func (c *chart) finish(p *Picture, ownTitle string) *Picture {
	p.Name, p.Title, p.note = c.Chart.Name, cmp.Or(c.Title, ownTitle), strings.Join(c.notes, " ")
	byRuns := func(a, b experiments.Summary) int { return cmp.Compare(a.Runs, b.Runs) }
	fewest, most := slices.MinFunc(c.Summaries, byRuns).Runs, slices.MaxFunc(c.Summaries, byRuns).Runs
	p.Caption = overview.Count(most, "run") + " per cell"
	if fewest < most {
		p.Caption = humanize.Comma(fewest) + " to " + p.Caption
	}
	if slices.ContainsFunc(p.panels, func(panel panel) bool { return slices.ContainsFunc(panel.layers, layer.showsIntervals) }) {
		if slices.ContainsFunc(c.results, func(r int) bool { return c.StandardError(r) >= 0 }) {
			p.Caption += ", with 1.96 standard errors within the run"
		} else {
			p.Caption += ", with 95% intervals"
		}
	}
	p.Caption += "."
	return p
}

func (l layer) showsIntervals() bool {
	return slices.ContainsFunc(l.hi, func(hi float64) bool { return !math.IsNaN(hi) })
}
