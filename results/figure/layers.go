package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// floorHeight is where glyphs that have no y stand.
const floorHeight vg.Length = 5

// frame is the area between the axes.
type frame struct {
	draw.Canvas
	x, y *scale
	// dotCount is the number of dots in all layers, which sets their size.
	dotCount int
	// radius is that of the glyphs being drawn.
	radius vg.Length
}

// point is NaN where a value has no place. It keeps far points finite.
func (f frame) point(x, y float64) vg.Point {
	near := func(at float64) float64 { return min(max(at, -1e6), 1e6) }
	return vg.Point{X: f.X(near(f.x.norm(x))), Y: f.Y(near(f.y.norm(y)))}
}

// clamped is a point moved inside the frame, to the bottom if it has no y.
func (f frame) clamped(x, y float64) vg.Point {
	p := f.point(x, y)
	if math.IsNaN(float64(p.Y)) {
		p.Y = f.Min.Y
	}
	return vg.Point{X: min(max(p.X, f.Min.X), f.Max.X), Y: min(max(p.Y, f.Min.Y), f.Max.Y)}
}

func (f frame) holds(p vg.Point) bool { return f.ContainsX(p.X) && f.ContainsY(p.Y) }

func isPlaced(p vg.Point) bool { return !math.IsNaN(float64(p.X + p.Y)) }

// drawLayers draws later layers over earlier ones.
func (f frame) drawLayers(layers []layer) {
	for _, l := range layers {
		if l.form == dots {
			f.dotCount += len(l.x)
		}
	}
	for i, l := range layers {
		f.radius = glyphRadius
		for _, over := range layers[i+1:] {
			if f.covers(over, l) {
				f.radius = min(f.radius+1.1, 2*glyphRadius)
			}
		}
		f.drawLayer(l)
	}
}

// covers reports whether one curve's markers would hide nearly all of
// another's, which are then drawn larger.
func (f frame) covers(over, under layer) bool {
	isCurve := func(l layer) bool { return l.form == glyphs && l.glyph.shape < curveShapes && !l.glyph.hollow }
	if !isCurve(over) || !isCurve(under) || len(under.x) > maxGlyphs || !slices.Equal(over.x, under.x) {
		return false
	}
	hidden := 0
	for i, x := range under.x {
		if gap := f.point(x, over.y[i]).Y - f.point(x, under.y[i]).Y; gap > -1 && gap < 1 {
			hidden++
		}
	}
	return 10*hidden >= 9*len(under.x)
}

func (f frame) drawLayer(l layer) {
	switch l.form {
	case line, dashed:
		f.drawLine(l)
	case glyphs, dots:
		f.drawPoints(l)
	case bars:
		f.drawBars(l)
	case whiskers:
		f.drawWhiskers(l)
	case band:
		f.drawBand(l)
	}
}

func lineStyle(l look) draw.LineStyle {
	switch l.form {
	case dashed:
		return draw.LineStyle{Color: l.colour, Width: 0.9, Dashes: []vg.Length{3.5, 2}}
	case dotted:
		return draw.LineStyle{Color: l.colour, Width: 0.8, Dashes: []vg.Length{0.9, 1.8}}
	}
	return draw.LineStyle{Color: l.colour, Width: 1.1}
}

func (f frame) drawLine(l layer) {
	var path vg.Path
	var run []vg.Point
	finish := func() {
		for _, piece := range f.ClipLinesXY(thin(run)) {
			addPolyline(&path, piece)
		}
		run = run[:0]
	}
	for i := range l.x {
		if p := f.point(l.x[i], l.y[i]); isPlaced(p) {
			run = append(run, p)
		} else if len(run) > 0 {
			finish()
		}
	}
	finish()
	style := lineStyle(l.look)
	var travel vg.Length
	for i := 1; i < len(path); i++ {
		travel += max(path[i].Pos.Y-path[i-1].Pos.Y, path[i-1].Pos.Y-path[i].Pos.Y)
	}
	if travel > 12*f.Size().Y { // a busy trace
		style.Width = 0.6
	}
	stroke(f.Canvas, style, path)
}

// strip numbers upright strips that are narrower than a line is wide.
func strip(p vg.Point) int { return int(p.X / 0.4) }

