package datafit

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// Expansion is the loss at the point where Newton's method takes its model.
type Expansion struct {
	f               *Linear
	z               []float64        // every row's margins, unless they are found again from at
	at              *matrix.Products // folded at the point, or nil
	slopes, flipped []float64        // after OnSet: row by row, and storage for them output by output
	sloped          bool             // slopes belong to z
	anchor          anchor
	gramError       gramError
	tangents        tangents

	batch    matrix.Batch
	columns  []matrix.Column // storage for a set's
	products []float64       // and for theirs with the slopes
}

func (e *Expansion) begin() {
	e.z = kernel.Sized(e.z, e.f.Held*e.f.Width)
	e.forget()
}

func (e *Expansion) forget() {
	e.at, e.sloped, e.f.Curvature.known = nil, false, false
	e.tangents.change, e.gramError = e.tangents.change[:0], gramError{}
}

// keepsMargins is false under softmax on so few entries a row that a table of the margins would be large beside
// the data. They then cost less to find again than the loss does.
func (e *Expansion) keepsMargins() bool {
	const small, entriesPerMargin = 1 << 20, 4
	margins := e.f.Count * e.f.Width
	return !e.f.Coupled || margins <= small || e.f.Stored > entriesPerMargin*margins
}

// marginsOf returns those of a chunk of a pass. They may lie in w.Other.
func (e *Expansion) marginsOf(w *matrix.Worker, from, to int) []float64 {
	if e.at == nil {
		return e.f.Span(e.z, from, to)
	}
	w.Other = kernel.Sized(w.Other, (to-from)*e.f.Width)
	e.at.Margins(e.at.Chunk(w, from, to), w.Other, e.f.All[from:to])
	e.f.addOffsets(w.Other, from, to)
	return w.Other
}

func (e *Expansion) expand(gradient, x []float64) float64 {
	if !e.keepsMargins() {
		e.forget()
		e.at = matrix.NewProducts(e.f.Design)
		e.at.Fold(slices.Clone(x))
		return e.f.sum.evaluate(gradient, x, nil, nil)
	}
	e.begin()
	value := e.f.sum.evaluate(gradient, x, e.z, nil)
	if e.f.Loss.Traits().Quadratic && e.f.Height() <= e.f.Count {
		e.anchor.drop(x, gradient, value)
	}
	return value
}

// WorkOn estimates the multiplications in OnSet and GradientOn.
func (e *Expansion) WorkOn(set []int32) float64 {
	return 2*(e.f.Columns.Work(set)+10*float64(len(set))) + 8*float64(e.f.Held*e.f.Width)
}

// OnSet is Expand for an x that is 0 outside the set, and reads only the set's columns. It leaves
// the gradient to GradientOn or Gradient.
func (e *Expansion) OnSet(x []float64, set []int32) float64 {
	f := e.f
	f.Columns.Hold(set)
	e.begin()
	e.anchor.skipped = nil
	if panels := f.Columns.Panels(set); panels != nil {
		panels.Margins(e.z, x)
		f.addOffsets(e.z, 0, f.Held)
		return f.sum.evaluateMargins(e.z)
	}
	margins := e.z
	if f.Width > 1 {
		e.flipped = kernel.Sized(e.flipped, len(e.z))
		margins = e.flipped
	}
	f.startMargins(margins)
	e.batch.AddTo(slices.Collect(slices.Chunk(margins, f.Held)), e.list(set), kernel.Gather(x, set))
	return e.f.sum.evaluateMargins(margins)
}

func (by rowSum) evaluateMargins(margins []float64) float64 {
	f, e := by.f, by.f.Point
	e.slopes, e.sloped = kernel.Sized(e.slopes, len(e.z)), true
	var total [1]float64
	f.OverMargins(total[:], func(w *matrix.Worker, total []float64, from, to int) {
		z, slope := f.Span(e.z, from, to), f.Span(e.slopes, from, to)
		for c := 0; c < f.Width && &margins[0] != &e.z[0]; c++ {
			for i, margin := range margins[c*f.Held:][from:to] {
				z[i*f.Width+c] = margin
			}
		}
		total[0] += f.evaluateRows(w, slope, z, from, to)
		kernel.Scale(slope, 1/float64(f.Held), slope)
	})
	return total[0] / float64(f.Held)
}

// GradientOn writes the set's entries of the gradient after OnSet.
func (e *Expansion) GradientOn(gradient []float64, set []int32) {
	if panels := e.f.Columns.Panels(set); panels != nil {
		panels.Gradient(gradient, e.slopes)
		return
	}
	e.products = kernel.Sized(e.products, len(set))
	e.batch.Dots(e.products, e.list(set), e.f.byOutput(e.slopes, &e.flipped))
	for k, entry := range set {
		gradient[entry] = e.products[k]
	}
}

// list returns the columns of a set that is held, until the next call.
func (e *Expansion) list(set []int32) []matrix.Column {
	e.columns = e.f.Columns.List(e.columns, set)
	return e.columns
}

