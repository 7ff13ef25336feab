package format

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"github.com/admmhost/admmhost/host/internal/memory"
	"github.com/admmhost/admmhost/internal/fault"
)

// PNGMagic starts every PNG file.
const PNGMagic = "\x89PNG"

// maxPixels keeps the edges of a grid over the picture within an int32.
const maxPixels = math.MaxInt32 / 2

// Picture is a PNG file's pixels, row by row.
type Picture struct {
	Rows, Cols int
	// Channels is 1 if every visible pixel is grey, and else 3: red, green and blue.
	Channels int
	// Values run from 0 to 1, Channels a pixel. They are NaN where a pixel is wholly transparent.
	Values []float64
	// Translucent counts the pixels that are partly transparent. Each has its own colour in Values.
	Translucent int
}

// ReadPNG reads a picture of any depth and colour type.
func ReadPNG(name string, r io.Reader) (*Picture, error) {
	var head bytes.Buffer
	size, err := png.DecodeConfig(io.TeeReader(r, &head))
	if err != nil {
		return nil, damagedPNG(name, err)
	}
	if size.Width*size.Height > maxPixels {
		return nil, fault.Input("%s has %d × %d pixels; the limit is %d in all", name, size.Height, size.Width, maxPixels)
	}
	if err := memory.CheckFits(name, "its pixels", (8+2*3*8)*size.Width*size.Height); err != nil {
		return nil, err
	}
	decoded, err := png.Decode(io.MultiReader(&head, r))
	if err != nil {
		return nil, damagedPNG(name, err)
	}
	return pictureOf(decoded), nil
}

func damagedPNG(name string, err error) error {
	return fault.Input("%s is a PNG file that is damaged or cut short: %w", name, err)
}

func pictureOf(decoded image.Image) *Picture {
	const full = math.MaxUint16
	size := decoded.Bounds().Size()
	p := &Picture{Rows: size.Y, Cols: size.X, Channels: 1, Values: make([]float64, 0, 3*size.X*size.Y)}
	for i := range p.Rows {
		for j := range p.Cols {
			c := unmultiplied(decoded.At(j, i))
			if c.A == 0 {
				p.Values = append(p.Values, math.NaN(), math.NaN(), math.NaN())
				continue
			}
			if c.A < full {
				p.Translucent++
			}
			if c.R != c.G || c.G != c.B {
				p.Channels = 3
			}
			p.Values = append(p.Values, float64(c.R)/full, float64(c.G)/full, float64(c.B)/full)
		}
	}
	if p.Channels == 1 {
		for k := range p.Rows * p.Cols {
			p.Values[k] = p.Values[3*k]
		}
		p.Values = p.Values[:p.Rows*p.Cols]
	}
	return p
}

// unmultiplied widens an 8-bit colour itself, since the library's way through premultiplied alpha rounds it.
func unmultiplied(c color.Color) color.NRGBA64 {
	if c, ok := c.(color.NRGBA); ok {
		const widen = 0x101
		return color.NRGBA64{R: widen * uint16(c.R), G: widen * uint16(c.G), B: widen * uint16(c.B), A: widen * uint16(c.A)}
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}