// thin keeps the lowest and the highest of consecutive points in one strip,
// so that a long trace keeps every spike.
func thin(points []vg.Point) []vg.Point {
	if len(points) < 1000 {
		return points
	}
	kept := []vg.Point{points[0]}
	for start, end := 0, 0; start < len(points); start = end {
		low, high := start, start
		for ; end < len(points) && strip(points[end]) == strip(points[start]); end++ {
			if points[end].Y < points[low].Y {
				low = end
			}
			if points[end].Y > points[high].Y {
				high = end
			}
		}
		kept = append(kept, points[min(low, high)], points[max(low, high)])
	}
	return slices.Compact(append(kept, points[len(points)-1]))
}

func (f frame) drawPoints(l layer) {
	points := make([]vg.Point, 0, len(l.x))
	for i := range l.x {
		p := f.point(l.x[i], l.y[i])
		if l.y[i] == floor {
			p.Y = f.Min.Y + floorHeight
		}
		if f.holds(p) {
			points = append(points, p)
		}
	}
	switch {
	case l.form == dots:
		f.drawDots(l.colour, points, f.dotCount)
	case len(points) > maxVectorMarks:
		f.drawDots(l.colour, points, len(points))
	case len(points) > 150:
		drawGlyphs(f.Canvas, l.look, 0.6*glyphRadius, points)
	default:
		drawGlyphs(f.Canvas, l.look, f.radius, points)
	}
}

func (f frame) drawBars(l layer) {
	var path vg.Path
	half := binWidth(l.x) / 2
	for i, x := range l.x {
		if isPlaced(f.point(x-half, l.y[i]).Add(f.point(x+half, l.y[i]))) {
			addBox(&path, f.clamped(x-half, 0), f.clamped(x+half, l.y[i]))
		}
	}
	fill(f.Canvas, l.colour, path)
}

func (f frame) drawWhiskers(l layer) {
	var path vg.Path
	serif := vg.Point{X: 1.8}
	for i, x := range l.x {
		lo, hi := f.clamped(x, l.lo[i]), f.clamped(x, l.hi[i])
		if isPlaced(f.point(x, l.hi[i])) && hi.Y-lo.Y > glyphRadius {
			addPolyline(&path, []vg.Point{lo, hi})
			addPolyline(&path, []vg.Point{lo.Sub(serif), lo.Add(serif)})
			addPolyline(&path, []vg.Point{hi.Sub(serif), hi.Add(serif)})
		}
	}
	stroke(f.Canvas, draw.LineStyle{Color: l.colour, Width: 0.7}, path)
}

func (f frame) drawBand(l layer) {
	var path vg.Path
	var lower, upper []vg.Point
	finish := func() {
		if len(lower) > 1 {
			slices.Reverse(upper)
			addPolyline(&path, append(lower, upper...))
			path.Close()
		}
		lower, upper = nil, nil
	}
	for i, x := range l.x {
		lo, hi, last := f.clamped(x, l.lo[i]), f.clamped(x, l.hi[i]), len(lower)-1
		switch {
		case !isPlaced(f.point(x, l.hi[i])):
			finish()
		case last >= 0 && strip(lower[last]) == strip(lo):
			lower[last].Y, upper[last].Y = min(lower[last].Y, lo.Y), max(upper[last].Y, hi.Y)
		default:
			lower, upper = append(lower, lo), append(upper, hi)
		}
	}
	finish()
	fill(f.Canvas, l.colour, path)
}

func addPolyline(path *vg.Path, points []vg.Point) {
	for i, p := range points {
		if i == 0 {
			path.Move(p)
		} else {
			path.Line(p)
		}
	}
}

func addBox(path *vg.Path, from, to vg.Point) {
	addPolyline(path, []vg.Point{from, {X: to.X, Y: from.Y}, to, {X: from.X, Y: to.Y}})
	path.Close()
}

func fill(c draw.Canvas, colour color.Color, path vg.Path) {
	if len(path) > 0 {
		c.SetColor(colour)
		c.Fill(path)
	}
}

func stroke(c draw.Canvas, style draw.LineStyle, path vg.Path) {
	if len(path) > 0 {
		c.SetLineStyle(style)
		c.Stroke(path)
	}
}
