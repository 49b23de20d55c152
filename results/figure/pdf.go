package figure

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/neurosweep/neurosweep/results/owned"
)

// pdfCanvas stands in for gonum's, which garbles text beyond ASCII and embeds
// a whole font in each file. It draws lines and cubic curves only.
type pdfCanvas struct {
	doc    *fpdf.Fpdf
	height float64
	images int
}

// fontFile is a copy, since fpdf writes into a font as it takes a subset.
func fontFile() []byte { return bytes.Clone(liberationsansregular.TTF) }

func (l *layout) pdf(name string, key uint64) ([]byte, error) {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: l.width.Points(), Ht: l.height.Points()}})
	doc.AddUTF8FontFromBytes("sans", "", fontFile())
	doc.SetTitle(inFont(l.Title), true)
	doc.SetAutoPageBreak(false, 0)
	doc.AddPage()
	doc.SetLineJoinStyle("round")
	doc.SetLineCapStyle("butt")
	l.draw(&pdfCanvas{doc: doc, height: l.height.Points()})
	var file bytes.Buffer
	if err := doc.Output(&file); err != nil {
		return nil, err
	}
	// A comment before the last keyword moves no object.
	at := bytes.LastIndex(file.Bytes(), []byte("startxref"))
	stamped := append(bytes.Clone(file.Bytes()[:at]), '%')
	return fmt.Appendf(stamped, "%s\n%s", owned.Stamp(name, key, stamped), file.Bytes()[at:]), nil
}

func (c *pdfCanvas) SetLineWidth(width vg.Length) { c.doc.SetLineWidth(width.Points()) }

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	dashes := make([]float64, len(pattern))
	for i, dash := range pattern {
		dashes[i] = dash.Points()
	}
	c.doc.SetDashPattern(dashes, offset.Points())
}

func (c *pdfCanvas) SetColor(colour color.Color) {
	n := color.NRGBAModel.Convert(colour).(color.NRGBA)
	c.doc.SetDrawColor(int(n.R), int(n.G), int(n.B))
	c.doc.SetFillColor(int(n.R), int(n.G), int(n.B))
	c.doc.SetTextColor(int(n.R), int(n.G), int(n.B))
	if alpha, _ := c.doc.GetAlpha(); alpha != float64(n.A)/255 {
		c.doc.SetAlpha(float64(n.A)/255, "Normal")
	}
}

func (c *pdfCanvas) Push() { c.doc.TransformBegin() }
func (c *pdfCanvas) Pop()  { c.doc.TransformEnd() }

func (c *pdfCanvas) Rotate(radians float64) {
	sin, cos := math.Sincos(radians)
	c.doc.Transform(fpdf.TransformMatrix{A: cos, B: sin, C: -sin, D: cos})
}

func (c *pdfCanvas) Translate(by vg.Point) {
	c.doc.Transform(fpdf.TransformMatrix{A: 1, D: 1, E: by.X.Points(), F: by.Y.Points()})
}

func (c *pdfCanvas) Scale(x, y float64) { c.doc.Transform(fpdf.TransformMatrix{A: x, D: y}) }

func (c *pdfCanvas) Stroke(path vg.Path) { c.trace(path, "D") }
func (c *pdfCanvas) Fill(path vg.Path)   { c.trace(path, "F") }

func (c *pdfCanvas) place(p vg.Point) (x, y float64) { return p.X.Points(), c.height - p.Y.Points() }

func (c *pdfCanvas) trace(path vg.Path, paint string) {
	for _, step := range path {
		switch x, y := c.place(step.Pos); step.Type {
		case vg.MoveComp:
			c.doc.MoveTo(x, y)
		case vg.LineComp:
			c.doc.LineTo(x, y)
		case vg.CurveComp:
			x0, y0 := c.place(step.Control[0])
			x1, y1 := c.place(step.Control[1])
			c.doc.CurveBezierCubicTo(x0, y0, x1, y1, x, y)
		case vg.CloseComp:
			c.doc.ClosePath()
		}
	}
	c.doc.DrawPath(paint)
}

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.doc.SetFont("sans", "", face.Font.Size.Points())
	x, y := c.place(at)
	c.doc.Text(x, y, inFont(text))
}

func (c *pdfCanvas) DrawImage(area vg.Rectangle, img image.Image) {
	var file bytes.Buffer
	c.doc.SetError((&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, img))
	c.SetColor(ink) // an image takes the current opacity
	c.images++
	name, options := fmt.Sprint(c.images), fpdf.ImageOptions{ImageType: "png"}
	c.doc.RegisterImageOptionsReader(name, options, &file)
	x, y := c.place(vg.Point{X: area.Min.X, Y: area.Max.Y})
	c.doc.ImageOptions(name, x, y, area.Size().X.Points(), area.Size().Y.Points(), false, options, 0, "")
}
