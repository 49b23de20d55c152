package figure

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/klauspost/compress/zlib"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/neurosweep/neurosweep/results/owned"
)

// dpi is the resolution of PNG files, and of dense marks in the others.
const dpi = 300

// pngCanvas spares gonum's canvas what it is slow at.
type pngCanvas struct {
	*vgimg.Canvas
	dashed bool
}

func (c *pngCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	c.dashed = len(pattern) > 0
	c.Canvas.SetLineDash(pattern, offset)
}

// Stroke draws a long line in overlapping pieces, as the rasteriser's time
// grows with the square of how often one path crosses a row of pixels.
func (c *pngCanvas) Stroke(path vg.Path) {
	const piece = 24
	if c.dashed || slices.ContainsFunc(path, func(step vg.PathComp) bool { return step.Type > vg.LineComp }) {
		c.Canvas.Stroke(path)
		return
	}
	for start := 0; start < len(path); start += piece {
		part := slices.Clone(path[start:min(start+piece+2, len(path))])
		part[0].Type = vg.MoveComp
		c.Canvas.Stroke(part)
	}
}

func (c *pngCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.Canvas.FillString(face, at, inFont(text))
}

// DrawImage copies a [bitmap] pixel for pixel, without resampling.
func (c *pngCanvas) DrawImage(area vg.Rectangle, img image.Image) {
	page, bitmap := c.Image().(*image.RGBA), img.(*image.Paletted)
	colours := make([]color.RGBA, len(bitmap.Palette))
	for i, colour := range bitmap.Palette {
		colours[i] = color.RGBAModel.Convert(colour).(color.RGBA)
	}
	left, top := pixels(area.Min.X), page.Rect.Dy()-pixels(area.Max.Y)
	for y := range bitmap.Rect.Dy() {
		for x, index := range bitmap.Pix[y*bitmap.Stride:][:bitmap.Rect.Dx()] {
			if colour := colours[index]; colour.A > 0 {
				page.SetRGBA(left+x, top+y, colour)
			}
		}
	}
}

// png writes the chunks itself. Package png cannot state the resolution, by
// which editors size the picture, nor hold the stamp.
func (l *layout) png(name string, key uint64) ([]byte, error) {
	canvas := &pngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(l.width, l.height), vgimg.UseDPI(dpi))}
	l.draw(canvas)
	page := canvas.Image().(*image.RGBA)
	pair := func(a, b int) []byte {
		return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(a)), uint32(b))
	}
	const depth, truecolour, metre = 8, 2, 1
	perMetre := int(math.Round(dpi / 0.0254))
	content := slices.Concat([]byte("\x89PNG\r\n\x1a\n"),
		pngChunk("IHDR", append(pair(page.Rect.Dx(), page.Rect.Dy()), depth, truecolour, 0, 0, 0)),
		pngChunk("pHYs", append(pair(perMetre, perMetre), metre)),
		pngChunk("IDAT", deflateRows(page)))

	const crcLen = 4
	comment := func(stamp string) []byte { return pngChunk("tEXt", []byte("Comment\x00"+stamp)) }
	blank := slices.Concat(content, comment(string(make([]byte, owned.StampLen))))
	stamp := owned.Stamp(name, key, blank[:len(blank)-owned.StampLen-crcLen])
	return slices.Concat(content, comment(stamp), pngChunk("IEND", nil)), nil
}

// deflateRows leaves the rows unfiltered: a figure is mostly runs of one
// colour, and trying PNG's five filters would double the time to draw it.
func deflateRows(page *image.RGBA) []byte {
	var packed bytes.Buffer
	writer, _ := zlib.NewWriterLevel(&packed, 3) // neither a valid level nor a Buffer fails
	row := make([]byte, 1+3*page.Rect.Dx()+1)
	for pixels := range slices.Chunk(page.Pix, page.Stride) {
		for x := range page.Rect.Dx() { // the next pixel overwrites this one's alpha
			binary.LittleEndian.PutUint32(row[1+3*x:], binary.LittleEndian.Uint32(pixels[4*x:]))
		}
		_, _ = writer.Write(row[:len(row)-1])
	}
	_ = writer.Close()
	return packed.Bytes()
}

func pngChunk(kind string, data []byte) []byte {
	chunk := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(data))), []byte(kind), data)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}
