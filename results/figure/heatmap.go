package figure

import (
	"math"
	"slices"

	"github.com/neurosweep/neurosweep/results/overview"
)

// heatMap shades a tile for each cell by one result.
func (c *chart) heatMap(result int) *Picture {
	notes := c.notes
	defer func() { c.notes = notes }()
	across := c.Factor(c.Across)
	p := &Picture{shade: c.resultAxis([]int{result}, c.LogY)}
	var xs, ys []float64
	p.x, xs = c.paramAxis(c.along, c.LogX)
	p.y, ys = c.paramAxis(across, false)
	p.x.tight, p.y.tight, p.shade.tight = true, true, true
	p.x.stops, p.y.stops = xs, ys
	columns, rows := edges(p.x, xs), edges(p.y, ys)

	splitters := c.Splitters(c.along, across)
	for _, cells := range c.groups(c.Cells(), splitters, maxPanels) {
		panel := panel{title: overview.Describe(cells[0], splitters)}
		for _, row := range overview.Groups(cells, []*overview.Factor{across}) {
			row = overview.Sorted(row, []*overview.Factor{c.along})
			own := c.rowEdges(p.x, row, xs)
			for n, i := range row {
				x, y := c.along.Level[i], across.Level[i]
				t := tile{columns[x], columns[x+1], rows[y], rows[y+1], c.Stat(i, result).Mean}
				if own != nil {
					t.left, t.right = own[n], own[n+1]
				}
				if !math.IsNaN(xs[x] + ys[y]) {
					panel.tiles = append(panel.tiles, t)
					p.includeTile(t)
				}
			}
		}
		mark := func(label string, l look, applies func(cell int) bool) {
			marks := layer{look: l}
			for _, i := range overview.Spread(slices.DeleteFunc(slices.Clone(cells), func(i int) bool { return !applies(i) }), 400) {
				marks.x, marks.y = append(marks.x, xs[c.along.Level[i]]), append(marks.y, ys[across.Level[i]])
				p.explain(label, l)
			}
			panel.layers = append(panel.layers, marks)
		}
		mark("lower bound", look{glyphs, ink, glyph{triangle, true}}, func(i int) bool { return c.IsLowerBound(i, result) })
		mark("unfinished", unfinishedLook, c.IsUnfinished)
		mark("failed runs", look{glyphs, palette[1], failedLook.glyph}, func(i int) bool { return c.Summaries[i].Failed > 0 })
		p.panels = append(p.panels, panel)
	}
	c.finish(p, p.shade.label+" over "+spaced(c.along.Name)+" and "+spaced(across.Name))
	if len(c.Results) > 1 {
		p.Name += "-" + c.Kind.Results[result].Name
	}
	return p
}

func (p *Picture) includeTile(t tile) {
	p.x.include(t.left, t.right)
	p.y.include(t.bottom, t.top)
	p.shade.include(t.value)
	switch {
	case math.IsNaN(t.value):
		p.explain("no value", look{form: bars, colour: blank})
	case math.IsNaN(p.shade.transform(t.value)):
		p.explain("zero or less", look{form: bars, colour: blank})
	}
}

// rowEdges is nil unless the row has values of its own along x, as when
// rounding makes them differ from row to row.
func (c *chart) rowEdges(x *scale, row []int, places []float64) []float64 {
	if x.names != nil || len(row) < 2 || 2*len(row) > len(places) {
		return nil
	}
	own := make([]float64, len(row))
	for n, i := range row {
		own[n] = places[c.along.Level[i]]
	}
	return edges(x, own)
}

// edges lie halfway between two or more ascending places, and as far outside.
func edges(s *scale, places []float64) []float64 {
	n := len(places)
	bounds := make([]float64, n+1)
	for i := range bounds {
		if s.names != nil {
			bounds[i] = float64(i) - 0.5
			continue
		}
		left := min(max(i-1, 0), n-2)
		a, b := s.transform(places[left]), s.transform(places[left+1])
		bounds[i] = s.invert(a + (b-a)*(float64(i-left)-0.5))
	}
	return bounds
}
