package datafit

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// Linear is the Datafit of a loss on the margins of a design's rows.
type Linear struct {
	*Dataset
	Loss loss.Loss
	// Coupled says that a row's Hessian is diag(c) - ccᵀ, not diag(c).
	Coupled bool
	// Cornered says that the loss is straight but for a narrow rounded corner; see WithCorner.
	Cornered bool
	// Offsets has a number for each margin, or is nil. The loss sees its sum with the row's product.
	Offsets []float64

	// Cox is nil unless that is the loss.
	Cox *Cox

	// Point is what the last Expand found, and the others are taken there.
	Point     *Expansion
	Curvature *Curvature
	Hessians  *Hessians
	Screen    *Screen

	sum      sum
	products *matrix.Products
	y        []float64 // the targets, less origin; nil where the data have only classes
	origin   []float64 // what the intercept has been spared, or nil
	total    []float64 // a raw gradient, then a value
	rows     []int32   // this peer's part of one batch

	snapshot     snapshot
	snapshotRoom float64 // in bytes
}

// NewLinear returns the weighted mean of the loss over the rows.
func NewLinear(d *Dataset, l loss.Loss) *Linear {
	f := &Linear{Dataset: d, Loss: l, Coupled: l.Traits().Coupling == loss.Simplex, products: matrix.NewProducts(d.Design), y: d.Source.Y, snapshotRoom: math.Inf(1)}
	if d.Source.Offsets != nil {
		f.takeOffsets()
	} else if l.Traits().Residual && d.Source.Intercept && d.heavyMeans() != nil {
		f.y, f.origin = d.centred, d.means
	}
	if f.sum = (rowSum{f}); l.Traits().Targets == loss.Survival {
		f.Cox = &Cox{f: f}
		f.sum = f.Cox
	}
	f.Point, f.Curvature, f.Hessians, f.Screen = &Expansion{f: f, batch: matrix.Batch{Team: d.Team}}, &Curvature{f: f}, &Hessians{f: f}, &Screen{f: f}
	return f
}

// HasConjugate reports whether the loss's conjugate is known, or bounded from above.
func (f *Linear) HasConjugate() bool {
	_, known := f.Loss.(loss.Dual)
	return known || f.Cox != nil
}

// Terms implements Datafit.
func (f *Linear) Terms() int { return f.Count }

// Diagonal implements Datafit.
func (f *Linear) Diagonal() []float64 {
	squares, diagonal := f.Sizes.Squares(), make([]float64, f.Size())
	least := kernel.LeastPositive(squares)
	for i := range diagonal {
		diagonal[i] = max(squares[i/f.Width], least)
	}
	return diagonal
}

// Trace is the sum of the Diagonal.
func (f *Linear) Trace() (total float64) {
	least := kernel.LeastPositive(f.Sizes.Squares())
	for _, square := range f.Sizes.Squares() {
		total += max(square, least) * float64(f.Width)
	}
	return total
}

// Value implements Datafit.
func (f *Linear) Value(x []float64) float64 { return f.sum.evaluate(nil, x, nil, nil) }

// Expand implements Datafit.
func (f *Linear) Expand(gradient, x []float64) float64 { return f.Point.expand(gradient, x) }

// Dense implements Datafit.
func (f *Linear) Dense(r Request) Estimate { return f.sum.dense(r) }

// Margins returns every row's margins at x, without the offsets.
func (f *Linear) Margins(x []float64) []float64 { return f.products.AllMargins(x) }

// evaluate makes one pass.
func (by rowSum) evaluate(gradient, x, margins []float64, kept *snapshot) float64 {
	f := by.f
	f.products.FoldForPass(x)
	f.total = kernel.Sized(f.total, len(gradient)+1)
	f.Pass(f.total, func(w *matrix.Worker, total []float64, from, to int) {
		rows, z, slope := f.All[from:to], w.Z, w.Slope
		if margins != nil {
			z = f.Span(margins, from, to)
		}
		if gradient == nil {
			slope = nil
		}
		chunk := f.products.Chunk(w, from, to)
		f.products.Margins(chunk, z, rows)
		f.addOffsets(z, from, to)
		total[len(gradient)] += f.evaluateRows(w, slope, z, from, to)
		if kept.keep(slope, from*f.Width); gradient != nil {
			f.products.Accumulate(chunk, total, slope, rows)
		}
	})
	if gradient != nil {
		f.products.Unfold(gradient, f.total, 1/float64(f.Count))
	}
	return f.total[len(gradient)] / float64(f.Count)
}

