package datafit

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// snapshot is what Correction needs. That is every row's slopes, in the precision of the products, so that a
// step finds one set of margins. Where those would take too much memory, it is the point.
type snapshot struct {
	slopes   []float64
	slopes32 []float32
	products *matrix.Products // folded at the point, or nil
}

// Stochastic returns the same loss with a snapshot of its own, whose slopes may take so many bytes.
func (f *Linear) Stochastic(room float64) *Linear {
	if f.Cox != nil { // which keeps more than slopes
		return f
	}
	g := NewLinear(f.Dataset, f.Loss)
	g.y, g.origin, g.snapshotRoom = f.y, f.origin, room
	return g
}

// UseSingle has Value, Snapshot, Batch and Correction multiply in single precision, if the data suit that.
// It reports whether they will. A Correction needs a Snapshot since the last change.
func (f *Linear) UseSingle(single bool) bool { return f.products.UseSingle(single && f.Cox == nil) }

// Snapshot implements Datafit.
func (f *Linear) Snapshot(gradient, x []float64) float64 {
	s, count, single := &f.snapshot, f.Held*f.Width, f.products.Single()
	switch {
	case single && 4*float64(count) <= f.snapshotRoom:
		*s = snapshot{slopes32: kernel.Sized(s.slopes32, count)}
	case !single && 8*float64(count) <= f.snapshotRoom:
		*s = snapshot{slopes: kernel.Sized(s.slopes, count)}
	default:
		*s = snapshot{products: matrix.NewProducts(f.Design)}
		s.products.UseSingle(single)
		s.products.Fold(slices.Clone(x))
	}
	return f.evaluate(gradient, x, nil, s)
}

// keep takes the slopes of the rows from a given one on. A nil snapshot keeps none.
func (s *snapshot) keep(slopes []float64, from int) {
	switch {
	case s == nil:
	case s.slopes != nil:
		copy(s.slopes[from:], slopes)
	case s.slopes32 != nil:
		kernel.Narrow(s.slopes32[from:][:len(slopes)], slopes)
	}
}

// snapshotSlopes writes the listed rows' slopes to w.Z. Their targets are in w.Spare.
func (f *Linear) snapshotSlopes(w *matrix.Worker, x kernel.Matrix, rows []int32) {
	switch s := &f.snapshot; {
	case s.slopes != nil:
		gatherRows(w.Z, s.slopes, rows, f.Width)
	case s.slopes32 != nil:
		for i, row := range rows {
			kernel.Widen(f.Span(w.Z, i, i+1), s.slopes32[int(row)*f.Width:])
		}
	default:
		w.Other = kernel.Sized(w.Other, len(w.Z))
		f.batchSlopes(w, s.products, x, w.Z, w.Other, rows)
		for i := 0; i < len(w.Z) && s.products.Single(); i++ {
			w.Z[i] = float64(float32(w.Z[i])) // as if kept, so that the bits do not depend on the memory
		}
	}
}
