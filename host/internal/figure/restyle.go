package figure

import (
	"cmp"
	"slices"

	"github.com/admmhost/admmhost/host/config"
)

// Styled gives the figure with a user's settings. Those of an axis go to each panel of lines that
// shows the same quantity on it as the first.
func (f Figure) Styled(s config.Style) Figure {
	f.Width, f.Height, f.FontSize = s.Width, s.Height, s.FontSize
	f.Title, f.Columns = cmp.Or(s.Title, f.Title), cmp.Or(s.Columns, f.Columns)
	if len(f.Panels) == 0 {
		return f
	}
	first := f.Panels[0]
	f.Panels = slices.Clone(f.Panels)
	for i := range f.Panels {
		p := &f.Panels[i]
		if i < len(s.PanelTitles) {
			p.Title = s.PanelTitles[i]
		} else if len(f.Panels) == 1 && s.Title != "" {
			p.Title = ""
		}
		if p.X.Label == first.X.Label {
			p.X = p.X.styled(s.XLabel, s.XLimits, s.XLog)
		}
		if p.Y.Label == first.Y.Label {
			p.Y = p.Y.styled(s.YLabel, s.YLimits, s.YLog)
		}
	}
	return f
}

func (a Axis) styled(label string, limits []float64, log *bool) Axis {
	a.Label = cmp.Or(label, a.Label)
	if log != nil {
		a.Log = *log
	}
	if len(limits) == 2 {
		a.Min, a.Max, a.Fixed = limits[0], limits[1], true
	}
	return a
}
