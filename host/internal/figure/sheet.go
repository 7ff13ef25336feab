package figure

import (
	"cmp"
	"image/color"
	"slices"
	"strconv"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	margin      vg.Length = 8
	legendRow   vg.Length = 14
	swatchWidth vg.Length = 24
	leastPanel  vg.Length = 120
	maxEntries            = 40
)

// sheet is a figure with its measurements.
type sheet struct {
	title string
	// scale is the size on the page of one unit of the other measurements.
	scale         vg.Length
	panels        []Panel
	tiles         draw.Tiles
	width, height vg.Length
	legend        []entry
	legendHeight  vg.Length
}

// entry is a label in the legend, placed from the legend's top left corner.
type entry struct {
	label  string
	shown  string // as much of the label as fits
	stroke draw.LineStyle
	symbol *draw.GlyphStyle
	at     vg.Point
}

func layOut(f Figure) sheet {
	count := max(len(f.Panels), 1)
	columns := min(f.Columns, count)
	if columns <= 0 {
		columns = min(count, 3)
		if count == 4 {
			columns = 2
		}
	}
	rows := (count + columns - 1) / columns
	panel := f.panelSize(columns)
	s := sheet{panels: f.Panels, legend: entriesOf(f.Panels), scale: vg.Length(cmp.Or(f.FontSize, float64(labelSize))) / labelSize}
	titleRoom := vg.Length(0)
	if f.Title != "" {
		titleRoom = headingSize + margin
	}
	width, height := vg.Length(f.Width)*vg.Inch, vg.Length(f.Height)*vg.Inch
	if width > 0 && height == 0 {
		panel.Y *= width / (vg.Length(columns) * panel.X * s.scale)
	}
	// Where the panels would have no room beside their labels, the labels shrink.
	for {
		s.width = cmp.Or(width/s.scale, vg.Length(columns)*panel.X)
		s.placeLegend()
		s.height = cmp.Or(height/s.scale, vg.Length(rows)*max(panel.Y, leastPanel)+s.legendHeight+titleRoom)
		if s.width >= vg.Length(columns)*f.leastWidth() && s.height-s.legendHeight-titleRoom >= vg.Length(rows)*leastPanel-1 {
			break
		}
		s.scale *= 0.95
		panel.Y /= 0.95
	}
	s.title = fit(f.Title, headingSize, s.width-2*margin)
	s.tiles = draw.Tiles{
		Rows: rows, Cols: columns, PadX: 2 * margin, PadY: 1.5 * margin,
		PadTop: margin + titleRoom, PadLeft: margin, PadRight: 1.5 * margin, PadBottom: margin + s.legendHeight,
	}
	return s
}

// panelSize is that of a panel where the user sets none. A picture's follows its shape.
func (f Figure) panelSize(columns int) vg.Point {
	size := vg.Point{X: 290, Y: 215}
	if columns == 1 {
		size = vg.Point{X: 420, Y: 260}
	}
	if len(f.Panels) > 0 && f.Panels[0].Raster != nil && f.Panels[0].Raster.Picture {
		r := f.Panels[0].Raster
		size.Y = min(max((size.X-2*margin)*vg.Length(r.Rows)/vg.Length(r.Cols)+4*margin, leastPanel), 1.5*size.X)
	}
	return size
}

func (f Figure) leastWidth() vg.Length {
	if slices.ContainsFunc(f.Panels, func(p Panel) bool { return p.Heat != nil || p.Raster != nil && !p.Raster.Picture }) {
		return leastPanel + barRoom + 2*margin
	}
	return leastPanel + 2*margin
}

func (s sheet) size() (width, height vg.Length) { return s.scale * s.width, s.scale * s.height }

func entriesOf(panels []Panel) []entry {
	var entries []entry
	seen := map[string]bool{"": true}
	add := func(e entry) {
		if !seen[e.label] {
			seen[e.label] = true
			entries = append(entries, e)
		}
	}
	for _, panel := range panels {
		for _, line := range panel.Lines {
			e := entry{label: line.Label, stroke: line.stroke()}
			switch line.Shape {
			case Symbols:
				e.symbol = new(symbolOf(line.Color))
			case Dots, Points:
				e.stroke, e.symbol = draw.LineStyle{}, new(line.glyph())
			}
			add(e)
		}
		for i, mark := range panel.Marks {
			add(entry{label: mark.Label, stroke: markStroke(i)})
		}
		if panel.Heat != nil {
			for i, cell := range panel.Heat.Marks {
				add(entry{label: cell.Label, stroke: cellStroke(i)})
			}
		}
	}
	if more := len(entries) - maxEntries; more > 0 {
		return append(slices.Clip(entries[:maxEntries]), entry{label: "and " + strconv.Itoa(more) + " more"})
	}
	return entries
}

// placeLegend sets the entries in columns of one width, centred under the panels.
func (s *sheet) placeLegend() {
	if len(s.legend) == 0 {
		return
	}
	room := s.width - 2*margin
	var widest vg.Length
	for i := range s.legend {
		e := &s.legend[i]
		e.shown = fit(e.label, labelSize, room-swatchWidth-2*margin)
		widest = max(widest, swatchWidth+textStyle(labelSize).Width(e.shown)+2*margin)
	}
	rows := (len(s.legend)-1)/max(int(room/widest), 1) + 1
	columns := (len(s.legend)-1)/rows + 1
	left := (s.width - vg.Length(columns)*widest + margin) / 2
	for i := range s.legend {
		s.legend[i].at = vg.Point{X: left + vg.Length(i/rows)*widest, Y: -(vg.Length(i%rows) + 0.5) * legendRow}
	}
	s.legendHeight = vg.Length(rows)*legendRow + margin
}

func (s sheet) draw(canvas vg.Canvas) {
	canvas.Push()
	defer canvas.Pop()
	canvas.Scale(float64(s.scale), float64(s.scale))
	c := draw.NewCanvas(canvas, s.width, s.height)
	c.SetColor(color.White)
	c.Fill(c.Path())
	for i, panel := range s.panels {
		panel.draw(s.tiles.At(c, i%s.tiles.Cols, i/s.tiles.Cols))
	}
	style := textStyle(headingSize)
	style.XAlign, style.YAlign = draw.XCenter, draw.YTop
	c.FillText(style, vg.Point{X: s.width / 2, Y: s.height - margin}, s.title)
	style = textStyle(labelSize)
	style.YAlign = draw.YCenter
	for _, e := range s.legend {
		at := e.at.Add(vg.Point{Y: s.legendHeight})
		if e.stroke.Color != nil {
			c.StrokeLine2(e.stroke, at.X, at.Y, at.X+swatchWidth-5, at.Y)
		}
		if e.symbol != nil {
			c.DrawGlyph(*e.symbol, at.Add(vg.Point{X: (swatchWidth - 5) / 2}))
		}
		c.FillText(style, at.Add(vg.Point{X: swatchWidth}), e.shown)
	}
}
