package figure

import (
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/neurosweep/neurosweep/results/overview"
)

// Lengths of the layout, in points.
const (
	narrowWidth  = 5 * vg.Inch
	wideWidth    = 7 * vg.Inch
	singleHeight = 215
	panelHeight  = 170
	border       = 6
	lineHeight   = 12
	swatchWidth  = 18
	barWidth     = 62 // a heat map's colour bar, with its labels
)

// layout is where a picture's parts go: title, note and legend at the top,
// where they cover no data, and a grid of panels below.
type layout struct {
	*Picture
	width, height vg.Length
	columns, rows int
	titleLines    int // above each panel
	heading       []headingLine
	legendRows    [][]entry
}

type headingLine struct {
	text  string
	style text.Style
}

func (p *Picture) layout() *layout {
	l := &layout{Picture: p, width: narrowWidth, height: singleHeight, columns: 1, rows: 1}
	if n := len(p.panels); n > 1 {
		l.rows = (n + 2) / 3
		l.columns = (n + l.rows - 1) / l.rows
		l.width, l.height = wideWidth, vg.Length(l.rows)*panelHeight+20
	}
	for i := range p.panels {
		if title := l.panelTitle(&p.panels[i]); title != "" {
			l.titleLines = max(l.titleLines, 1+strings.Count(title, "\n"))
		}
	}
	l.addHeading(p.Title, textStyle(titleSize, ink))
	l.addHeading(p.note, textStyle(smallSize, grey))
	used := l.width
	for _, e := range overview.Spread(p.legend, 16) {
		if used += e.width(); used > l.width-border {
			l.legendRows, used = append(l.legendRows, nil), e.width()
		}
		l.legendRows[len(l.legendRows)-1] = append(l.legendRows[len(l.legendRows)-1], e)
	}
	l.height += vg.Length(len(l.heading)+len(l.legendRows))*lineHeight + 2*border
	return l
}

func (l *layout) addHeading(words string, style text.Style) {
	for i, word := range strings.Fields(shorten(words, 400)) {
		if last := len(l.heading) - 1; i > 0 && style.Width(l.heading[last].text+" "+word) < l.width-2*border {
			l.heading[last].text += " " + word
		} else {
			l.heading = append(l.heading, headingLine{word, style})
		}
	}
}

// panelTitle gives each parameter a line if one line would be too long.
func (l *layout) panelTitle(p *panel) string {
	letters := int((l.width - barWidth) / vg.Length(l.columns) / 4.8)
	if title := overview.Printable(p.title); len(title) <= letters {
		return title
	}
	lines := strings.SplitN(p.title, ", ", 3)
	for i, line := range lines {
		lines[i] = shorten(line, letters)
	}
	return strings.Join(lines, "\n")
}

func (e entry) text() string { return shorten(e.label, 70) }

func (e entry) width() vg.Length {
	return swatchWidth + textStyle(smallSize, ink).Width(e.text()) + 12
}

func (l *layout) draw(canvas vg.Canvas) {
	c := draw.Crop(draw.NewCanvas(typesetter{canvas}, l.width, l.height), border, -border, border, -border)
	for _, heading := range l.heading {
		c.Max.Y -= lineHeight
		c.FillText(heading.style, vg.Point{X: c.Min.X, Y: c.Max.Y + 2}, heading.text)
	}
	c.Max.Y -= 2
	for _, row := range l.legendRows {
		c.Max.Y -= lineHeight
		at := vg.Point{X: c.Min.X, Y: c.Max.Y}
		for _, e := range row {
			drawEntry(c, e, at)
			at.X += e.width()
		}
	}
	c.Max.Y -= 6
	if l.shade != nil {
		c.Max.X -= barWidth
	}
	grid := draw.Tiles{Cols: l.columns, Rows: l.rows, PadX: 4, PadY: 6}
	var first, last frame
	for i := range l.panels {
		if last = l.drawPanel(grid.At(c, i%l.columns, i/l.columns), i); i == 0 {
			first = last
		}
	}
	if l.shade != nil {
		l.drawColourBar(c, last.Min.Y, first.Max.Y)
	}
}

func drawEntry(c draw.Canvas, e entry, at vg.Point) {
	centre := at.Add(vg.Point{X: swatchWidth/2 - 1, Y: 4.8})
	for _, l := range e.looks {
		var path vg.Path
		switch reach := (vg.Point{X: swatchWidth/2 - 1}); {
		case l.form == line || l.form == dashed || l.form == dotted:
			addPolyline(&path, []vg.Point{centre.Sub(reach), centre.Add(reach)})
			stroke(c, lineStyle(l), path)
		case l.glyph.shape == arrowUp:
			drawGlyphs(c, l, glyphRadius, []vg.Point{centre.Sub(vg.Point{Y: 2.5 * glyphRadius})})
		case l.glyph.shape == ring:
			drawGlyphs(c, l, 0.7*glyphRadius, []vg.Point{centre})
		case l.form == glyphs:
			drawGlyphs(c, l, glyphRadius, []vg.Point{centre})
		default:
			addBox(&path, centre.Sub(vg.Point{X: 4, Y: 3}), centre.Add(vg.Point{X: 4, Y: 3}))
			fill(c, l.colour, path)
		}
	}
	c.FillText(textStyle(smallSize, ink), at.Add(vg.Point{X: swatchWidth + 1, Y: 1}), e.text())
}

