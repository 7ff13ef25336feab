package figure

import (
	"image/color"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	headingSize vg.Length = 11
	titleSize   vg.Length = 10
	labelSize   vg.Length = 9
	tickSize    vg.Length = 8
)

var (
	ink      = color.Black
	gridGrey = color.Gray{Y: 0xe6}
)

// Colors counts the palette's colours.
const Colors = 16

// colorOf gives Okabe and Ito's palette, with its yellow darkened to show on white, and then dark
// colours, most of them Paul Tol's.
func colorOf(number int) color.NRGBA {
	if number < 0 {
		return color.NRGBA{0xb8, 0xb8, 0xb8, 0xff}
	}
	palette := [Colors]color.NRGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
		{0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x00, 0x00, 0x00, 0xff}, {0x99, 0x99, 0x33, 0xff},
		{0x33, 0x22, 0x88, 0xff}, {0x88, 0x22, 0x55, 0xff}, {0x8c, 0x51, 0x0a, 0xff}, {0x66, 0x66, 0x66, 0xff},
		{0xaa, 0x44, 0x99, 0xff}, {0x22, 0x55, 0x22, 0xff}, {0xee, 0x33, 0x77, 0xff}, {0x44, 0xaa, 0x99, 0xff},
	}
	return palette[number%len(palette)]
}

// symbolOf has five shapes, so that colour and shape together repeat only after eighty lines.
func symbolOf(number int) draw.GlyphStyle {
	shapes := [...]draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.SquareGlyph{}}
	return draw.GlyphStyle{Color: colorOf(number), Radius: 2.3, Shape: shapes[max(number, 0)%len(shapes)]}
}

// glyph is what is drawn at each point of Dots or Points.
func (l Line) glyph() draw.GlyphStyle {
	if l.Shape == Dots {
		return draw.GlyphStyle{Color: color.Gray{Y: 0x99}, Radius: 1.1, Shape: draw.CircleGlyph{}}
	}
	return draw.GlyphStyle{Color: colorOf(l.Color), Radius: 3, Shape: draw.RingGlyph{}}
}

func (l Line) stroke() draw.LineStyle {
	style := draw.LineStyle{Color: colorOf(l.Color), Width: 1.3}
	if l.Color == Grey {
		style.Width = 0.6
	}
	if l.Shape == Dashed {
		style.Dashes = []vg.Length{4, 2.5}
	}
	return style
}

// markStroke tells a panel's marks apart by their dashes.
func markStroke(number int) draw.LineStyle {
	dashes := [...][]vg.Length{{5, 2}, {1.2, 1.8}, {5, 2, 1.2, 2}}
	return draw.LineStyle{Color: ink, Width: 1, Dashes: dashes[number%len(dashes)]}
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func textStyle(size vg.Length) text.Style {
	return text.Style{Color: ink, Font: sans(size), Handler: plot.DefaultTextHandler}
}

// fit makes a user's text one line that XML can hold, no wider than width.
func fit(label string, size, width vg.Length) string {
	const longest = 200
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, label))
	style := textStyle(size)
	if len(runes) <= longest && style.Width(string(runes)) <= width {
		return string(runes)
	}
	for kept := min(len(runes), longest); kept > 1; kept-- {
		// Names often differ only at their ends, so the middle goes.
		if short := string(runes[:kept/2]) + "…" + string(runes[len(runes)-kept/2:]); style.Width(short) <= width {
			return short
		}
	}
	return "…"
}