// Gradient writes the whole gradient after OnSet.
func (e *Expansion) Gradient(gradient []float64) { e.f.products.SumRows(gradient, e.slopes) }

// Conjugate is the mean of the loss's conjugate at t·(slopes + change), where change may be nil. It
// also returns the root mean square of those slopes. For a loss that is no loss.Dual, it is an
// estimate from the value and two derivatives. After ByGram, the mean includes that one's error.
func (e *Expansion) Conjugate(t float64, change []float64) (mean, slopes float64) {
	mean, slopes = e.f.sum.conjugate(t, change)
	return mean + t*e.gramError.product + e.gramError.value, slopes
}

func (by rowSum) conjugate(t float64, change []float64) (mean, slopes float64) {
	f, e := by.f, by.f.Point
	dual, known := f.Loss.(loss.Dual)
	if a := &e.anchor; a.skipped != nil && known { // and so change is nil
		return t*t*a.mean + t*(a.product-2*a.mean), math.Sqrt(2 * a.mean)
	}
	e.findMargins()
	var total [2]float64
	f.OverMargins(total[:], func(w *matrix.Worker, total []float64, from, to int) {
		z, y, u, values := e.marginsOf(w, from, to), f.chunkTargets(w, from, to), w.Z, w.Value
		if known {
			values = nil
		}
		f.Loss.Eval(values, w.Slope, z, y, f.Width)
		kernel.Scale(u, t, w.Slope)
		for _, change := range [][]float64{change, e.tangents.change} {
			if len(change) > 0 {
				kernel.Axpy(t, f.Span(change, from, to), u)
			}
		}
		if known {
			dual.Conjugate(w.Value, u, y, f.Width)
		} else {
			e.estimateConjugate(w, u, z, y)
		}
		f.Weigh(w.Value, f.All[from:to])
		copy(w.Slope, u)
		f.Weigh(w.Slope, f.All[from:to])
		f.ClearAbsent(u, from, to)
		total[0], total[1] = total[0]+kernel.Sum(w.Value)-f.offsetShare(w.Slope, from, to), total[1]+kernel.Dot(w.Slope, u)
	})
	return total[0] / float64(f.Count), math.Sqrt(total[1] / float64(f.Count))
}

// estimateConjugate replaces the values in w by the conjugate at u. That is u·z - value at the
// slopes in w, and rises from there as the curvature says, or as if the loss turned at the target.
func (e *Expansion) estimateConjugate(w *matrix.Worker, u, z, y []float64) {
	w.Spare = kernel.Sized(w.Spare, len(z))
	e.f.Loss.Curvature(w.Spare, z, y, e.f.Width)
	kernel.Scale(w.Value, -1, w.Value)
	for i, curvature := range w.Spare {
		rise := 0.0
		if change := math.Abs(u[i] - w.Slope[i]); change > 0 {
			rise = change * min(change/curvature, math.Abs(z[i])+math.Abs(y[i]))
		}
		w.Value[i/e.f.Width] += u[i]*z[i] + rise
	}
}

// Rise is a loss's rise above its tangent at the point of expansion. The loss must have one output
// and a Lipschitz constant.
type Rise struct {
	f              *Linear
	value, damping float64
}

// Rise takes the mean at the point.
func (e *Expansion) Rise(value float64) *Rise {
	// A descent finds a row's move by dividing by its curvature, which this much leaves digits for.
	const leastDamping = 1e-9
	return &Rise{e.f, value, max(e.f.Curvature.damping, leastDamping)}
}

// At returns the rise with the margins moved, and writes each row's change in slope and its curvature.
func (r *Rise) At(slope, curvature, moved []float64) float64 {
	f, e, share := r.f, r.f.Point, 1/float64(r.f.Count)
	e.OwnSlopes()
	var total [1]float64
	f.OverMargins(total[:], func(w *matrix.Worker, total []float64, from, to int) {
		y, slope, c := f.y[from:to], slope[from:to], curvature[from:to]
		kernel.Combine(w.Z, 1, e.z[from:to], 1, moved[from:to])
		f.Loss.Curvature(c, w.Z, y, 1)
		f.Curvature.dampRows(w, c, w.Z, y, r.damping)
		f.Weigh(c, f.All[from:to])
		kernel.Scale(c, share, c)
		total[0] += f.evaluateRows(w, slope, w.Z, from, to)
		kernel.Combine(slope, share, slope, -1, e.slopes[from:to])
	})
	return total[0]*share - r.value - kernel.Dot(e.slopes, moved)
}

// AtMargins is Expand for a caller that has found the margins itself, of one output and without the
// offsets. It returns the mean, and its derivative in each margin until the next expansion.
func (e *Expansion) AtMargins(z []float64) (value float64, slopes []float64) {
	e.begin()
	copy(e.z, z)
	e.f.addOffsets(e.z, 0, len(z))
	e.anchor.skipped = nil
	value = e.f.sum.evaluateMargins(e.z)
	return value, e.slopes
}

// Margins returns a copy of every row's, with the offsets.
func (e *Expansion) Margins() []float64 {
	e.findMargins()
	return slices.Clone(e.z)
}
