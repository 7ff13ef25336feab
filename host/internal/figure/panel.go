package figure

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func (p Panel) draw(c draw.Canvas) {
	chart := plot.New()
	chart.Title.Text, chart.Title.Padding = fit(p.Title, titleSize, c.Size().X), 5
	chart.Title.TextStyle.Font = sans(titleSize)
	if p.Heat != nil {
		p.drawHeat(chart, c)
		return
	}
	if p.Raster != nil {
		p.drawRaster(chart, c)
		return
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = gridGrey, gridGrey
	grid.Vertical.Width, grid.Horizontal.Width = 0.5, 0.5
	chart.Add(grid, curves(p))

	var xs, ys [][]float64
	for _, line := range p.Lines {
		xs, ys = append(xs, line.X), append(ys, line.Y, line.Low, line.High)
		if line.Shape == Stems {
			ys = append(ys, []float64{0})
		}
	}
	for _, mark := range p.Marks {
		xs = append(xs, []float64{mark.X})
	}
	if p.X.Whole {
		xs = append(xs, beyond(xs))
	}
	low, high := p.X.span(xs, 0.015)
	p.X.setUp(&chart.X, low, high, c.Size().X)
	if p.X.Names != nil {
		nameUpright(&chart.X, p.X.Names)
	}
	low, high = p.Y.span(ys, 0.04)
	p.Y.setUp(&chart.Y, low, high, c.Size().Y)
	// The plot would pad for this label as if a logarithmic axis were linear, and lose much height.
	label, style := chart.Y.Label.Text, textStyle(labelSize)
	chart.Y.Label.Text = ""
	right := draw.Crop(c, labelSize+7, 0, 0, 0)
	chart.Draw(right)
	inside := chart.DataCanvas(right)
	style.Rotation, style.XAlign, style.YAlign = math.Pi/2, draw.XCenter, draw.YTop
	c.FillText(style, vg.Point{X: c.Min.X, Y: inside.Center().Y}, label)
	style = textStyle(tickSize)
	style.XAlign, style.YAlign = draw.XRight, draw.YTop
	c.FillText(style, inside.Max, fit(p.Note, tickSize, inside.Size().X-margin))
}

// beyond leaves half a place on either side of whole numbers.
func beyond(series [][]float64) []float64 {
	low, high := Axis{}.span(series, 0)
	return []float64{low - 0.5, high + 0.5}
}

// curves draws a panel's lines and marks.
type curves Panel

// Plot implements plot.Plotter. Bands go first, so that none hides a line.
func (p curves) Plot(c draw.Canvas, chart *plot.Plot) {
	pen := pen{Canvas: c, x: p.X, y: p.Y, floor: chart.Y.Min}
	pen.toX, pen.toY = chart.Transforms(&c)
	for _, line := range p.Lines {
		pen.band(line)
	}
	for _, line := range p.Lines {
		switch line.Shape {
		case Stems:
			pen.stems(line)
		case Dots, Points:
			pen.dots(line)
		default:
			pen.line(line)
		}
	}
	for i, mark := range p.Marks {
		if p.X.shows(mark.X) {
			x := pen.toX(mark.X)
			c.StrokeLines(markStroke(i), c.ClipLinesX([]vg.Point{{X: x, Y: c.Min.Y}, {X: x, Y: c.Max.Y}})...)
		}
	}
}
