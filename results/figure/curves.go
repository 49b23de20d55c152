package figure

import (
	"cmp"
	"math"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/overview"
)

// maxGlyphs is the most points of a curve that are drawn one by one. A longer
// curve is a line in a band.
const maxGlyphs = 60

var (
	guideLook      = look{form: dotted, colour: grey}
	unfinishedLook = look{glyphs, ink, glyph{hollow: true}}
	failedLook     = look{glyphs, ink, glyph{shape: cross}}
)

// curve is one result of some cells, in the order that a line would join them.
type curve struct {
	label  string
	colour int
	result int
	cells  []int
	x      []float64
	// joined is false where x is a list of names.
	joined bool
}

// curves draws results along a parameter, or against another result.
func (c *chart) curves() *Picture {
	p := &Picture{y: c.resultAxis(c.results, c.LogY)}
	axes, position := c.placeCells(p)
	coloured, panelled := c.assign(c.Splitters(axes...))
	colours := c.groups(c.Cells(), coloured, maxCurves)
	colourOf := make([]int, len(c.Summaries))
	for colour, cells := range colours {
		for _, i := range cells {
			colourOf[i] = colour
		}
	}
	var panels [][]curve
	addPanel := func(title string, inPanel, results []int) {
		var curves []curve
		for _, cells := range overview.Groups(inPanel, coloured) {
			for n, r := range results {
				line := curve{label: overview.Describe(cells[0], coloured), colour: colourOf[cells[0]], result: r}
				if len(results) > 1 {
					line.label, line.colour = c.label(r), n
				}
				line.cells, line.joined = overview.Sorted(cells, axes), c.along.IsNumeric()
				for _, i := range line.cells {
					line.x = append(line.x, position(i)+dodge(p.x, line, max(len(colours), len(results))))
				}
				curves = append(curves, line)
			}
		}
		p.panels, panels = append(p.panels, panel{title: title}), append(panels, curves)
	}
	if shown := slices.Concat(colours...); len(c.results) > 1 && coloured != nil {
		for _, r := range c.results {
			addPanel(c.label(r), shown, []int{r})
		}
	} else {
		titles, groups := c.panelGroups(shown, panelled)
		for n, cells := range groups {
			addPanel(titles[n], cells, c.results)
		}
	}
	c.addCurves(p, panels)
	c.addGuides(p)
	return c.finish(p, p.y.label+" against "+p.x.label)
}

// placeCells sets the x axis. It returns the factors that a curve follows,
// and each cell's x.
func (c *chart) placeCells(p *Picture) (axes []*overview.Factor, position func(cell int) float64) {
	axes = []*overview.Factor{c.along}
	if c.Against == "" {
		var places []float64
		p.x, places = c.paramAxis(c.along, c.LogX && slices.Contains(c.Along, c.along.Name))
		return axes, func(i int) float64 { return places[c.along.Level[i]] }
	}
	// A curve may follow a parameter that others lack, as a tolerance replaces a step.
	for _, name := range c.Along {
		if f := c.Factor(name); f != nil && f != c.along && f.Levels[0] == nil {
			axes = append(axes, f)
		}
	}
	against := c.Kind.ResultIndex(c.Against)
	p.x = c.resultAxis([]int{against}, c.LogX)
	return axes, func(i int) float64 { return c.Stat(i, against).Mean }
}

// assign gives colours to the longest factor, or to all if they make few
// curves, and panels to the rest. Several results take the colours themselves,
// unless that would make many panels.
func (c *chart) assign(splitters []*overview.Factor) (coloured, panelled []*overview.Factor) {
	switch {
	case len(c.results) > 1 && (len(splitters) != 1 || len(splitters[0].Levels) <= 3):
		return nil, splitters
	case len(splitters) < 2 || len(overview.Groups(c.Cells(), splitters)) <= 4:
		return splitters, nil
	}
	longest := slices.MaxFunc(splitters, func(a, b *overview.Factor) int { return cmp.Compare(len(a.Levels), len(b.Levels)) })
	return []*overview.Factor{longest}, slices.DeleteFunc(splitters, func(f *overview.Factor) bool { return f == longest })
}

