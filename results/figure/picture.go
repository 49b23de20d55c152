// Package figure turns summaries and recorded runs into pictures, and draws
// them as SVG, PDF and PNG.
package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/neurosweep/neurosweep/experiments"
)

// Picture is a figure that is ready to draw: panels that share their axes.
type Picture struct {
	// Name is part of the file's name. The caption is not drawn.
	Name, Title, Caption string

	// note is drawn, as it says what the picture leaves out.
	note   string
	x, y   *scale
	shade  *scale // of a heat map
	panels []panel
	legend []entry
	guides []experiments.Guide
}

// IsWide reports whether the picture is two columns of a paper wide.
func (p *Picture) IsWide() bool { return len(p.panels) > 1 }

type panel struct {
	title  string
	tiles  []tile
	layers []layer
}

// tile is one cell of a heat map.
type tile struct{ left, right, bottom, top, value float64 }

// form is how a layer is drawn.
type form uint8

const (
	line form = iota
	dashed
	dotted
	glyphs
	dots
	bars
	whiskers // from lo to hi
	band     // from lo to hi
)

// look is all that a legend shows of a layer.
type look struct {
	form   form
	colour color.NRGBA
	glyph  glyph
}

// layer is marks of one look, in the units of the data.
type layer struct {
	look
	x, y, lo, hi []float64
}

// floor as a glyph's y puts it on the bottom edge.
var floor = math.Inf(-1)

type entry struct {
	label string
	looks []look
}

// explain adds an entry to the legend, once.
func (p *Picture) explain(label string, looks ...look) {
	if label != "" && !slices.ContainsFunc(p.legend, func(e entry) bool { return e.label == label }) {
		p.legend = append(p.legend, entry{label, looks})
	}
}

// FromFigure prepares a figure that a kind describes. The note says which run
// it shows.
func FromFigure(f experiments.Figure, note string) *Picture {
	f = inSecondsIfLong(f)
	p := &Picture{Name: f.Name, Title: f.Title, Caption: f.Caption, note: note, x: fromAxis(f.X), y: fromAxis(f.Y), panels: make([]panel, 1)}
	for _, s := range f.Series {
		n := min(len(s.X), len(s.Y))
		l := layer{look: lookOf(s), x: s.X[:n], y: s.Y[:n]}
		p.x.include(l.x...)
		p.y.include(l.y...)
		if l.form == bars && n > 0 {
			p.x.include(l.x[0]-binWidth(l.x)/2, l.x[n-1]+binWidth(l.x)/2)
			p.y.include(0)
			p.y.fromZero = true
		}
		p.panels[0].layers = append(p.panels[0].layers, l)
		p.explain(s.Label, l.look)
	}
	return p
}

// inSecondsIfLong spares a time axis numbers of five digits.
func inSecondsIfLong(f experiments.Figure) experiments.Figure {
	isLong := func(s experiments.Series) bool {
		return slices.ContainsFunc(s.X, func(ms float64) bool { return ms >= 5000 })
	}
	if f.X.Unit != experiments.Millisecond || f.X.Log || f.X.Min < f.X.Max && f.X.Max < 5000 || !slices.ContainsFunc(f.Series, isLong) {
		return f
	}
	f.X.Unit, f.X.Min, f.X.Max, f.Series = "s", f.X.Min/1000, f.X.Max/1000, slices.Clone(f.Series)
	for i, s := range f.Series {
		f.Series[i].X = floats.ScaleTo(make([]float64, len(s.X)), 1e-3, s.X)
	}
	return f
}

func fromAxis(axis experiments.Axis) *scale {
	s := newScale(withUnit(axis.Label, axis.Unit), axis.Log)
	if axis.Min < axis.Max {
		s.include(axis.Min, axis.Max)
		s.fixed, s.tight = true, true
	}
	return s
}

func lookOf(s experiments.Series) look {
	colour := paletteColour(s.Colour)
	switch s.Mark {
	case experiments.Dashed:
		return look{form: dashed, colour: colour}
	case experiments.Points:
		return look{glyphs, colour, paletteGlyph(s.Colour)}
	case experiments.Rings:
		return look{glyphs, colour, glyph{shape: ring}}
	case experiments.Dots:
		return look{form: dots, colour: colour}
	case experiments.Bars:
		return look{form: bars, colour: faded(colour, 0.7)}
	}
	return look{form: line, colour: colour}
}

func binWidth(centres []float64) float64 {
	if len(centres) < 2 {
		return 1
	}
	return (centres[len(centres)-1] - centres[0]) / float64(len(centres)-1)
}

func withUnit(label string, unit experiments.Unit) string {
	if unit == "" {
		return label
	}
	return label + " (" + string(unit) + ")"
}
