package report

import (
	"fmt"
	"math"

	"github.com/admmhost/admmhost/host/solver"
)

// Solving gives the observer that shows a solve with these options on the meter.
func (m *Meter) Solving(options solver.Options) func(solver.Progress) {
	var furthest float64 // the gap may rise, but a bar should not go back
	return func(p solver.Progress) {
		furthest = max(furthest, fractionDone(p, options))
		p.Point = solver.Point{}
		m.Set(epoch{p, furthest})
	}
}

// fractionDone is the larger of the budget spent and the share of the tolerance's digits reached.
func fractionDone(p solver.Progress, options solver.Options) float64 {
	var done float64
	if gap := max(p.Gap, p.Violation); options.Tol > 0 && options.Tol < 1 && gap < 1 {
		done = math.Log(gap) / math.Log(options.Tol)
	}
	if options.MaxPasses > 0 {
		done = max(done, p.Passes/options.MaxPasses)
	}
	if options.MaxTime > 0 {
		done = max(done, p.Seconds/options.MaxTime.Seconds())
	}
	return min(done, 1)
}

type epoch struct {
	solver.Progress
	fraction float64
}

func (e epoch) Fraction() float64 { return e.fraction }

func (e epoch) String() string {
	text := fmt.Sprintf("%s  pass %.0f  objective %.8g", Seconds(e.Seconds), e.Passes, e.Objective)
	if isFinite(e.Gap) {
		text += fmt.Sprintf("  gap %.1e", e.Gap)
	}
	return text
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// Seconds writes a time to three digits.
func Seconds(s float64) string {
	switch {
	case s < 0.9995:
		return fmt.Sprintf("%.3g ms", 1000*s)
	case s < 100:
		return fmt.Sprintf("%.3g s", s)
	}
	return fmt.Sprintf("%.0f s", s)
}
