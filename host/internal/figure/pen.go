package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// grain is the width within which points are merged, so that a long series makes no large file.
const grain vg.Length = 0.25

// pen draws data inside a panel's axes.
type pen struct {
	draw.Canvas
	x, y     Axis
	toX, toY func(float64) vg.Length
	floor    float64 // the least y in view
}

// at pulls far points in, where clipping them is still exact enough.
func (p pen) at(x, y float64) vg.Point {
	const far = 1e7
	return vg.Point{X: min(max(p.toX(x), -far), far), Y: min(max(p.toY(y), -far), far)}
}

// stretches gives the runs of points that the axes can show, thinned.
func (p pen) stretches(xs, ys []float64) [][]vg.Point {
	var all [][]vg.Point
	var current thinned
	for i := range len(xs) + 1 {
		if i < len(xs) && p.x.shows(xs[i]) && p.y.shows(ys[i]) {
			current.add(p.at(xs[i], ys[i]))
		} else if current.endGrain(); current.kept != nil {
			all, current = append(all, current.kept), thinned{}
		}
	}
	return all
}

// thinned keeps the first, lowest, highest and last of the points within each grain.
type thinned struct {
	kept, pending []vg.Point
}

func (t *thinned) add(point vg.Point) {
	if len(t.pending) > 0 && math.Abs(float64(point.X-t.pending[0].X)) >= float64(grain) {
		t.endGrain()
	}
	t.pending = append(t.pending, point)
}

func (t *thinned) endGrain() {
	points, lowest, highest := t.pending, 0, 0
	if len(points) == 0 {
		return
	}
	for i, point := range points {
		if point.Y < points[lowest].Y {
			lowest = i
		} else if point.Y > points[highest].Y {
			highest = i
		}
	}
	for _, i := range slices.Compact([]int{0, min(lowest, highest), max(lowest, highest), len(points) - 1}) {
		t.kept = append(t.kept, points[i])
	}
	t.pending = points[:0]
}

func (p pen) line(l Line) {
	var end *vg.Point
	for _, points := range p.stretches(l.X, l.Y) {
		shown := p.ClipLinesXY(points)
		p.StrokeLines(l.stroke(), shown...)
		if len(points) == 1 && p.Contains(points[0]) {
			p.DrawGlyph(symbolOf(l.Color), points[0])
			end = &points[0]
		} else if l.Shape == Symbols {
			p.symbols(l.Color, points)
		}
		if len(shown) > 0 && len(shown[len(shown)-1]) > 0 {
			piece := shown[len(shown)-1]
			end = &piece[len(piece)-1]
		}
	}
	if l.Broken && end != nil {
		const arm = 3.5
		cross := draw.LineStyle{Color: colorOf(l.Color), Width: 1.8}
		p.StrokeLine2(cross, end.X-arm, end.Y-arm, end.X+arm, end.Y+arm)
		p.StrokeLine2(cross, end.X-arm, end.Y+arm, end.X+arm, end.Y-arm)
	}
}

// symbols are staggered by colour, so that lines which coincide can all be seen.
func (p pen) symbols(number int, points []vg.Point) {
	spacing := p.Size().X / 6
	next := spacing * vg.Length(max(number, 0)%5+1) / 6
	for _, point := range points {
		if along := vg.Length(math.Abs(float64(point.X - points[0].X))); along >= next && p.Contains(point) {
			p.DrawGlyph(symbolOf(number), point)
			next += spacing * (1 + vg.Length(int((along-next)/spacing)))
		}
	}
}

// dots draws one glyph in each small square that has a point. Those of a long series would merge,
// and make a large file, so they are drawn as the line through them.
func (p pen) dots(l Line) {
	const most = 4000
	style := l.glyph()
	taken := map[[2]int]bool{}
	var points []vg.Point
	for i := 0; i < len(l.X) && len(points) <= most; i++ {
		if !p.x.shows(l.X[i]) || !p.y.shows(l.Y[i]) {
			continue
		}
		point := p.at(l.X[i], l.Y[i])
		if square := [2]int{int(point.X / style.Radius), int(point.Y / style.Radius)}; p.Contains(point) && !taken[square] {
			taken[square], points = true, append(points, point)
		}
	}
	if len(points) > most {
		p.line(Line{Color: Grey, X: l.X, Y: l.Y})
		return
	}
	for _, point := range points {
		p.DrawGlyph(style, point)
	}
}

func (p pen) band(l Line) {
	if l.Low == nil {
		return
	}
	lows, highs := make([]float64, len(l.X)), make([]float64, len(l.X))
	for i := range l.X {
		lows[i], highs[i] = max(l.Low[i], p.floor), l.High[i]
		if !p.y.shows(lows[i]) || !p.y.shows(highs[i]) {
			lows[i], highs[i] = math.NaN(), math.NaN()
		}
	}
	shade := colorOf(l.Color)
	shade.A = 0x30
	uppers := p.stretches(l.X, highs)
	for i, lower := range p.stretches(l.X, lows) {
		slices.Reverse(lower)
		p.FillPolygon(shade, p.ClipPolygonXY(append(uppers[i], lower...)))
	}
}

func (p pen) stems(l Line) {
	style := l.stroke()
	style.Width = min(max(0.7*p.Size().X/vg.Length(len(l.X)+1), 0.5), 5)
	zero := p.Min.Y
	if !p.y.Log {
		zero = p.toY(0)
	}
	var path vg.Path
	for _, points := range p.stretches(l.X, l.Y) {
		for _, tip := range points {
			if tip.Y != zero && p.ContainsX(tip.X) {
				path.Move(vg.Point{X: tip.X, Y: zero})
				path.Line(vg.Point{X: tip.X, Y: min(max(tip.Y, p.Min.Y), p.Max.Y)})
			}
		}
	}
	if path != nil {
		p.SetLineStyle(style)
		p.Stroke(path)
	}
}
