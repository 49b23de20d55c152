package figure

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	// maxVectorMarks is the most dots or tiles that are drawn as shapes. More
	// become an image, which bounds the size of a file.
	maxVectorMarks = 2500
	// floorHeight is where glyphs that have no y stand.
	floorHeight vg.Length = 5
)

// frame is the area between the axes.
type frame struct {
	draw.Canvas
	x, y *scale
	// dotCount is the number of dots in all layers, which sets their size.
	dotCount int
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
	if len(path) > 600 && l.form == line {
		style.Width = 0.7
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
		drawGlyphs(f.Canvas, l.look, glyphRadius, points)
	}
}

// drawDots shrinks dots as they crowd, and makes few ones ticks, as in a raster.
func (f frame) drawDots(colour color.NRGBA, points []vg.Point, crowd int) {
	side := min(max(vg.Length(90/math.Sqrt(float64(crowd))), 0.5), 1.3)
	half := vg.Point{X: side / 2, Y: side / 2}
	if crowd < 1000 {
		half = vg.Point{X: 0.45, Y: 1.6}
	}
	if crowd <= maxVectorMarks {
		var path vg.Path
		for _, p := range points {
			addBox(&path, p.Sub(half), p.Add(half))
		}
		fill(f.Canvas, colour, path)
		return
	}
	bitmap := f.newBitmap(color.Palette{faded(colour, 0), colour})
	for _, p := range points {
		bitmap.paint(p.Sub(half), p.Add(half), 1)
	}
	f.DrawImage(f.Rectangle, bitmap.Paletted)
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

// drawTiles draws from the bottom left, each tile reaching under its next
// neighbours, so that no seams show.
func (f frame) drawTiles(tiles []tile, shade *scale) {
	colours := shadePalette()
	if len(tiles) > maxVectorMarks/4 {
		bitmap := f.newBitmap(colours)
		for _, t := range tiles {
			bitmap.paint(f.clamped(t.left, t.bottom), f.clamped(t.right, t.top), shadeIndex(shade.norm(t.value)))
		}
		f.DrawImage(f.Rectangle, bitmap.Paletted)
		return
	}
	for _, t := range tiles {
		var path vg.Path
		far := f.clamped(t.right, t.top)
		addBox(&path, f.clamped(t.left, t.bottom), vg.Point{X: min(far.X+0.6, f.Max.X), Y: min(far.Y+0.6, f.Max.Y)})
		fill(f.Canvas, colours[shadeIndex(shade.norm(t.value))], path)
	}
}

// bitmap covers a frame at the resolution of print.
type bitmap struct {
	*image.Paletted
	area vg.Rectangle
}

func pixels(length vg.Length) int { return int(math.Round(length.Dots(dpi))) }

func (f frame) newBitmap(colours color.Palette) bitmap {
	return bitmap{image.NewPaletted(image.Rect(0, 0, pixels(f.Size().X), pixels(f.Size().Y)), colours), f.Rectangle}
}

// paint fills a box, and at least one pixel.
func (b bitmap) paint(from, to vg.Point, index uint8) {
	left, top := pixels(from.X-b.area.Min.X), pixels(b.area.Max.Y-to.Y)
	box := image.Rect(left, top, max(pixels(to.X-b.area.Min.X), left+1), max(pixels(b.area.Max.Y-from.Y), top+1)).Intersect(b.Rect)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			b.Pix[y*b.Stride+x] = index
		}
	}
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
