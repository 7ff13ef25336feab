package figure

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Raster is a matrix or a picture, drawn with its first row on top.
type Raster struct {
	// Channels is 1, or 3 for red, green and blue.
	Rows, Cols, Channels int
	// Values are row-major. NaN marks a cell that is missing.
	Values []float64
	// Picture takes the values as brightnesses, and draws square pixels without axes. Otherwise
	// they have a colour bar.
	Picture bool
	// Low and High are the ends of the scale. They are those of the values unless Low < High.
	Low, High float64
	// Signed centres the colours on zero, and keeps a lone large value in sight when cells are pooled.
	Signed bool
	// Square draws square cells.
	Square bool
	// RowNames and ColNames label the cells, which are otherwise numbered from 1.
	RowNames, ColNames []string
}

// rasterSide is about the number of pixels that a raster is drawn with, each way. With fewer, viewers blur them.
const rasterSide = 500

// missingCell is on none of the colour scales, and rare in a photograph.
var missingCell = color.NRGBA{0xff, 0xd9, 0xf0, 0xff}

func (p Panel) drawRaster(chart *plot.Plot, c draw.Canvas) {
	r := p.Raster
	scale := []float64{r.Low, r.High}
	if r.Low >= r.High {
		scale = r.Values
	}
	colors := colorMap(scale, r.Signed)
	shown := drawnRaster{r, r.image(colors)}
	chart.Add(shown)
	if r.Picture {
		chart.X.Min, chart.X.Max, chart.Y.Min, chart.Y.Max, chart.X.Padding, chart.Y.Padding = 0, 1, 0, 1, 0, 0
		chart.HideAxes()
		chart.Draw(r.narrow(chart, c))
		return
	}
	const barRoom = barRoom - 20 // it has no label
	left := draw.Crop(c, 0, -barRoom, 0, 0)
	p.X.setUpCells(&chart.X, r.Cols, r.ColNames, left.Size().X-barRoom, false)
	p.Y.Reverse = true
	p.Y.setUpCells(&chart.Y, r.Rows, r.RowNames, left.Size().Y-4*legendRow, true)
	left = r.narrow(chart, left)
	chart.Draw(left)
	inside := chart.DataCanvas(left)
	c.Rectangle = vg.Rectangle{Min: vg.Point{X: left.Max.X + margin, Y: inside.Min.Y}, Max: vg.Point{X: left.Max.X + barRoom, Y: inside.Max.Y}}
	drawBar(c, colors, "")
}

// narrow crops the canvas until the cells are square, if they should be.
func (r *Raster) narrow(chart *plot.Plot, c draw.Canvas) draw.Canvas {
	if !r.Picture && !r.Square {
		return c
	}
	inside := chart.DataCanvas(c)
	room := inside.Size()
	cell := min(room.X/vg.Length(r.Cols), room.Y/vg.Length(r.Rows))
	spareX, spareY := room.X-cell*vg.Length(r.Cols), room.Y-cell*vg.Length(r.Rows)
	return draw.Crop(c, spareX/2, -spareX/2, spareY, 0)
}

// setUpCells labels count cells by their names, or else by round numbers.
func (a Axis) setUpCells(axis *plot.Axis, count int, names []string, length vg.Length, upright bool) {
	if names != nil {
		a.setUpNames(axis, names, length, upright)
		return
	}
	Axis{Label: a.Label, Reverse: a.Reverse}.setUp(axis, 0.5, float64(count)+0.5, length)
	axis.Tick.Marker = plot.TickerFunc(wholeTicks)
}

type drawnRaster struct {
	*Raster
	picture image.Image
}

// Plot implements plot.Plotter.
func (r drawnRaster) Plot(c draw.Canvas, _ *plot.Plot) { c.DrawImage(c.Rectangle, r.picture) }

// image pools cells, or repeats them, to come near rasterSide pixels each way.
func (r *Raster) image(colors palette.ColorMap) image.Image {
	down, across := (r.Rows-1)/(2*rasterSide)+1, (r.Cols-1)/(2*rasterSide)+1
	rows, cols := (r.Rows-1)/down+1, (r.Cols-1)/across+1
	tall, wide := max(rasterSide/rows, 1), max(rasterSide/cols, 1)
	shades := shadesOf(colors)
	picture := image.NewNRGBA(image.Rect(0, 0, cols*wide, rows*tall))
	for i := range rows {
		for j := range cols {
			block := image.Rect(j*across, i*down, min((j+1)*across, r.Cols), min((i+1)*down, r.Rows))
			var levels [3]uint8
			missing := false
			for channel := range r.Channels {
				value := r.pooled(block, channel)
				missing = missing || math.IsNaN(value)
				levels[channel] = r.level(value, colors)
			}
			shade := r.shade(levels, shades, missing)
			for k := range tall * wide {
				picture.SetNRGBA(j*wide+k%wide, i*tall+k/wide, shade)
			}
		}
	}
	return picture
}

// pooled is the mean of a block's values, or the largest if they are Signed, or NaN if it has none.
func (r *Raster) pooled(block image.Rectangle, channel int) float64 {
	var total, count, largest float64
	for i := block.Min.Y; i < block.Max.Y; i++ {
		for j := block.Min.X; j < block.Max.X; j++ {
			if value := r.Values[(i*r.Cols+j)*r.Channels+channel]; !math.IsNaN(value) {
				if total, count = total+value, count+1; math.Abs(value) > math.Abs(largest) {
					largest = value
				}
			}
		}
	}
	if r.Signed && count > 0 {
		return largest
	}
	return total / count
}

func (r *Raster) level(value float64, colors palette.ColorMap) uint8 {
	share := (value - colors.Min()) / (colors.Max() - colors.Min())
	return uint8(math.Round(math.MaxUint8 * min(max(share, 0), 1)))
}

func (r *Raster) shade(levels [3]uint8, shades []color.NRGBA, missing bool) color.NRGBA {
	switch {
	case missing && r.Signed:
		return color.NRGBA{0xff, 0xff, 0xff, 0xff} // pink would pass for a small positive value
	case missing:
		return missingCell
	case r.Channels == 3:
		return color.NRGBA{levels[0], levels[1], levels[2], 0xff}
	case r.Picture:
		return color.NRGBA{levels[0], levels[0], levels[0], 0xff}
	}
	return shades[levels[0]]
}

// shadesOf lists a colour for each level, since working one out takes far longer than a pixel may.
func shadesOf(colors palette.ColorMap) []color.NRGBA {
	shades := make([]color.NRGBA, math.MaxUint8+1)
	for level := range shades {
		if shade, err := colors.At(colors.Min() + (colors.Max()-colors.Min())*(float64(level)+0.5)/float64(len(shades))); err == nil {
			shades[level] = color.NRGBAModel.Convert(shade).(color.NRGBA)
		}
	}
	return shades
}
