package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const barRoom vg.Length = 72

// cells draws a heat map as rectangles, which stay sharp in every format.
type cells struct {
	*Heat
	colors palette.ColorMap
}

func cellStroke(number int) draw.LineStyle {
	style := markStroke(number)
	style.Color, style.Width = colorOf(1), 1.8
	if number == 0 {
		style.Dashes = nil
	}
	return style
}

func (p Panel) drawHeat(chart *plot.Plot, c draw.Canvas) {
	grid := cells{p.Heat, colorMap(p.Heat.Values, p.Heat.Signed)}
	p.X.setUpNames(&chart.X, grid.Columns, c.Size().X-2*barRoom, false)
	p.Y.setUpNames(&chart.Y, grid.Rows, c.Size().Y-4*legendRow, true)
	chart.Add(grid)
	left := draw.Crop(c, 0, -barRoom, 0, 0)
	chart.Draw(left)
	inside := chart.DataCanvas(left)
	drawBar(draw.Crop(c, c.Size().X-barRoom+margin, 0, inside.Min.Y-c.Min.Y, inside.Max.Y-c.Max.Y), grid.colors, grid.Label)
}

func colorMap(values []float64, signed bool) palette.ColorMap {
	low, high := Axis{}.span([][]float64{values}, 0)
	var colors palette.ColorMap
	if signed {
		colors, high = moreland.SmoothBlueRed(), max(-low, high)
		low = -high
	} else { // lightness alone orders these, for every eye
		colors, _ = moreland.NewLuminance([]color.Color{
			color.NRGBA{0x44, 0x01, 0x54, 0xff}, color.NRGBA{0x3b, 0x52, 0x8b, 0xff}, color.NRGBA{0x21, 0x91, 0x8c, 0xff},
			color.NRGBA{0x5e, 0xc9, 0x62, 0xff}, color.NRGBA{0xfd, 0xe7, 0x25, 0xff},
		})
	}
	colors.SetMax(high)
	colors.SetMin(low)
	return colors
}

// setUpNames labels as many of the cells as there is room for.
func (a Axis) setUpNames(axis *plot.Axis, names []string, length vg.Length, upright bool) {
	Axis{Label: a.Label, Reverse: a.Reverse}.setUp(axis, 0, float64(max(len(names), 1)), length)
	pitch := tickSize + 3
	if !upright {
		for _, name := range names {
			pitch = max(pitch, min(textStyle(tickSize).Width(name), longestName)+margin)
		}
	}
	var ticks plot.ConstantTicks
	for i := 0; i < len(names); i += int(vg.Length(len(names))*pitch/length) + 1 {
		ticks = append(ticks, plot.Tick{Value: float64(i) + 0.5, Label: fit(names[i], tickSize, longestName)})
	}
	axis.Tick.Marker = ticks
}

// Plot implements plot.Plotter.
func (h cells) Plot(c draw.Canvas, chart *plot.Plot) {
	toX, toY := chart.Transforms(&c)
	outline := func(column, row int) vg.Path {
		const overlap = 0.5 // or a viewer's smoothing would leave seams
		x, y := float64(column), float64(row)
		return vg.Rectangle{Min: vg.Point{X: toX(x), Y: toY(y)}, Max: vg.Point{X: toX(x+1) + overlap, Y: toY(y+1) + overlap}}.Path()
	}
	for i, value := range h.Values {
		if math.Abs(value) > extreme || math.IsNaN(value) {
			continue
		}
		if shade, err := h.colors.At(value); err == nil {
			c.SetColor(shade)
			c.Fill(outline(i%len(h.Columns), i/len(h.Columns)))
		}
	}
	for i, cell := range h.Marks {
		c.SetLineStyle(cellStroke(i))
		c.Stroke(outline(cell.Column, cell.Row))
	}
}

// drawBar draws the scale as a heat map of one column.
func drawBar(c draw.Canvas, colors palette.ColorMap, label string) {
	const barSteps = 64
	low, high := colors.Min(), colors.Max()
	scale := &Heat{Columns: []string{""}}
	for i := range barSteps {
		scale.Values = append(scale.Values, low+(high-low)*(float64(i)+0.5)/barSteps)
	}
	ticks := plot.ConstantTicks(linearTicks(low, high))
	for i := range ticks {
		ticks[i].Value = barSteps * (ticks[i].Value - low) / (high - low)
	}
	bar := plot.New()
	bar.Add(cells{scale, colors})
	Axis{Label: label}.setUp(&bar.Y, 0, barSteps, c.Size().Y)
	bar.X.Min, bar.X.Max, bar.X.Padding, bar.Y.Tick.Marker = 0, 1, 0, ticks
	bar.HideX()
	const barWidth = 12
	bar.Draw(draw.Crop(c, 0, min(barWidth-bar.DataCanvas(c).Size().X, 0), 0, 0))
}
