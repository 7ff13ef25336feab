package datafit

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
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
	f.gatherTargets(y, rows)
	intercept, best, least := make([]float64, width), make([]float64, width), math.Inf(1)
	if f.Loss.Traits().Link == loss.LogLink {
		intercept = f.logMeans(y, rows)
	}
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

// logMeans are the intercepts at which the rows' predictions add up to their targets y, under the log
// link. Newton's steps from 0 would cover only about a factor of e each.
func (f *Linear) logMeans(y []float64, rows []int32) []float64 {
	totals, targets, predictions := make([]float64, 2*f.Width), slices.Clone(y), make([]float64, len(y))
	if len(rows) > 0 {
		f.addOffsetsOf(predictions, rows, make([]float64, len(y)))
		kernel.Exp(predictions, predictions)
		f.Weigh(targets, rows)
		f.Weigh(predictions, rows)
		matrix.AddRows(totals[:f.Width], targets)
		matrix.AddRows(totals[f.Width:], predictions)
	}
	f.Reduce(totals)
	logs := make([]float64, f.Width)
	for c := range logs {
		if log := math.Log(totals[c] / totals[f.Width+c]); kernel.Finite(log) {
			logs[c] = log
		}
	}
	return logs
}
