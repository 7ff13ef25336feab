package datafit

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// Curvature is each row's Hessian at the point of expansion.
type Curvature struct {
	f       *Linear
	byRow   []float64 // without the row weights
	known   bool
	damping float64 // in byRow
}

// damped returns every margin's curvature, without the row weights.
func (c *Curvature) damped(damping float64) []float64 {
	f := c.f
	if f.Point.findMargins(); c.known && c.damping == damping {
		return c.byRow
	}
	c.byRow, c.known, c.damping = kernel.Sized(c.byRow, f.Held*f.Width), true, damping
	f.sum.curvatures(c.byRow, damping)
	return c.byRow
}

func (by rowSum) curvatures(dst []float64, damping float64) {
	f, c := by.f, by.f.Curvature
	bounded := f.Loss.Traits().Lipschitz > 0
	var total [1]float64
	f.OverMargins(total[:], func(w *matrix.Worker, total []float64, from, to int) {
		own, z, y := f.Span(dst, from, to), f.Point.marginsOf(w, from, to), f.chunkTargets(w, from, to)
		f.Loss.Curvature(own, z, y, f.Width)
		if f.ClearAbsent(own, from, to); bounded {
			c.dampRows(w, own, z, y, damping)
		} else {
			total[0] += kernel.SumAbs(own)
		}
	})
	if !bounded {
		raise(dst, damping, total[0]/float64(f.Count*f.Width))
	}
}

// raise damps curvatures that have no upper bound, by adding a share of their mean. Mixing with the mean would lower
// the largest, and so lengthen a step that was too long.
func raise(own []float64, damping, mean float64) { kernel.Lift(own, 1, own, damping*cmp.Or(mean, 1)) }

// dampRows damps some rows under a loss with a Lipschitz constant. A robust loss is mixed with the
// parabolas that are least at the targets, so that a row on a straight part is held the more, the
// nearer it is to the turn. Full damping then makes a step of reweighted least squares.
func (c *Curvature) dampRows(w *matrix.Worker, own, z, y []float64, damping float64) {
	most := c.f.Loss.Traits().Lipschitz
	if damping > 0 && c.f.Cornered {
		c.dampCorner(w, own, z, y, damping)
		return
	}
	if damping == 0 || !c.robust() {
		c.mix(own, damping, most)
		return
	}
	c.f.Loss.Eval(nil, w.Slope, z, y, c.f.Width)
	for i, slope := range w.Slope {
		secant := slope / (z[i] - y[i])
		if !(secant > 0 && secant < most) {
			secant = most
		}
		own[i] = (1-damping)*max(own[i], 0) + damping*secant
	}
}

// mix moves the curvatures towards the most that they can be. Class probabilities stay such.
func (c *Curvature) mix(own []float64, damping, most float64) {
	if c.f.Coupled {
		most = 1 / float64(c.f.Width)
	}
	kernel.Lift(own, 1-damping, own, damping*most)
}

// robust reports whether the loss is one of regression that flattens away from its target, as Huber's does.
func (c *Curvature) robust() bool {
	traits := c.f.Loss.Traits()
	return traits.Targets == loss.Numbers && traits.Link == "" && traits.Lipschitz > 0 && !traits.Quadratic && !c.f.Coupled
}

// StartsStraight reports whether most rows lie on a straight part of the loss while the weights are 0.
func (c *Curvature) StartsStraight() bool {
	if traits := c.f.Loss.Traits(); traits.Targets != loss.TwoClasses || traits.Lipschitz == 0 {
		return c.robust()
	}
	curvature := []float64{0}
	c.f.Loss.Curvature(curvature, []float64{0}, []float64{1}, 1)
	return curvature[0] == 0
}

// Weighted returns every margin's curvature times its row's share of the mean. It may use storage.
func (c *Curvature) Weighted(storage []float64, damping float64) []float64 {
	damped := c.damped(damping)
	weights := kernel.Sized(storage, len(damped))
	kernel.Scale(weights, 1/float64(c.f.Count), damped)
	c.f.Weigh(weights, c.f.All)
	return weights
}

// diagonals returns the diagonal of each row's Hessian, without the row weights. It may use storage.
func (c *Curvature) diagonals(storage []float64, damping float64) []float64 {
	own := c.damped(damping)
	storage = append(storage[:0], own...)
	if c.f.Coupled {
		kernel.AxpyMul(-1, own, own, storage)
	}
	return storage
}

