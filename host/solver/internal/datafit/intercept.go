package datafit

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// GuessIntercept returns about the best intercepts for weights of 0, from a sample of the targets.
// Starting there spares rare classes and large counts several Newton steps.
func (f *Linear) GuessIntercept() []float64 {
	const mostRows, steps, longestStep = 2048, 6, 2
	var rows []int32
	for i := 0; i < f.Held; i += f.Count/mostRows + 1 {
		rows = append(rows, int32(i))
	}
	width := f.Width
	y, z, part := make([]float64, len(rows)*width), make([]float64, len(rows)*width), make([]float64, len(rows)*width)
	gatherRows(y, f.y, rows, width)
	intercept, best, least := make([]float64, width), make([]float64, width), math.Inf(1)
	for range steps {
		for filled := copy(z, intercept); filled < len(z); filled *= 2 {
			copy(z[filled:], z[:filled])
		}
		f.addOffsetsOf(z, rows, part)
		totals, values := make([]float64, 2*width+1), make([]float64, len(rows))
		add := func(total, entries []float64) {
			f.Weigh(entries, rows)
			matrix.AddRows(total, entries)
		}
		if len(rows) > 0 {
			f.Loss.Eval(values, part, z, y, width)
			add(totals[2*width:], values)
			add(totals[:width], part)
			f.Loss.Curvature(part, z, y, width) // for coupled classes, a bound on it
			add(totals[width:2*width], part)
		}
		if f.Reduce(totals); !(totals[2*width] < least) {
			break
		}
		least = totals[2*width]
		copy(best, intercept)
		for c := range intercept {
			if step := -totals[c] / totals[width+c]; kernel.Finite(step) {
				intercept[c] += min(max(step, -longestStep), longestStep)
			}
		}
	}
	return best
}
