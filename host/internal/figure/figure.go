// Package figure draws charts as SVG, PNG and PDF. A Figure is plain data, and any text in it is
// drawn as text. A value that an axis cannot show, such as NaN or a logarithm of 0, leaves a gap.
package figure

import (
	"bytes"
	"image/png"
	"io"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/admmhost/admmhost/host/internal/outdir"
)

// Figure is a grid of panels over one legend, which lists each label once.
type Figure struct {
	// Name is that of its files, without the extension.
	Name string
	// Caption describes the figure on a page. It is not drawn.
	Caption string
	// Title is drawn above the panels.
	Title  string
	Panels []Panel
	// Columns is the number of panels side by side. Zero chooses.
	Columns int
	// Width and Height are in inches, and FontSize, that of the labels, in points. Zero chooses.
	Width, Height, FontSize float64
}

// Panel is one pair of axes, with lines and marks, a heat map or a raster.
type Panel struct {
	Title string
	// Note is a few words in the top right corner, over lines.
	Note   string
	X, Y   Axis
	Lines  []Line
	Marks  []Mark
	Heat   *Heat
	Raster *Raster
}

// Axis covers the panel's data.
type Axis struct {
	Label        string
	Log, Reverse bool
	// Min and Max, if Min < Max, are limits beyond which the data are cut off.
	Min, Max float64
	// Fixed makes the axis run from Min to Max, even where the data do not.
	Fixed bool
	// Whole keeps the ticks to whole numbers.
	Whole bool
	// Names label the places 1, 2 and so on of a horizontal axis.
	Names []string
}

// Shape says how a line's points are drawn.
type Shape int

// The shapes of a line.
const (
	Solid   Shape = iota
	Dashed        // as Solid, in dashes
	Symbols       // as Solid, with a few symbols that tell lines of like colour apart
	Stems         // a stroke from zero to each point
	Dots          // a small dot at each point
	Points        // a symbol at each point
)

// Grey is the Color of a line that should stay in the background.
const Grey = -1

// Line is one series.
type Line struct {
	// Label is its entry in the legend, or empty for none.
	Label string
	// Color numbers a colour of a colour-blind-safe palette, which repeats after Colors. The first eight differ most.
	Color int
	Shape Shape
	X, Y  []float64
	// Low and High bound a shaded band, or are nil.
	Low, High []float64
	// Broken puts a cross on the last point that is shown.
	Broken bool
}

// Mark is a vertical rule, with an entry in the legend.
type Mark struct {
	Label string
	X     float64
}

// Heat is a grid of coloured cells, with a colour bar.
type Heat struct {
	// Columns and Rows name the cells, from the left and from the bottom.
	Columns, Rows []string
	// Values are row-major. One that is not finite leaves its cell empty.
	Values []float64
	// Label names the values.
	Label string
	// Signed centres the colours on zero.
	Signed bool
	// Marks are outlined, and have entries in the legend.
	Marks []Cell
}

// Cell is a marked cell of a heat map.
type Cell struct {
	Label       string
	Column, Row int
}

// FileNames lists the files that a figure of this name has.
func FileNames(name string) []string { return []string{name + ".svg", name + ".png", name + ".pdf"} }

// Files gives the figure in each format.
func (f Figure) Files() []outdir.File {
	names := FileNames(f.Name)
	return []outdir.File{{Name: names[0], Write: f.WriteSVG}, {Name: names[1], Write: f.writePNG}, {Name: names[2], Write: f.writePDF}}
}

// WriteSVG writes one svg element, which serves as a file and inside a page.
func (f Figure) WriteSVG(out io.Writer) error {
	sheet := layOut(f)
	canvas := vgsvg.New(sheet.size())
	sheet.draw(canvas)
	var document bytes.Buffer
	if _, err := canvas.WriteTo(&document); err != nil {
		return err
	}
	element := document.Bytes()[bytes.Index(document.Bytes(), []byte("<svg")):]
	element = bytes.ReplaceAll(element, []byte(`xlink:href="data:image/jpg;`), []byte(`preserveAspectRatio="none" xlink:href="data:image/png;`))
	// Arial has the same widths, and more readers have it.
	_, err := out.Write(bytes.ReplaceAll(element, []byte(`"font-family:Liberation Sans;`), []byte(`"font-family:Liberation Sans,Arial,sans-serif;`)))
	return err
}

func (f Figure) writePNG(out io.Writer) error {
	sheet := layOut(f)
	canvas := vgimg.NewWith(vgimg.UseWH(sheet.size()), vgimg.UseDPI(int(2*vg.Inch)))
	sheet.draw(canvas)
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(out, canvas.Image())
}

func (f Figure) writePDF(out io.Writer) error {
	sheet := layOut(f)
	canvas := newPDF(sheet.size())
	sheet.draw(canvas)
	return canvas.doc.Output(out)
}
