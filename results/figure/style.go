package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

func faded(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

var (
	ink   = rgb(0x1a1a1a)
	grey  = rgb(0x666666)
	rule  = rgb(0xe8e8e8)
	blank = rgb(0xdddddd)
	white = rgb(0xffffff)

	// palette is Okabe and Ito's, for colour-blind readers, with grey for its
	// yellow, which is faint on white.
	palette = []color.NRGBA{
		rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xe69f00), rgb(0x56b4e9), rgb(0x000000), rgb(0x999999),
	}

	// viridis is sampled from van der Walt and Smith's map, whose lightness
	// rises evenly, so that it also reads in grey.
	viridis = []color.NRGBA{
		rgb(0x440154), rgb(0x472d7b), rgb(0x3b528b), rgb(0x2c728e), rgb(0x21918c), rgb(0x28ae80), rgb(0x5ec962), rgb(0xaddc30), rgb(0xfde725),
	}
)

func paletteColour(i int) color.NRGBA { return palette[uint(i)%uint(len(palette))] }

// paletteGlyph gives each colour a shape, for print without colour.
func paletteGlyph(i int) glyph { return glyph{shape: shape(uint(i) % uint(curveShapes))} }

// shades is the number of colours in a heat map. With the two for no value
// and for no cell, they fit a PNG's palette.
const shades = 250

// shadeIndex is the position in [shadePalette] of a value from 0 to 1.
func shadeIndex(v float64) uint8 {
	if math.IsNaN(v) {
		return 1
	}
	return 2 + uint8(min(max(v, 0), 1)*(shades-1)+0.5)
}

func shadePalette() color.Palette {
	colours := color.Palette{white, blank}
	for i := range shades {
		at := float64(i) / (shades - 1) * float64(len(viridis)-1)
		n := min(int(at), len(viridis)-2)
		mix := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*(at-float64(n)) + 0.5) }
		a, b := viridis[n], viridis[n+1]
		colours = append(colours, color.NRGBA{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: 255})
	}
	return colours
}

// Sizes of text, which stay legible when a figure shrinks to one column.
const (
	titleSize vg.Length = 10.5
	labelSize vg.Length = 9.5
	smallSize vg.Length = 8.5
)

// typeface has the metrics of Arial and Helvetica, which journals ask for.
var typeface = font.Font{Typeface: "Liberation", Variant: "Sans"}

func textStyle(size vg.Length, colour color.Color) text.Style {
	return text.Style{Color: colour, Font: font.From(typeface, size), Handler: plot.DefaultTextHandler}
}
