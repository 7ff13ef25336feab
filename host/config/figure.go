package config

import (
	"slices"
	"strings"

	"github.com/admmhost/admmhost/internal/spelling"
)

// Style says how figures are drawn. The size goes for all of a report's, and the rest for its main one.
type Style struct {
	Width    float64 `koanf:"width" default:"from the panels" doc:"the width of every figure, in inches"`
	Height   float64 `koanf:"height" default:"from the panels" doc:"the height of every figure, in inches"`
	FontSize float64 `koanf:"font_size" default:"9" doc:"the size of every figure's labels, in points"`

	Title       string    `koanf:"title" doc:"the main figure's title"`
	PanelTitles []string  `koanf:"panel_titles" doc:"the titles of its panels, in order"`
	Columns     int       `koanf:"columns" default:"up to 3" doc:"the number of its panels in a row"`
	XLabel      string    `koanf:"x_label" doc:"the label of its horizontal axis"`
	YLabel      string    `koanf:"y_label" doc:"the label of its vertical axis"`
	XLimits     []float64 `koanf:"x_limits" default:"from the data" doc:"the ends of its horizontal axis, as [least, greatest]"`
	YLimits     []float64 `koanf:"y_limits" default:"from the data" doc:"the ends of its vertical axis"`
	XLog        *bool     `koanf:"x_log" default:"from the figure" doc:"whether its horizontal axis is logarithmic"`
	YLog        *bool     `koanf:"y_log" default:"from the figure" doc:"whether its vertical axis is logarithmic"`

	Each Value `koanf:"each" doc:"the keys above for single figures, by the names of their files: {convergence: {title: Errors}}"`
}

// The bounds on a figure keep its PNG file within memory.
const mostInches, leastFont, mostFont = 40, 3, 36

// FigureNames lists the figures of run, path and cv. Those of compare are named Y-X.
func FigureNames() []string {
	return []string{"weights", "convergence", "path", "path-fit", "cv", "cv-grid"}
}

// Names lists the figures that Each has settings for.
func (s Style) Names() (names []string) {
	for _, entry := range s.Each.Items {
		names = append(names, s.Each.nameOf(entry))
	}
	return names
}

// StyleOf gives the settings of the named figure, which may be its report's main one.
func (c Config) StyleOf(name string, main bool) Style {
	if !main {
		c.Figure = Style{Width: c.Figure.Width, Height: c.Figure.Height, FontSize: c.Figure.FontSize, Each: c.Figure.Each}
	}
	if i := slices.Index(c.Figure.Names(), name); i >= 0 {
		c, _ = c.withStyle(c.Figure.Each.Items[i]) // Validate has tried it
	}
	return c.Figure
}

func (c Config) withStyle(entry Value) (Config, error) {
	c.Figure.Each = Value{}
	return c.With(entry.Under("figure"))
}

func (c Config) validateFigure() error {
	s := c.Figure
	inches := func(key string, x float64) bool { return x >= 1 && x <= mostInches || !c.isSet(key, x != 0) }
	rising := func(limits []float64) bool { return len(limits) == 0 || len(limits) == 2 && limits[0] < limits[1] }
	for _, rule := range []struct {
		key   string
		holds bool
		must  string
	}{
		{"figure.width", inches("figure.width", s.Width), "be from 1 to 40 inches"},
		{"figure.height", inches("figure.height", s.Height), "be from 1 to 40 inches"},
		{"figure.font_size", s.FontSize >= leastFont && s.FontSize <= mostFont || s.FontSize == 0, "be from 3 to 36 points"},
		{"figure.x_limits", rising(s.XLimits), "be two numbers, the lesser first, as in [0, 50]"},
		{"figure.y_limits", rising(s.YLimits), "be two numbers, the lesser first, as in [1e-8, 1]"},
		{"figure.each", s.Each.Shape == Null || s.Each.Shape == Table, "be a table, as in {convergence: {title: Errors}}"},
	} {
		if !rule.holds {
			return c.Origin(rule.key).Errorf("%s must %s", rule.key, rule.must)
		}
	}
	for _, entry := range s.Each.Items {
		// Which names a comparison has is for compare to check.
		if name := s.Each.nameOf(entry); !slices.Contains(FigureNames(), name) && !strings.Contains(name, "-") {
			return entry.Origin.Errorf("figure.each has no figure %q%s The figures are %s, and those of compare, such as gap-passes",
				name, spelling.Ending(name, FigureNames()), strings.Join(FigureNames(), ", "))
		}
		if _, err := c.withStyle(entry); err != nil {
			return err
		}
	}
	return nil
}
