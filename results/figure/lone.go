package figure

import (
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/overview"
)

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

func (c *chart) loneCell() *Picture {
	p := &Picture{x: newScale("", false), y: c.resultAxis(c.results, false), panels: make([]panel, 1)}
	var curves []curve
	for n, r := range c.results {
		p.x.names = append(p.x.names, c.label(r))
		curves = append(curves, curve{colour: n, result: r, cells: []int{0}, x: []float64{float64(n)}})
	}
	p.x.include(-0.5, float64(len(curves))-0.5)
	c.addCurves(p, [][]curve{curves})
	c.addSpread(p)
	c.Chart = experiments.Chart{Name: "estimate"}
	return c.finish(p, "Estimate from "+overview.Count(c.Summaries[0].Runs, "run"))
}

// addSpread sets the range and the median of each number beside its mean.
func (c *chart) addSpread(p *Picture) {
	extent, median := look{form: whiskers, colour: grey}, look{glyphs, grey, glyph{shape: diamond}}
	for n, r := range c.results {
		if s := c.Stat(0, r); c.Kind.Results[r].Type != experiments.Bool {
			x := []float64{float64(n) + 0.1}
			p.y.include(s.Min, s.Max)
			p.panels[0].layers = append(p.panels[0].layers,
				layer{look: extent, x: x, lo: []float64{s.Min}, hi: []float64{s.Max}}, layer{look: median, x: x, y: []float64{s.Median}})
			p.explain("mean", look{glyphs, paletteColour(n), paletteGlyph(n)})
			p.explain("median and range of the runs", median)
		}
	}
}