// dodge sets curves apart around a name.
func dodge(x *scale, line curve, curves int) float64 {
	if x.names == nil || line.joined {
		return 0
	}
	return (float64(line.colour) - float64(curves-1)/2) * min(0.15, 0.7/float64(curves))
}

// addCurves lists the curves in the legend by colour, before the other marks.
func (c *chart) addCurves(p *Picture, panels [][]curve) {
	all := slices.Concat(panels...)
	slices.SortStableFunc(all, func(a, b curve) int { return cmp.Compare(a.colour, b.colour) })
	c.onTheory = !slices.ContainsFunc(all, func(line curve) bool { return !c.followsTheory(line) })
	for _, line := range all {
		if line.label == "" && c.hasTheory(line) {
			line.label = "simulation"
		}
		p.explain(line.label, c.looks(line)...)
	}
	for n, curves := range panels {
		for _, line := range curves {
			p.panels[n].layers = slices.Concat(p.panels[n].layers, c.estimates(p, line), c.theory(p, line, len(curves) == 1))
		}
		for _, line := range curves {
			p.panels[n].layers = append(p.panels[n].layers, c.flags(p, line)...)
		}
	}
}

func (c *chart) hasTheory(line curve) bool {
	return slices.ContainsFunc(line.cells, func(i int) bool { return !math.IsNaN(c.Stat(i, line.result).Theory) })
}

// followsTheory reports whether theory passes near every point of the curve.
func (c *chart) followsTheory(line curve) bool {
	highest := 0.0
	for _, i := range line.cells {
		highest = max(highest, math.Abs(c.Stat(i, line.result).Theory))
	}
	return !math.IsNaN(highest) && !slices.ContainsFunc(line.cells, func(i int) bool {
		s := c.Stat(i, line.result)
		return math.Abs(s.Mean-s.Theory) > 0.04*highest && !(math.Abs(s.Mean-s.Theory) < s.Hi-s.Lo)
	})
}

func (line curve) isDense() bool { return line.joined && len(line.cells) > maxGlyphs }

// looks leaves points unjoined where theory draws the line.
func (c *chart) looks(l curve) []look {
	stroke, points := look{form: line, colour: paletteColour(l.colour)}, look{glyphs, paletteColour(l.colour), paletteGlyph(l.colour)}
	switch {
	case l.isDense():
		return []look{stroke}
	case !l.joined || c.onTheory:
		return []look{points}
	}
	return []look{stroke, points}
}

func (c *chart) column(line curve, pick func(experiments.Stat) float64) []float64 {
	values := make([]float64, len(line.cells))
	for n, i := range line.cells {
		values[n] = pick(c.Stat(i, line.result))
	}
	return values
}

func mean(s experiments.Stat) float64 { return s.Mean }

func (c *chart) estimates(p *Picture, line curve) []layer {
	y := c.column(line, mean)
	intervals := layer{form: whiskers, colour: paletteColour(line.colour), x: line.x}
	intervals.lo = c.column(line, func(s experiments.Stat) float64 { return s.Lo })
	intervals.hi = c.column(line, func(s experiments.Stat) float64 { return s.Hi })
	if line.isDense() {
		intervals.look = look{form: band, colour: faded(intervals.colour, 0.25)}
	}
	for n, x := range line.x {
		if !math.IsNaN(p.x.transform(x)) {
			p.x.include(x)
			p.y.include(y[n], intervals.hi[n])
			if !p.y.log || intervals.lo[n] > y[n]/10 {
				p.y.include(intervals.lo[n])
			}
		}
	}
	layers := []layer{intervals}
	for _, l := range c.looks(line) {
		layers = append(layers, layer{look: l, x: line.x, y: y})
	}
	return layers
}

