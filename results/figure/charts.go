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
		if c == nil {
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
	own := ownCharts(e)
	if len(long) < 2 || len(own) == 0 || !slices.Contains(e.Splitters(e.Factor(long[0])), e.Factor(long[1])) {
		return nil
	}
	return []experiments.Chart{{Name: own[0].Name + "-map", Results: own[0].Results, Along: long[:1], Across: long[1], LogY: own[0].LogY}}
}

// loneCellCharts sets the estimates of a single cell side by side, those of
// the first chart that has any. One run has no interval to show.
func loneCellCharts(e *overview.Experiment) []*Picture {
	if len(e.Summaries) == 0 || e.Summaries[0].Runs < 2 {
		return nil
	}
	for _, declared := range slices.Concat(e.Kind.Charts, ownCharts(e)) {
		if c := (&chart{Chart: declared, Experiment: e, results: resultsOf(e, declared)}); len(c.results) > 0 && c.Against == "" {
			return []*Picture{c.loneCell()}
		}
	}
	return nil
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
		c.dropNulls()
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
// another has too many for curves.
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
			if f == nil || f.Follows != follows || follows && !movesMuch(f) || name == c.Across {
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

// dropNulls leaves out the cells that have no place on a numeric x axis.
func (c *chart) dropNulls() {
	along := c.along
	if !along.IsNumeric() || along.Levels[0] != nil || len(along.Levels) < 4 {
		return
	}
	placed := slices.DeleteFunc(c.Cells(), func(i int) bool { return along.Level[i] == 0 })
	c.notes = append(c.notes, fmt.Sprintf("Not shown: %s with no %s.", overview.Count(len(c.Summaries)-len(placed), "cell"), along.Name))
	c.Experiment = c.Subset(placed)
	c.along = c.Factor(along.Name)
}

// paramAxis is a factor's scale, and each level's place on it. Values that a
// log scale would suit but for a zero are spaced evenly, like names.
func (c *chart) paramAxis(f *overview.Factor, log bool) (*scale, []float64) {
	places := make([]float64, len(f.Levels))
	for i, value := range f.Levels {
		places[i] = overview.Number(value)
	}
	s := newScale(withUnit(spaced(f.Name), f.Unit), places[0] > 0 && (log || looksLogarithmic(places)))
	zeroAndDecades := places[0] == 0 && len(places) <= 12 && looksLogarithmic(places[1:]) && places[len(places)-1] >= 100*places[1]
	if !math.IsNaN(places[0]) && !zeroAndDecades {
		s.include(places...)
		return s, places
	}
	s.log, s.tight = false, true
	shown := min(len(places), maxCategories)
	for i, value := range f.Levels {
		if places[i] = math.NaN(); i < shown {
			places[i], s.names = float64(i), append(s.names, overview.Value(value))
		}
	}
	s.include(-0.5, float64(shown)-0.5)
	if shown < len(places) {
		c.notes = append(c.notes, fmt.Sprintf("The first %d of %s of %s.", shown, overview.Count(len(places), "value"), f.Name))
	}
	return s, places
}

// resultAxis is a scale for results, which is logarithmic only if some value
// is positive. Its range covers 0 to 1 if they are large probabilities.
func (c *chart) resultAxis(results []int, log bool) *scale {
	highest, shares := math.Inf(-1), true
	var labels []string
	for _, r := range results {
		shares = shares && c.Kind.Results[r].Type == experiments.Bool
		labels = append(labels, c.label(r))
		for i := range c.Summaries {
			if s := c.Stat(i, r); s.N > 0 {
				highest = max(highest, s.Mean)
			}
		}
	}
	label, unit := strings.Join(labels, ", "), c.Kind.Results[results[0]].Unit
	switch {
	case shares && len(results) > 1:
		label = "share of runs"
	case shares && !strings.HasPrefix(label, "P("):
		label = "P(" + label + ")"
	case len(results) > 1 && len(label) > 26:
		label = cmp.Or(sharedWords(labels), "value")
	}
	s := newScale(withUnit(label, unit), log && highest > 0)
	if s.fractional = true; shares && !s.log {
		s.include(0, math.Round(highest))
	}
	return s
}

// sharedWords are the words that every label has: "rate" for "excitatory
// rate" and "inhibitory rate".
func sharedWords(labels []string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(labels[0]), func(word string) bool {
		return slices.ContainsFunc(labels, func(label string) bool { return !slices.Contains(strings.Fields(label), word) })
	}), " ")
}

func (c *chart) label(r int) string {
	result := c.Kind.Results[r]
	return cmp.Or(result.Label, spaced(strings.TrimSuffix(result.Name, "_"+strings.ToLower(string(result.Unit)))))
}

func spaced(name string) string { return strings.ReplaceAll(name, "_", " ") }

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
		p.Caption += ", with 95% intervals"
	}
	p.Caption += "."
	return p
}

func (l layer) showsIntervals() bool {
	return slices.ContainsFunc(l.hi, func(hi float64) bool { return !math.IsNaN(hi) })
}
