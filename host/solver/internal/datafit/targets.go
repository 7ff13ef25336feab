package datafit

import (
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// This file gives the targets as the loss takes them, also where the data hold only each row's class.

// Targets are those that the loss is given, one a margin. They must not be changed.
func (f *Linear) Targets() []float64 {
	if f.y != nil {
		return f.y
	}
	return f.Source.Targets(0, f.Held)
}

// chunkTargets returns those of the rows from to to. They may lie in w.Targets.
func (f *Linear) chunkTargets(w *matrix.Worker, from, to int) []float64 {
	if f.y != nil {
		return f.Span(f.y, from, to)
	}
	w.Targets = kernel.Sized(w.Targets, (to-from)*f.Width)
	f.gatherTargets(w.Targets, f.All[from:to])
	return w.Targets
}

func (f *Linear) gatherTargets(dst []float64, rows []int32) {
	if f.y != nil {
		gatherRows(dst, f.y, rows, f.Width)
		return
	}
	clear(dst)
	for i, row := range rows {
		dst[i*f.Width+int(f.Source.Class[row])] = 1
	}
}

// TargetMeans gives each output's weighted mean.
func (f *Linear) TargetMeans() []float64 {
	means := make([]float64, f.Width)
	f.Pass(means, func(w *matrix.Worker, total []float64, from, to int) {
		copy(w.Z, f.chunkTargets(w, from, to))
		f.Weigh(w.Z, f.All[from:to])
		matrix.AddRows(total, w.Z)
	})
	kernel.Scale(means, 1/float64(f.Count), means)
	return means
}