// theory is a dashed line, or a short level where a value has no neighbour.
// On a log axis it does not set the range, as it may be as small as 10⁻¹⁷⁰.
func (c *chart) theory(p *Picture, line curve, alone bool) []layer {
	if !c.hasTheory(line) {
		return nil
	}
	y := c.column(line, func(s experiments.Stat) float64 { return s.Theory })
	if !p.y.log {
		p.y.include(y...)
	}
	colour := paletteColour(line.colour)
	if alone || !line.joined || line.isDense() || slices.ContainsFunc(y, math.IsNaN) {
		colour = ink
	}
	levels := layer{look: look{glyphs, colour, glyph{shape: level}}}
	known := func(n int) bool { return line.joined && n >= 0 && n < len(y) && !math.IsNaN(y[n]) }
	for n := range y {
		if !known(n-1) && !known(n+1) && !math.IsNaN(y[n]) {
			levels.x, levels.y = append(levels.x, line.x[n]), append(levels.y, y[n])
		}
	}
	if !line.joined {
		p.explain("theory", look{glyphs, ink, levels.glyph})
		return []layer{levels}
	}
	p.explain("theory", look{form: dashed, colour: ink})
	x, y := c.refine(p.x, line, y)
	return []layer{{form: dashed, colour: colour, x: x, y: y}, levels}
}

// refine adds theory between the swept values, up to about maxGlyphs points.
func (c *chart) refine(axis *scale, line curve, theory []float64) (x, y []float64) {
	extra := maxGlyphs / len(line.cells)
	if c.Against != "" || axis.names != nil || axis.stops != nil || extra == 0 {
		return line.x, theory
	}
	for n, cell := range line.cells {
		if n > 0 && !math.IsNaN(theory[n-1]+theory[n]) {
			moreX, moreY := c.TheoryBetween(line.cells[n-1], cell, line.result, c.along, extra, axis.log && line.x[n-1] > 0)
			x, y = append(x, moreX...), append(y, moreY...)
		}
		x, y = append(x, line.x[n]), append(y, theory[n])
	}
	return x, y
}

// flags marks what a reader must know about a point. A point with no value
// is marked on the bottom edge.
func (c *chart) flags(p *Picture, line curve) []layer {
	y := c.column(line, mean)
	var layers []layer
	flag := func(label string, legend, drawn look, applies func(n, cell int) bool) {
		var flagged []int
		for n, i := range line.cells {
			if applies(n, i) && !math.IsNaN(p.x.transform(line.x[n])) {
				flagged = append(flagged, n)
			}
		}
		marks := layer{look: drawn}
		for _, n := range overview.Spread(flagged, maxGlyphs) {
			at := y[n]
			if math.IsNaN(p.y.transform(at)) {
				at, p.y.footroom = floor, true
			}
			marks.x, marks.y = append(marks.x, line.x[n]), append(marks.y, at)
			p.explain(label, legend)
		}
		layers = append(layers, marks)
	}
	own := func(g glyph) look { return look{glyphs, paletteColour(line.colour), g} }
	up, off := glyph{shape: arrowUp}, glyph{shape: arrowOff}
	flag("lower bound", look{glyphs, ink, up}, own(up), func(_, i int) bool { return c.IsLowerBound(i, line.result) })
	flag("zero or less", look{glyphs, ink, off}, own(off), func(n, _ int) bool { return p.y.log && y[n] <= 0 })
	flag("unfinished", unfinishedLook, own(glyph{paletteGlyph(line.colour).shape, true}), func(_, i int) bool { return c.IsUnfinished(i) })
	flag("failed runs", failedLook, failedLook, func(_, i int) bool { return c.Summaries[i].Failed > 0 })
	return layers
}

func (c *chart) addGuides(p *Picture) {
	for _, guide := range c.Guides {
		if at := p.x.norm(guide.At); guide.Param == c.along.Name && c.Against == "" && p.x.names == nil && at > 0 && at < 1 {
			p.guides = append(p.guides, guide)
			p.explain(guide.Label, guideLook)
		}
	}
}
