package subproblem

import (
	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
)

// expansion is the point about which a descent last expanded the loss. Far from the optimum a Newton
// step cuts the gap only to a third, however well its model is solved. So does one sweep, if the loss
// is expanded anew for it.
type expansion struct {
	d            *descent
	h            *hessian.Columns
	x            []float64
	moved, slope []float64 // by row, since the origin
	step, trial  []float64 // by row; step is the move since this point
	value        float64   // of the model with the true loss, which is 0 at the origin
}

func (e *expansion) begin(d *descent) {
	e.d, e.h, e.x, e.value = d, d.h.(*hessian.Columns), append(e.x[:0], d.Origin...), 0
	slopes, _, _ := e.h.ByRow()
	for _, v := range []*[]float64{&e.moved, &e.slope, &e.step, &e.trial} {
		*v = kernel.Sized(*v, len(slopes))
	}
	clear(e.moved)
	clear(e.slope)
}

// strayed reports whether the margins have gone so far from the point that its curvatures are off.
func (e *expansion) strayed() bool {
	slopes, _, inverse := e.h.ByRow()
	kernel.Combine(e.trial, 1, slopes, -1, e.slope)
	kernel.Mul(e.step, e.trial, inverse)
	kernel.Mul(e.trial, e.trial, e.step)
	return kernel.Dot3(e.trial, e.step, e.step) > mostMarginMove*mostMarginMove*kernel.Sum(e.trial)
}

// renew expands the loss about x, once strayed has found the step. If the true model has risen, it
// first goes part of the way back, and then reports false.
func (e *expansion) renew() (whole bool) {
	d, way := e.d, &e.d.subspace
	slopes, curvature, inverse := e.h.ByRow()
	if way.moving { // the last change stays one in the margins, while their curvature changes
		kernel.Mul(way.last.followed[:len(slopes)], way.last.followed, inverse)
	}
	for try := 1; ; try++ {
		kernel.Combine(e.trial, 1, e.moved, 1, e.step)
		value := d.Loss.At(e.slope, curvature, e.trial) + e.linearPart()
		if d.work += 12 * float64(len(slopes)); value <= e.value || try == mostHalvings {
			e.value, whole = value, try == 1
			break
		}
		kernel.Scale(e.step, 0.5, e.step)
		kernel.Combine(d.x, 0.5, d.x, 0.5, e.x)
	}
	e.x, e.moved, e.trial = append(e.x[:0], d.x...), e.trial, e.moved
	clear(e.step)
	copy(slopes, e.slope)
	d.work += e.h.Recurve(d.x, d.Origin)
	if d.confine(); way.moving {
		kernel.Mul(way.last.followed[:len(slopes)], way.last.followed, curvature)
	}
	way.before.set(d.now())
	way.moving = way.moving && whole
	return whole
}

// linearPart is the model without its curvature.
func (e *expansion) linearPart() (total float64) {
	d := e.d
	for i, x := range d.x {
		total += d.Gradient[i]*(x-d.Origin[i]) + d.Separable[i].Value(x) - d.Separable[i].Value(d.Origin[i])
	}
	return total
}

// secant is Δ times the change in the gradient along it, once strayed has found the step.
func (e *expansion) secant() float64 {
	slopes, _, _ := e.h.ByRow()
	return kernel.Dot(e.moved, slopes) + kernel.Dot(e.step, slopes)
}
