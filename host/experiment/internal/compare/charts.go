package compare

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/figure"
	"github.com/admmhost/admmhost/host/solver"
)

// chart is a figure with one panel a problem.
type chart struct{ y, x quantity }

// defaultCharts are drawn where they have something to show.
func defaultCharts() []chart {
	var charts []chart
	for _, text := range []string{"gap", "violation", "test_loss", "test_error", "nonzeros", "rank"} {
		c, _ := parseChart(text)
		charts = append(charts, c)
	}
	return charts
}

func parseChart(text string) (chart, bool) {
	yName, xName, _ := strings.Cut(text, "/")
	y, knownY := quantityNamed(yName)
	x, knownX := quantityNamed(cmp.Or(xName, "passes"))
	return chart{y, x}, knownY && knownX && y.scale != work && x.scale == work
}

func parseCharts(cfg config.Config) (charts []chart, err error) {
	for _, text := range cfg.Compare.Figures {
		c, ok := parseChart(text)
		if !ok {
			names := map[bool][]string{}
			for _, q := range quantities {
				names[q.scale == work] = append(names[q.scale == work], q.name)
			}
			return nil, cfg.Origin("compare.figures").Errorf("compare.figures has %q; write Y or Y/X, where Y is one of %s, and X one of %s",
				text, strings.Join(names[false], ", "), strings.Join(names[true], ", "))
		}
		if !slices.ContainsFunc(charts, func(other chart) bool { return other.name() == c.name() }) {
			charts = append(charts, c)
		}
	}
	return charts, checkStyled(cfg)
}

// checkStyled refuses settings for a figure that no comparison has.
func checkStyled(cfg config.Config) error {
	for _, name := range cfg.Figure.Names() {
		if _, ok := parseChart(strings.Replace(name, "-", "/", 1)); !ok && !slices.Contains(config.FigureNames(), name) {
			return cfg.Origin("figure.each").Errorf("figure.each has no figure %q; a comparison's are named as its files are, such as gap-passes", name)
		}
	}
	return nil
}

func (c chart) name() string { return c.y.name + "-" + c.x.name }

func (p *plan) chosenCharts() []chart {
	if p.charts == nil {
		return defaultCharts()
	}
	return p.charts
}

// figure leaves out the problems that lack the chart's quantity, and so may have no panel.
func (c chart) figure(problems []*problem) figure.Figure {
	f := figure.Figure{Name: c.name(), Caption: "The " + c.y.label + " against " + c.x.label + "."}
	colors := colorsOf(methodsOf(problems))
	for _, p := range problems {
		if panel := c.panel(p, colors); len(panel.Lines) > 0 {
			f.Panels = append(f.Panels, panel)
		}
	}
	return f
}

func (c chart) panel(p *problem, colors map[string]int) figure.Panel {
	panel := figure.Panel{Title: p.title(), X: figure.Axis{Label: c.x.label}, Y: figure.Axis{Label: c.y.label, Log: c.y.scale == vanish, Whole: c.y.scale == count}}
	for _, m := range p.methods {
		for _, mean := range []bool{false, true} {
			line := c.line(m, mean)
			if line.Color = colors[m.label(false)]; slices.ContainsFunc(line.Y, c.shows) {
				panel.Lines = append(panel.Lines, line)
			}
		}
	}
	panel.Note = p.breaks()
	if len(panel.Lines) > 0 && c.y.scale == vanish {
		panel.Y.Min, panel.Y.Max = c.logLimits(panel.Lines)
	} else if len(panel.Lines) > 0 && c.y.scale == settles {
		panel.Y.Min, panel.Y.Max = closeLimits(panel.Lines)
	}
	return panel
}

// breaks names the methods with a run that broke, as in "diverged: a, b; failed: c".
func (p *problem) breaks() string {
	names := map[solver.Status][]string{}
	for _, m := range p.methods {
		if i := slices.IndexFunc(m.runs, (*job).broke); i >= 0 {
			outcome := m.runs[i].outcome()
			names[outcome] = append(names[outcome], m.label(false))
		}
	}
	var parts []string
	for _, outcome := range slices.Sorted(maps.Keys(names)) {
		parts = append(parts, string(outcome)+": "+strings.Join(names[outcome], ", "))
	}
	return strings.Join(parts, "; ")
}

func (c chart) shows(y float64) bool { return y > 0 || c.y.scale != vanish && !math.IsNaN(y) }

// line is the median over the seeds that reached each epoch, in a band from the least to the greatest.
func (c chart) line(m *method, mean bool) figure.Line {
	line := figure.Line{Label: m.label(mean), Shape: figure.Symbols, Broken: m.broke()}
	if mean {
		line.Shape = figure.Dashed
	}
	floor := math.Inf(-1)
	if c.y.name == "gap" { // smaller gaps say more of the reference than of the run
		floor = m.problem.referenceTol() / 10
	}
	for i := 0; ; i++ {
		var xs, ys []float64
		for _, j := range m.runs {
			if points := j.points(mean); i < len(points) {
				xs = append(xs, c.x.of(points[i], m.problem.optimum))
				ys = append(ys, max(c.y.of(points[i], m.problem.optimum), floor))
			}
		}
		if xs == nil {
			return line
		}
		line.X, line.Y = append(line.X, median(xs)), append(line.Y, median(ys))
		if len(m.runs) > 1 {
			line.Low, line.High = append(line.Low, slices.Min(ys)), append(line.High, slices.Max(ys))
		}
	}
}

func (j *job) points(mean bool) []point {
	if mean {
		return j.Mean
	}
	return j.Last
}

// logLimits keep a run that explodes from flattening the others.
func (c chart) logLimits(lines []figure.Line) (low, high float64) {
	high = 1
	for _, line := range lines {
		if line.Shape != figure.Dashed {
			high = max(high, line.Y[0])
		}
		if !line.Broken && c.y.name != "gap" {
			high = max(high, slices.Max(line.Y))
		}
	}
	return 0, 10 * high
}

// closeLimits cut off the first steep fall, but not the end of any sound run.
func closeLimits(lines []figure.Line) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, line := range lines {
		low = min(low, slices.Min(line.Y))
		if !line.Broken {
			high = max(high, slices.Max(line.Y[len(line.Y)/4:]))
		}
	}
	if high <= low {
		return low, lines[0].Y[0]
	}
	return low - (high - low), high + (high-low)/4
}
