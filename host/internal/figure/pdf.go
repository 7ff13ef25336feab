package figure

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"strconv"
	"strings"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// pdfCanvas is a vg.Canvas whose text can be searched and copied, in a font cut down to the letters
// used. Gonum's own garbles all but ASCII, and embeds a font that is larger than the figure.
//
// A canvas measures up from the bottom of the page, and fpdf down from the top.
type pdfCanvas struct {
	doc    *fpdf.Fpdf
	height vg.Length
	fonts  map[string]bool
	images int
}

func newPDF(width, height vg.Length) *pdfCanvas {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width.Points(), Ht: height.Points()}})
	doc.SetAutoPageBreak(false, 0)
	doc.AddPage()
	return &pdfCanvas{doc: doc, height: height, fonts: map[string]bool{}}
}

func (c *pdfCanvas) place(p vg.Point) (x, y float64) { return p.X.Points(), (c.height - p.Y).Points() }

func (c *pdfCanvas) SetLineWidth(width vg.Length) { c.doc.SetLineWidth(width.Points()) }

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	dashes := make([]float64, len(pattern))
	for i, dash := range pattern {
		dashes[i] = dash.Points()
	}
	c.doc.SetDashPattern(dashes, offset.Points())
}

func (c *pdfCanvas) SetColor(shade color.Color) {
	if shade == nil {
		shade = ink
	}
	straight := color.NRGBAModel.Convert(shade).(color.NRGBA)
	r, g, b := int(straight.R), int(straight.G), int(straight.B)
	c.doc.SetFillColor(r, g, b)
	c.doc.SetDrawColor(r, g, b)
	c.doc.SetTextColor(r, g, b)
	c.doc.SetAlpha(float64(straight.A)/math.MaxUint8, "Normal")
}

func (c *pdfCanvas) Rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	c.doc.Transform(fpdf.TransformMatrix{A: cos, B: sin, C: -sin, D: cos})
}

func (c *pdfCanvas) Translate(by vg.Point) {
	c.doc.Transform(fpdf.TransformMatrix{A: 1, D: 1, E: by.X.Points(), F: by.Y.Points()})
}

func (c *pdfCanvas) Scale(x, y float64) { c.doc.Transform(fpdf.TransformMatrix{A: x, D: y}) }
func (c *pdfCanvas) Push()              { c.doc.TransformBegin() }
func (c *pdfCanvas) Pop()               { c.doc.TransformEnd() }
func (c *pdfCanvas) Stroke(p vg.Path)   { c.draw(p, "D") }
func (c *pdfCanvas) Fill(p vg.Path)     { c.draw(p, "F") }

// draw takes an arc for a whole circle, which is the only kind that a symbol has.
func (c *pdfCanvas) draw(path vg.Path, style string) {
	for _, part := range path {
		if part.Type == vg.ArcComp {
			x, y := c.place(part.Pos)
			c.doc.Circle(x, y, part.Radius.Points(), style)
			return
		}
	}
	for _, part := range path {
		switch part.Type {
		case vg.MoveComp:
			c.doc.MoveTo(c.place(part.Pos))
		case vg.CloseComp:
			c.doc.ClosePath()
		default:
			c.doc.LineTo(c.place(part.Pos))
		}
	}
	c.doc.DrawPath(style)
}

// FillString draws a box for a letter that the font lacks.
func (c *pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	name := face.Name()
	if !c.fonts[name] {
		var source bytes.Buffer
		_, err := face.Face.WriteSourceTo(nil, &source)
		c.doc.SetError(err)
		c.doc.AddUTF8FontFromBytes(name, "", source.Bytes())
		c.fonts[name] = true
	}
	c.doc.SetFont(name, "", face.Font.Size.Points())
	x, y := c.place(at)
	c.doc.Text(x, y, strings.Map(func(r rune) rune {
		if r > math.MaxUint16 { // fpdf gives a letter two bytes
			return '□'
		}
		return r
	}, text))
}

func (c *pdfCanvas) DrawImage(within vg.Rectangle, picture image.Image) {
	var file bytes.Buffer
	c.doc.SetError(png.Encode(&file, picture))
	c.images++
	name, options := strconv.Itoa(c.images), fpdf.ImageOptions{ImageType: "png", AllowNegativePosition: true}
	c.doc.RegisterImageOptionsReader(name, options, &file)
	x, y := c.place(vg.Point{X: within.Min.X, Y: within.Max.Y})
	c.doc.ImageOptions(name, x, y, within.Size().X.Points(), within.Size().Y.Points(), false, options, 0, "")
}
