package experiment

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/experiment/internal/grid"
	"github.com/admmhost/admmhost/host/internal/figure"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
)

// axisRows describe the varied parameters, in a summary's two columns.
func (s *Study) axisRows() (rows [][]string) {
	for _, axis := range s.Axes {
		var why string
		switch axis.Basis {
		case grid.Formula:
			why = " (where every penalised weight is 0)"
		case grid.Search:
			why = " (found by search)"
		}
		text := fmt.Sprintf("%s: %d values from %.6g%s to %.6g", axis.Name, len(axis.Values), axis.Values[0], why, slices.Min(axis.Values))
		if len(axis.Values) == 1 {
			text = fmt.Sprintf("%s: the one value %.6g%s", axis.Name, axis.Values[0], why)
		}
		rows = append(rows, []string{"varied", text})
	}
	return rows
}

func (s *Study) fitsRow() []string {
	var parts []string
	left := s.planned
	for _, status := range slices.Sorted(maps.Keys(s.Fits)) {
		parts, left = append(parts, fmt.Sprintf("%d %s", s.Fits[status], status)), left-s.Fits[status]
	}
	if left > 0 {
		parts = append(parts, fmt.Sprintf("%d not made (%s)", left, s.Status))
	}
	text := strings.Join(parts, ", ") + " in " + report.Seconds(s.SolveSeconds)
	for _, budget := range []solver.Status{solver.MaxPasses, solver.MaxTime} {
		if s.Fits[budget] > 0 {
			text += "; raise solver." + string(budget)
		}
	}
	return []string{"fits", text}
}

func (s *Study) closingRows() (rows [][]string) {
	for _, note := range s.Notes {
		rows = append(rows, []string{"note", note})
	}
	if s.Out != "" {
		rows = append(rows, []string{"saved in", s.Out})
	}
	return rows
}

// valueAxis runs from the simplest model on the left.
func valueAxis(axis Axis) figure.Axis {
	return figure.Axis{Label: axis.Name, Log: slices.Min(axis.Values) > 0, Reverse: true}
}

func brief(x report.Float) string {
	if math.IsNaN(float64(x)) {
		return ""
	}
	return fmt.Sprintf("%.6g", x)
}