// multiplyRows multiplies the changes in the margins of rows from to to, in w.Z, by those rows'
// Hessians, and leaves the result in w.Slope too, with the row weights.
func (c *Curvature) multiplyRows(w *matrix.Worker, from, to int) {
	f, own := c.f, c.f.Span(c.byRow, from, to)
	for i := 0; i < len(own) && f.Coupled; i += f.Width {
		centreScores(w.Z[i:i+f.Width], own[i:i+f.Width])
	}
	kernel.Mul(w.Z, own, w.Z)
	copy(w.Slope, w.Z)
	f.Weigh(w.Slope, f.All[from:to])
}

// centreScores takes from a row's scores their mean under the probabilities. Counted from the class that
// is likelier than not, or else the first, a shift common to all gives exactly 0, and that class's small remainder keeps its digits.
func centreScores(scores, probabilities []float64) {
	scores = scores[:len(probabilities)]
	bits := math.Float64bits(scores[0])
	for c, p := range probabilities {
		if own := math.Float64bits(scores[c]); p > 0.5 {
			bits = own // with no branch to mispredict
		}
	}
	origin, mean := math.Float64frombits(bits), 0.0
	for c, p := range probabilities {
		mean += p * (scores[c] - origin)
	}
	for c := range scores {
		scores[c] = (scores[c] - origin) - mean
	}
}

// Multiply makes a pass for the exact Hessian times v. It returns the change that this makes in
// every margin's slope, which is for Conjugate and lasts until the next Hessian.
func (c *Curvature) Multiply(product, v []float64) []float64 {
	return c.f.sum.multiply(product, v, 0, true)
}

// MultiplyMove makes a pass for Xᵀ times the rows' exact Hessians times a move of their margins, which it spoils.
func (c *Curvature) MultiplyMove(product, move []float64) {
	f := c.f
	c.damped(0)
	f.OverMargins(nil, func(w *matrix.Worker, _ []float64, from, to int) {
		copy(w.Z, f.Span(move, from, to))
		c.multiplyRows(w, from, to)
		kernel.Scale(f.Span(move, from, to), 1/float64(f.Count), w.Slope)
	})
	f.products.SumRows(product, move)
}

// multiply makes a pass. The slopes' changes replace the curvatures.
func (by rowSum) multiply(product, v []float64, damping float64, wantChange bool) []float64 {
	f, c := by.f, by.f.Curvature
	c.damped(damping)
	f.products.Fold(v)
	f.Pass(product, func(w *matrix.Worker, total []float64, from, to int) {
		chunk := f.products.Chunk(w, from, to)
		f.products.Margins(chunk, w.Z, f.All[from:to])
		if c.multiplyRows(w, from, to); wantChange {
			copy(f.Span(c.byRow, from, to), w.Z)
		}
		f.products.Accumulate(chunk, total, w.Slope, f.All[from:to])
	})
	if f.products.Unfold(product, product, 1/float64(f.Count)); !wantChange {
		return nil
	}
	c.known = false
	return c.byRow
}

// Shift is Multiply for a step in the intercepts alone, and reads no row. It takes the exact product
// from the intercepts' residual, and moves every other entry of that away from 0 by the most that
// its product could be, by Cauchy and Schwarz.
func (c *Curvature) Shift(residual, step []float64) []float64 {
	f := c.f
	c.damped(0)
	total := make([]float64, 2*f.Width)
	f.OverMargins(total, func(w *matrix.Worker, total []float64, from, to int) {
		for filled := copy(w.Z, step); filled < len(w.Z); filled *= 2 {
			copy(w.Z[filled:], w.Z[:filled])
		}
		c.multiplyRows(w, from, to)
		copy(f.Span(c.byRow, from, to), w.Z)
		matrix.AddRows(total[:f.Width], w.Slope)
		kernel.Mul(w.Slope, w.Slope, w.Z)
		matrix.AddRows(total[f.Width:], w.Slope)
	})
	kernel.Scale(total, 1/float64(f.Count), total)
	kernel.Axpy(-1, total[:f.Width], residual[f.Features*f.Width:])
	sizes, roots := total[f.Width:], f.Sizes.Roots()[:f.Features]
	for k, meanSquare := range sizes {
		sizes[k] = math.Sqrt(meanSquare)
	}
	if f.Width == 1 {
		kernel.Enlarge(residual[:f.Features], sizes[0], roots)
	} else {
		for j, root := range roots {
			kernel.Enlarge(f.Span(residual, j, j+1), root, sizes)
		}
	}
	c.known = false
	return c.byRow
}
