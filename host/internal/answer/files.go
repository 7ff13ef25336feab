package answer

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/internal/outdir"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/internal/array"
)

// The files that hold the estimate in the shape of the data.
const (
	pictureFile   = "answer.png"
	arrayFile     = "answer.npy"
	tableFile     = "answer.csv"
	residualsFile = "residuals.csv"
	completedFile = "completed.csv"
)

// FileNames lists the files that an estimate of these data has.
func (d Data) FileNames() []string {
	switch {
	case d.Shape == nil && d.Times == nil:
		return nil
	case d.Shape == nil:
		return []string{tableFile}
	case d.Shape.Picture:
		return []string{pictureFile, arrayFile}
	case d.Shape.Channels > 1:
		return []string{arrayFile}
	case d.HasGaps():
		return []string{tableFile, arrayFile, residualsFile, completedFile}
	}
	return []string{tableFile, arrayFile, residualsFile}
}

// Files gives those that FileNames lists.
func (a *Answer) Files() []outdir.File {
	return outdir.Files(a.FileNames(), func(out io.Writer, name string) error {
		switch {
		case name == pictureFile:
			return png.Encode(out, a.picture())
		case name == arrayFile:
			return array.WriteCells(out, a.Estimate(), a.Shape.Cols, a.Shape.Channels)
		case name == residualsFile:
			return a.writeMatrix(out, a.Residuals())
		case name == completedFile:
			return a.writeMatrix(out, a.Completed())
		case a.Shape == nil:
			return a.writeTrend(out)
		}
		return a.writeMatrix(out, a.Estimate())
	})
}

func (a *Answer) writeMatrix(out io.Writer, values []float64) error {
	header := a.Header
	if header != nil && a.RowNames != nil {
		header = append([]string{a.RowNames.Heading}, header...)
	}
	table := report.NewCSV(out, header...)
	for i := range a.Shape.Rows {
		if a.RowNames != nil {
			table.Text(a.RowNames.Names[i])
		}
		table.Number(values[i*a.Shape.Cols:][:a.Shape.Cols]...)
		table.EndRow()
	}
	return table.Close()
}

func (a *Answer) writeTrend(out io.Writer) error {
	header, cols := append([]string{a.TimeName}, a.Model.OutputNames()...), a.Model.Outputs
	for _, name := range a.Model.OutputNames() {
		header = append(header, "fitted_"+name)
	}
	table, estimate := report.NewCSV(out, header...), a.Estimate()
	for i, time := range a.Times {
		table.Number(time)
		table.Number(a.Values[i*cols:][:cols]...)
		table.Number(estimate[i*cols:][:cols]...)
		table.EndRow()
	}
	return table.Close()
}

// picture has 16 bits a channel if the data need them, and else 8.
func (a *Answer) picture() image.Image {
	deep := slices.ContainsFunc(a.Values, func(v float64) bool { return math.Abs(math.Remainder(v*math.MaxUint8, 1)) > 1e-6 })
	bounds, channels := image.Rect(0, 0, a.Shape.Cols, a.Shape.Rows), a.Shape.Channels
	var picture draw.Image
	switch {
	case channels == 1 && deep:
		picture = image.NewGray16(bounds)
	case channels == 1:
		picture = image.NewGray(bounds)
	case deep:
		picture = image.NewRGBA64(bounds)
	default:
		picture = image.NewRGBA(bounds)
	}
	levels := float64(math.MaxUint8)
	if deep {
		levels = math.MaxUint16
	}
	estimate := a.Estimate()
	for pixel := range a.Shape.Rows * a.Shape.Cols {
		shade := func(channel int) uint16 {
			value := min(max(estimate[pixel*channels+channel%channels], 0), 1)
			return uint16(math.Round(value*levels) * (math.MaxUint16 / levels))
		}
		picture.Set(pixel%a.Shape.Cols, pixel/a.Shape.Cols, color.RGBA64{R: shade(0), G: shade(1), B: shade(2), A: math.MaxUint16})
	}
	return picture
}
