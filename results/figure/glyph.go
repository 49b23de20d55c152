package figure

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

type shape uint8

const (
	circle shape = iota
	square
	triangle
	diamond
	wedge
	curveShapes // those above tell curves apart

	ring     // around a point of note
	cross    // failed runs
	arrowUp  // a lower bound
	arrowOff // below a log axis
	level    // theory at a lone point
)

// glyph is a mark at a point. A hollow one is unfinished.
type glyph struct {
	shape  shape
	hollow bool
}

// glyphRadius is the size of a glyph in a sparse layer.
const glyphRadius vg.Length = 2.3

// polygons and strokes are in units of the radius.
var (
	polygons = map[shape][]vg.Point{
		square:   {{X: -0.88, Y: -0.88}, {X: 0.88, Y: -0.88}, {X: 0.88, Y: 0.88}, {X: -0.88, Y: 0.88}},
		triangle: {{X: -1.15, Y: -0.75}, {X: 1.15, Y: -0.75}, {Y: 1.3}},
		diamond:  {{X: -1.2}, {Y: -1.25}, {X: 1.2}, {Y: 1.25}},
		wedge:    {{X: -1.15, Y: 0.75}, {Y: -1.3}, {X: 1.15, Y: 0.75}},
	}
	strokes = map[shape][][]vg.Point{
		cross:    {{{X: -1.5, Y: -1.5}, {X: 1.5, Y: 1.5}}, {{X: -1.5, Y: 1.5}, {X: 1.5, Y: -1.5}}},
		arrowUp:  {{{Y: 1}, {Y: 4}}, {{X: -0.8, Y: 2.9}, {Y: 4}, {X: 0.8, Y: 2.9}}},
		arrowOff: {{{Y: 1.5}, {Y: -1.5}}, {{X: -0.8, Y: -0.4}, {Y: -1.5}, {X: 0.8, Y: -0.4}}},
		level:    {{{X: -2.8}, {X: 2.8}}},
	}
)

// drawGlyphs draws all of a layer's glyphs as one path.
func drawGlyphs(c draw.Canvas, l look, radius vg.Length, points []vg.Point) {
	var path vg.Path
	for _, at := range points {
		addGlyph(&path, l.glyph.shape, at, radius)
	}
	solid := l.glyph.shape < curveShapes && !l.glyph.hollow
	switch {
	case solid:
		fill(c, l.colour, path)
	case l.glyph.hollow:
		fill(c, white, path)
		fallthrough
	default:
		stroke(c, draw.LineStyle{Color: l.colour, Width: 0.9}, path)
	}
}

func addGlyph(path *vg.Path, s shape, at vg.Point, radius vg.Length) {
	trace := func(outline []vg.Point) {
		path.Move(at.Add(outline[0].Scale(radius)))
		for _, corner := range outline[1:] {
			path.Line(at.Add(corner.Scale(radius)))
		}
	}
	switch {
	case s == circle:
		addCircle(path, at, radius)
	case s == ring:
		addCircle(path, at, 2.4*radius)
	case polygons[s] != nil:
		trace(polygons[s])
		path.Close()
	default:
		for _, outline := range strokes[s] {
			trace(outline)
		}
	}
}

// addCircle uses four Bézier arcs, which every format draws alike.
func addCircle(path *vg.Path, centre vg.Point, radius vg.Length) {
	const handle = 0.5523 // 4(√2 − 1)/3
	from := vg.Point{X: radius}
	path.Move(centre.Add(from))
	for range 4 {
		to := vg.Point{X: -from.Y, Y: from.X}
		path.CubeTo(centre.Add(from).Add(to.Scale(handle)), centre.Add(to).Add(from.Scale(handle)), centre.Add(to))
		from = to
	}
	path.Close()
}
