package figure

import (
	"math"
	"slices"

	"github.com/neurosweep/neurosweep/results/overview"
)

// maxTileMarks is the most tiles of a panel that get one sort of mark.
const maxTileMarks = 400

// mapping is a heat map in the making.
type mapping struct {
	chart
	picture *Picture
	result  int
	across  *overview.Factor
	// xs and ys are the levels' places, columns and rows their edges.
	xs, ys, columns, rows []float64
}

// heatMap shades a tile for each cell by one result.
func (c *chart) heatMap(result int) *Picture {
	p := &Picture{shade: c.resultAxis([]int{result}, c.LogY)}
	m := mapping{chart: *c, picture: p, result: result, across: c.Factor(c.Across)}
	p.x, m.xs = m.paramAxis(m.along, m.LogX)
	p.y, m.ys = m.paramAxis(m.across, false)
	p.x.tight, p.y.tight, p.shade.tight = true, true, true
	p.x.stops, p.y.stops = m.xs, m.ys
	m.columns, m.rows = edges(p.x, m.xs), edges(p.y, m.ys)

	titles, groups := m.panelGroups(m.Cells(), m.Splitters(m.along, m.across))
	for n, cells := range groups {
		p.panels = append(p.panels, panel{title: titles[n], tiles: m.tiles(cells), layers: m.marks(cells)})
	}
	m.finish(p, p.shade.label+" over "+p.x.label+" and "+p.y.label)
	if len(c.Results) > 1 {
		p.Name += "-" + c.Kind.Results[result].Name
	}
	return p
}

func (m *mapping) tiles(cells []int) []tile {
	var tiles []tile
	for _, row := range overview.Groups(cells, []*overview.Factor{m.across}) {
		row = overview.Sorted(row, []*overview.Factor{m.along})
		own := m.rowEdges(row)
		for n, i := range row {
			x, y := m.along.Level[i], m.across.Level[i]
			t := tile{m.columns[x], m.columns[x+1], m.rows[y], m.rows[y+1], m.Stat(i, m.result).Mean}
			if own != nil {
				t.left, t.right = own[n], own[n+1]
			}
			if !math.IsNaN(m.xs[x] + m.ys[y]) {
				tiles = append(tiles, t)
				m.picture.includeTile(t)
			}
		}
	}
	return tiles
}

func (m *mapping) marks(cells []int) []layer {
	mark := func(label string, l look, applies func(cell int) bool) layer {
		marks := layer{look: l}
		for _, i := range overview.Spread(slices.DeleteFunc(slices.Clone(cells), func(i int) bool { return !applies(i) }), maxTileMarks) {
			marks.x, marks.y = append(marks.x, m.xs[m.along.Level[i]]), append(marks.y, m.ys[m.across.Level[i]])
			m.picture.explain(label, l)
		}
		return marks
	}
	return []layer{
		mark("lower bound", look{glyphs, ink, glyph{triangle, true}}, func(i int) bool { return m.IsLowerBound(i, m.result) }),
		mark("unfinished", unfinishedLook, m.IsUnfinished),
		mark("failed runs", look{glyphs, palette[1], failedLook.glyph}, func(i int) bool { return m.Summaries[i].Failed > 0 }),
	}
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
// rounding makes them differ from row to row. Its tiles then meet halfway.
func (m *mapping) rowEdges(row []int) []float64 {
	if m.picture.x.names != nil || len(row) < 2 || len(row) == len(m.xs) {
		return nil
	}
	own := make([]float64, len(row))
	for n, i := range row {
		own[n] = m.xs[m.along.Level[i]]
	}
	return edges(m.picture.x, own)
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
