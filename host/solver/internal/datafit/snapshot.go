package datafit

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// snapshot is what Correction needs. That is every row's slopes, so that a step finds one set of margins.
// Where those would take too much memory, it is the point.
type snapshot struct {
	slopes   []float64
	products *matrix.Products // folded at the point, or nil
}

// Stochastic returns the same loss with a snapshot of its own, whose slopes may take so many bytes.
func (f *Linear) Stochastic(room float64) *Linear {
	if !f.RowByRow() { // which keeps more than slopes
		return f
	}
	g := NewLinear(f.Dataset, f.Loss)
	g.y, g.origin, g.snapshotRoom = f.y, f.origin, room
	return g
}

// Snapshot implements Datafit.
func (f *Linear) Snapshot(gradient, x []float64) float64 {
	s := &f.snapshot
	if count := f.Held * f.Width; 8*float64(count) <= f.snapshotRoom {
		*s = snapshot{slopes: kernel.Sized(s.slopes, count)}
	} else {
		*s = snapshot{products: matrix.NewProducts(f.Design)}
		s.products.Fold(slices.Clone(x))
	}
	return f.sum.evaluate(gradient, x, nil, s)
}

// keep takes the slopes of the rows from a given one on. A nil snapshot keeps none.
func (s *snapshot) keep(slopes []float64, from int) {
	if s != nil && s.slopes != nil {
		copy(s.slopes[from:], slopes)
	}
}

// snapshotSlopes writes the listed rows' slopes to w.Z. Their targets are in w.Spare.
func (f *Linear) snapshotSlopes(w *matrix.Worker, x kernel.Matrix, rows []int32) {
	if s := &f.snapshot; s.slopes != nil {
		gatherRows(w.Z, s.slopes, rows, f.Width)
	} else {
		w.Other = kernel.Sized(w.Other, len(w.Z))
		f.batchSlopes(w, s.products, x, w.Z, w.Other, rows)
	}
}