// drawPanel draws the marks, then the axes over them, and returns the frame.
func (l *layout) drawPanel(c draw.Canvas, i int) frame {
	panel := &l.panels[i]
	axes := plot.New()
	axes.BackgroundColor = nil
	setAxis(&axes.X, l.x, fittingTicks(l.x, c.Size().X-45))
	setAxis(&axes.Y, l.y, l.y.ticks(int(c.Size().Y/25)))
	slantIfCrowded(&axes.X, c.Size().X-45)
	if i%l.columns > 0 {
		axes.Y.Label.Text = " "
	}
	if l.titleLines > 0 {
		c.Max.Y -= 3 + vg.Length(l.titleLines)*smallSize
	}
	c.Max.X -= 4
	f := frame{Canvas: axes.DataCanvas(c), x: l.x, y: l.y}
	title := textStyle(smallSize, ink)
	title.XAlign = text.XCenter
	c.FillText(title, vg.Point{X: f.Center().X, Y: c.Max.Y + 2}, l.panelTitle(panel))

	if l.shade == nil {
		drawGrid(f, axes.Y.Tick.Marker.Ticks(0, 1))
	}
	f.drawTiles(panel.tiles, l.shade)
	l.drawGuides(f)
	axes.Draw(c)
	f.drawLayers(panel.layers)
	return f
}

func setAxis(axis *plot.Axis, s *scale, ticks []plot.Tick) {
	axis.Min, axis.Max, axis.Padding = 0, 1, 0
	axis.Color, axis.Width = ink, 0.6
	axis.Label.Text, axis.Label.Padding = shorten(s.label, 48), 4
	axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = textStyle(labelSize, ink).Font, ink
	axis.Tick.Label.Font, axis.Tick.Label.Color = textStyle(smallSize, ink).Font, ink
	axis.Tick.LineStyle, axis.Tick.Length = axis.LineStyle, 3.5
	axis.Tick.Marker = plot.ConstantTicks(ticks)
}

// labelsFit reports whether tick labels stand apart on an axis so long.
func labelsFit(ticks []plot.Tick, length vg.Length) bool {
	edge := vg.Length(math.Inf(-1))
	for _, tick := range ticks {
		if tick.IsMinor() {
			continue
		}
		at, half := vg.Length(tick.Value)*length, textStyle(smallSize, ink).Width(tick.Label)/2+3
		if at-half < edge {
			return false
		}
		edge = at + half
	}
	return true
}

func fittingTicks(s *scale, length vg.Length) []plot.Tick {
	most := max(int(length/32), 5)
	for most > 2 && !labelsFit(s.ticks(most), length) {
		most--
	}
	return s.ticks(most)
}

func slantIfCrowded(axis *plot.Axis, length vg.Length) {
	if !labelsFit(axis.Tick.Marker.Ticks(0, 1), length) {
		axis.Tick.Label.Rotation, axis.Tick.Label.XAlign, axis.Tick.Label.YAlign = math.Pi/5, text.XRight, text.YTop
	}
}

func drawGrid(f frame, ticks []plot.Tick) {
	var path vg.Path
	for _, tick := range ticks {
		if y := f.Y(tick.Value); !tick.IsMinor() {
			addPolyline(&path, []vg.Point{{X: f.Min.X, Y: y}, {X: f.Max.X, Y: y}})
		}
	}
	stroke(f.Canvas, draw.LineStyle{Color: rule, Width: 0.5}, path)
}

func (l *layout) drawGuides(f frame) {
	for _, guide := range l.guides {
		x := f.X(l.x.norm(guide.At))
		f.StrokeLine2(lineStyle(guideLook), x, f.Min.Y, x, f.Max.Y)
	}
}

func (l *layout) drawColourBar(c draw.Canvas, bottom, top vg.Length) {
	c.Rectangle = vg.Rectangle{Min: vg.Point{X: c.Max.X + 4, Y: bottom}, Max: vg.Point{X: c.Max.X + 14, Y: top}}
	unit := &scale{hi: 1, tight: true}
	const steps = 64
	tiles := make([]tile, steps)
	for i := range tiles {
		tiles[i] = tile{right: 1, bottom: float64(i) / steps, top: float64(i+1) / steps, value: (float64(i) + 0.5) / steps}
	}
	frame{Canvas: c, x: unit, y: unit}.drawTiles(tiles, unit)

	style, widest := textStyle(smallSize, ink), vg.Length(0)
	for _, tick := range l.shade.ticks(6) {
		if y := c.Y(tick.Value); !tick.IsMinor() {
			c.StrokeLine2(draw.LineStyle{Color: ink, Width: 0.6}, c.Max.X, y, c.Max.X+2.5, y)
			c.FillText(style, vg.Point{X: c.Max.X + 4.5, Y: y - 3.8}, tick.Label)
			widest = max(widest, style.Width(tick.Label))
		}
	}
	style = textStyle(labelSize, ink)
	style.Rotation, style.XAlign = math.Pi/2, text.XCenter
	c.FillText(style, vg.Point{X: min(c.Max.X+widest+19, l.width-3), Y: c.Center().Y}, shorten(l.shade.label, 48))
}
