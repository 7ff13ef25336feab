package backfit

import (
	"reflect"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// solution is a solve's weights and intercept, with its margins and the strength of its penalty.
type solution struct {
	x, z     []float64
	strength float64
}

// inherit sees whether this is the next point of a path: the same loss, from where the last solve ended.
func (e *Engine) inherit(last *Engine, start []float64) {
	if last == nil || last.Linear.Design != e.Linear.Design || !e.Warm || !reflect.DeepEqual(e.Loss.Spec(), last.Loss.Spec()) ||
		!slices.Equal(start[:e.Weights], last.current.Point.X2[:e.Weights]) {
		e.descent.curvature = nil
		return
	}
	e.Linear, e.Fit = last.Linear, last.Linear
	e.rate, e.shortcut, e.earlier = last.rate, last.shortcut, &solution{last.current.Point.X2, slices.Clone(e.z), strength(last.Penalties)}
}

// predict goes on along the line through the last two solutions, as a lasso's path does between the
// points where a weight comes or goes. It reports whether that is better than the start, and then leaves
// the loss expanded there.
func (e *Engine) predict(last *Engine) bool {
	const furthest = 2 // times the last step
	if last.earlier == nil {
		return false
	}
	v, from, to := &e.current, last.earlier, e.earlier
	share := (strength(e.Penalties) - to.strength) / (to.strength - from.strength)
	if !(share > 0 && share < furthest) {
		return false
	}
	x, atStart := v.Point.X2, last.value+e.Measure(v.Point).Penalties
	copy(e.spare, x)
	// The margins lie on a line too, which spares a pass. A weight that overshoots 0 is left to the first sweep.
	if kernel.Combine(x, 1+share, to.x, -share, from.x); e.Separable.Bounded() {
		e.confine(x)
		e.expand()
	} else {
		kernel.Combine(e.z, 1+share, to.z, -share, from.z)
		e.evaluate()
	}
	if v.Objective < atStart {
		return true
	}
	copy(x, e.spare)
	return false
}
