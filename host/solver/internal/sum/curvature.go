package sum

import (
	"github.com/admmhost/admmhost/host/solver/internal/qp"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// Curved is a Sum that can give Newton's method its models.
type Curved interface {
	Sum
	// Expand makes a pass for the mean and its gradient, and makes x the point at which Hessians
	// are taken.
	Expand(gradient, x []float64) float64
	// Dense returns the Hessian on the entries of the request.
	Dense(Request) Estimate
}

// Request asks for a Hessian.
type Request struct {
	// Set lists entries of the variable, output by output and in rising order within each.
	Set []int32
	// Damping is the least curvature that any row is given, as a share of the most it can have.
	Damping float64
	// Care multiplies the size of the sample, if one is taken. At 0 the Hessian is exact.
	Care float64
	Seed uint64
}

// Estimate is a Hessian with what it cost.
type Estimate struct {
	H     *qp.Dense
	Exact bool
	Work  float64
}

// coupled reports whether a row's Hessian is diag(c) - ccᵀ, not diag(c).
func (l *Linear) coupled() bool { return l.loss.Traits().Coupling == loss.Simplex }

// curvature returns every margin's curvature at the last Expand, without the rows' weights.
func (l *Linear) curvature(damping float64) []float64 {
	if l.curved && l.damping == damping {
		return l.curve
	}
	l.curve, l.curved, l.damping = sized(l.curve, len(l.z)), true, damping
	var total [1]float64
	l.pass(total[:], func(_ *worker, total []float64, from, to int) {
		c := l.span(l.curve, from, to)
		l.loss.Curvature(c, l.span(l.z, from, to), l.span(l.y, from, to), l.width)
		for i := from; i < to && l.weight != nil; i++ {
			if l.weight[i] == 0 {
				clear(l.span(l.curve, i, i+1))
			}
		}
		total[0] += kernel.SumAbs(c)
	})
	floor := l.loss.Traits().Lipschitz
	switch {
	case l.coupled():
		floor = 1 / float64(l.width)
	case floor == 0:
		floor = total[0] / float64(l.n*l.width)
	}
	if floor == 0 {
		floor = 1
	}
	floor *= damping
	for i, c := range l.curve {
		if l.coupled() {
			l.curve[i] = c + floor - damping*c
		} else if c < floor {
			l.curve[i] = floor
		}
	}
	return l.curve
}

// RowWeights returns every margin's curvature at the last Expand, times its row's share of the mean.
func (l *Linear) RowWeights(damping float64) []float64 {
	weights := make([]float64, len(l.z))
	kernel.Scale(weights, 1/float64(l.n), l.curvature(damping))
	l.weigh(weights, l.all)
	return weights
}

// bend multiplies changes in the margins of rows from to to by those rows' Hessians.
func (l *Linear) bend(change []float64, from, to int) {
	c := l.span(l.curve, from, to)
	for i := 0; i < len(c) && l.coupled(); i += l.width {
		row := change[i : i+l.width]
		mean := kernel.Dot(c[i:i+l.width], row)
		for k := range row {
			row[k] -= mean
		}
	}
	kernel.Mul(change, change, c)
}

// Bend makes a pass for the exact Hessian times v. It returns the change that this makes in every
// margin's slope, for Conjugate.
func (l *Linear) Bend(product, v []float64) (slopes []float64) {
	l.curvature(0)
	l.fold(v)
	slopes, total := make([]float64, len(l.z)), l.total[:l.Size()]
	l.pass(total, func(w *worker, total []float64, from, to int) {
		rows, change := l.all[from:to], l.span(slopes, from, to)
		l.margins(change, rows)
		l.bend(change, from, to)
		copy(w.slope, change)
		l.weigh(w.slope, rows)
		l.accumulate(total, w.slope, rows)
	})
	l.unfold(product, total, 1/float64(l.n))
	return slopes
}

// Conjugate is the mean of the loss's conjugate at t·(slopes at the last Expand + change).
// The loss must be a loss.Dual, and change may be nil.
func (l *Linear) Conjugate(t float64, change []float64) float64 {
	dual := l.loss.(loss.Dual)
	var total [1]float64
	l.pass(total[:], func(w *worker, total []float64, from, to int) {
		y := l.span(l.y, from, to)
		dual.Eval(nil, w.slope, l.span(l.z, from, to), y, l.width)
		if change != nil {
			kernel.Axpy(1, l.span(change, from, to), w.slope)
		}
		kernel.Scale(w.slope, t, w.slope)
		dual.Conjugate(w.value, w.slope, y, l.width)
		l.weigh(w.value, l.all[from:to])
		total[0] += kernel.Sum(w.value)
	})
	return total[0] / float64(l.n)
}