// evaluateRows returns the weighted sum of a chunk's losses, and writes their weighted slopes
// unless that is nil.
func (f *Linear) evaluateRows(w *matrix.Worker, slope, z []float64, from, to int) float64 {
	f.Loss.Eval(w.Value, slope, z, f.chunkTargets(w, from, to), f.Width)
	if f.Weigh(w.Value, f.All[from:to]); slope != nil {
		f.Weigh(slope, f.All[from:to])
	}
	return kernel.Sum(w.Value)
}

// Batch implements Datafit.
func (f *Linear) Batch(gradient, x []float64, terms []int32) { f.sum.batch(gradient, x, terms, false) }

// Correction implements Datafit.
func (f *Linear) Correction(gradient, x []float64, terms []int32) {
	f.sum.batch(gradient, x, terms, true)
}

func (by rowSum) batch(gradient, x []float64, terms []int32, corrected bool) {
	f := by.f
	rows, byRows := f.OwnRows(terms), f.Rows()
	f.products.Fold(x)
	if f.Team.Size() > 1 && f.Work()*float64(len(terms)) > threadedBatch*matrix.ThreadWork*float64(f.Count) {
		f.Divide(len(rows), gradient, func(w *matrix.Worker, total []float64, from, to int) {
			f.addBatch(w, byRows, total, rows[from:to], corrected, len(terms))
		})
	} else {
		clear(gradient)
		f.addBatch(&f.Workers[0], byRows, gradient, rows, corrected, len(terms))
		f.Reduce(gradient)
	}
	f.products.Unfold(gradient, gradient, 1)
}

// OwnRows lists this peer's rows among the terms. The next call may overwrite them.
func (f *Linear) OwnRows(terms []int32) []int32 {
	if f.Peers == nil {
		return terms
	}
	f.rows = f.rows[:0]
	for _, term := range terms {
		if row := int(term) - f.Before; row >= 0 && row < f.Held {
			f.rows = append(f.rows, int32(row))
		}
	}
	return f.rows
}

func (f *Linear) addBatch(w *matrix.Worker, x kernel.Matrix, total []float64, rows []int32, corrected bool, terms int) {
	if len(rows) == 0 {
		return
	}
	w.Reserve(len(rows), f.Width)
	w.Spare = kernel.Sized(w.Spare, len(w.Z))
	f.gatherTargets(w.Spare, rows)
	f.batchSlopes(w, f.products, x, w.Slope, w.Z, rows)
	if corrected {
		f.snapshotSlopes(w, x, rows)
		kernel.Axpy(-1, w.Z, w.Slope)
	}
	kernel.Scale(w.Slope, 1/float64(terms), w.Slope)
	f.products.Accumulate(x, total, w.Slope, rows)
}

// batchSlopes writes the listed rows' weighted slopes at a folded point. Their targets are in w.Spare.
func (f *Linear) batchSlopes(w *matrix.Worker, at *matrix.Products, x kernel.Matrix, slope, z []float64, rows []int32) {
	at.Margins(x, z, rows)
	f.addOffsetsOf(z, rows, slope)
	f.Loss.Eval(nil, slope, z, w.Spare, f.Width)
	f.Weigh(slope, rows)
}

func gatherRows(dst, entries []float64, rows []int32, width int) {
	if width == 1 {
		for i, row := range rows {
			dst[i] = entries[row]
		}
		return
	}
	for i, row := range rows {
		copy(dst[i*width:][:width], entries[int(row)*width:])
	}
}
