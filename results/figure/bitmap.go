package figure

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
)

// maxVectorMarks is the most dots that are drawn as shapes. More become an
// image, which bounds the size of a file. A tile weighs as much as four dots.
const maxVectorMarks = 2500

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
