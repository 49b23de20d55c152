package figure

import (
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/neurosweep/neurosweep/results/overview"
)

const (
	baseline     = "−0123456789"
	superscripts = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
)

// translate replaces each character of from by its like in to.
func translate(text, from, to string) string {
	return strings.Map(func(r rune) rune {
		if before, _, found := strings.Cut(from, string(r)); found {
			return []rune(to)[len([]rune(before))]
		}
		return r
	}, text)
}

// typesetter draws superscripts as small raised digits, since the font lacks
// some of them.
type typesetter struct{ vg.Canvas }

func (c typesetter) FillString(face font.Face, at vg.Point, text string) {
	small := face
	small.Font.Size *= 0.72
	for text != "" {
		rest := strings.TrimLeft(text, superscripts)
		if raised := translate(text[:len(text)-len(rest)], superscripts, baseline); raised != "" {
			c.Canvas.FillString(small, at.Add(vg.Point{Y: 0.38 * face.Font.Size}), raised)
			at.X += small.Width(raised)
		}
		end := strings.IndexAny(rest+"⁰", superscripts)
		if end > 0 {
			c.Canvas.FillString(face, at, rest[:end])
			at.X += face.Width(rest[:end])
		}
		text = rest[end:]
	}
}

// inFont shows a question mark for each character that the font lacks, which
// would otherwise vanish. An SVG needs no such help.
func inFont(text string) string {
	face := plot.DefaultTextHandler.Cache().Lookup(typeface, smallSize).Face
	return strings.Map(func(r rune) rune {
		if index, err := face.GlyphIndex(nil, r); err != nil || index == 0 {
			return '?'
		}
		return r
	}, text)
}

// shorten makes users' text printable, and drops the middle of a long one.
func shorten(text string, most int) string {
	letters := []rune(overview.Printable(text))
	if len(letters) <= most {
		return string(letters)
	}
	return string(letters[:most/2]) + "…" + string(letters[len(letters)-(most-1)/2:])
}
