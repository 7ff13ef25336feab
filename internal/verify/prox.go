package verify

import (
	"cmp"
	"fmt"
	"iter"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

// inexact is the relative error that a prox may have, since it may come from an iteration.
const inexact = 1e-5

func (c *checker) prox(h prox.Function, rows, cols int) {
	if h == nil {
		return
	}
	c.piece("prox", h.Spec(), func() error { return h.Check(rows, cols) }, func(round int) *Finding {
		if rows*cols == 0 {
			return nil
		}
		return c.proxAt(h, c.gaussian(rows*cols, 2*scale(round)*scale(round)), cols, round)
	})
}

// proxNear tries h at points as large as x, unless the quick check has seen that size.
func (c *checker) proxNear(h prox.Function, x []float64, cols int) {
	if h == nil {
		return
	}
	c.piece("prox", h.Spec(), func() error { return nil }, func(round int) *Finding {
		size := kernel.MaxAbs(x)
		if size == 0 || size > 0.5 && size < covered {
			return nil
		}
		// Some of these points lie further out than the answer, where overflow is no fault.
		if found := c.proxAt(h, c.gaussian(len(x), size), cols, round); found != nil && found.Check != "values" {
			return found
		}
		return nil
	})
}

func (c *checker) proxAt(h prox.Function, v []float64, cols, round int) *Finding {
	t := proxTrial{h: h, cols: cols, v: v, step: 0.7, argument: make([]float64, len(v))}
	// A step that suits the penalty's size moves v, but not all the way.
	if value := math.Abs(h.Value(v, cols)); value > 0 && finite(value) {
		t.step = [...]float64{0.2, 0.03, 0.7, 0.2}[round%4] * kernel.Dot(v, v) / value
	}
	t.p = t.prox(make([]float64, len(v)), v, t.step)
	t.value = h.Value(t.p, cols)
	if !finite(t.p...) || !finite(t.value) {
		return failed("values", "%s gives %s, where Value is %v; both must be finite", t, brief(t.p), t.value)
	}
	return cmp.Or(t.optimal(c.rivals(t)), t.consistent(), t.conjugate())
}

// proxTrial is one call of a prox: p is its answer at v.
type proxTrial struct {
	h           prox.Function
	cols        int
	v, p        []float64
	step, value float64
	argument    []float64 // the copy that a prox is given, and may spoil
}

func (t proxTrial) String() string {
	return fmt.Sprintf("Prox at v = %s, step = %.3g", brief(t.v), t.step)
}

// prox overwrites dst with the prox at v, which may be dst itself.
func (t proxTrial) prox(dst, v []float64, step float64) []float64 {
	copy(t.argument, v)
	clear(dst)
	t.h.Prox(dst, t.argument, t.cols, step)
	return dst
}

// rivals are points at which h is finite: the prox's other answers, and for a penalty any point.
// Each overwrites the last, since together they would take gigabytes at millions of weights.
func (c *checker) rivals(t proxTrial) iter.Seq[[]float64] {
	point, noise := make([]float64, len(t.v)), make([]float64, len(t.v))
	mix := func(a float64, x []float64, b float64, y []float64) []float64 {
		kernel.Combine(point, a, x, b, y)
		return point
	}
	answer := func(v []float64) []float64 { return t.prox(point, v, t.step) }
	size, constraint := length(t.v)/math.Sqrt(float64(len(t.v))), t.h.Traits().Constraint
	return func(yield func([]float64) bool) {
		for range c.depth.choose(1, 3) {
			c.fillGaussian(noise, size)
			if !yield(answer(noise)) || !yield(answer(mix(1, t.v, 0.01, noise))) || !yield(answer(mix(1, t.v, -0.01, noise))) {
				return
			}
			if !constraint && (!yield(mix(1, t.p, 0.01, noise)) || !yield(mix(1, t.p, -0.01, noise))) {
				return
			}
		}
		if constraint {
			_ = yield(answer(mix(0.9, t.v, 0, t.v))) && yield(answer(mix(1.1, t.v, 0, t.v)))
			return
		}
		for _, share := range [...]struct{ p, v float64 }{{0.9, 0.1}, {1.1, -0.1}, {0.98, 0}, {1.02, 0}} {
			if !yield(mix(share.p, t.p, share.v, t.v)) {
				return
			}
		}
	}
}

// optimal requires that (v - p)/step is a subgradient of h at p, as it is just when p is the prox.
func (t proxTrial) optimal(rivals iter.Seq[[]float64]) *Finding {
	residual, move := combine(1, t.v, -1, t.p), make([]float64, len(t.p))
	residualLength, pLength, vSquared := length(residual), length(t.p), kernel.Dot(t.v, t.v)
	for q := range rivals {
		value := t.h.Value(q, t.cols)
		if !finite(value) {
			return failed("values", "Value is %v at %s; it must be finite there, or else set Constraint", value, brief(q))
		}
		kernel.Combine(move, 1, q, -1, t.p)
		allowed := inexact*residualLength*(pLength+length(q)) + 1e-10*(vSquared+t.step*(math.Abs(value)+math.Abs(t.value)))
		if t.step*(value-t.value) >= kernel.Dot(residual, move)-allowed {
			continue
		}
		if middle := t.h.Value(combine(0.5, t.p, 0.5, q), t.cols); t.step*(middle-(value+t.value)/2) > allowed {
			return failed("convexity", "Value is not convex: it is %.6g midway between points where it is %.6g and %.6g", middle, t.value, value)
		}
		if t.h.Traits().Constraint && value == t.value {
			return failed("prox", "%s gives %s, which is not the nearest point of a convex set: "+
				"a step towards its answer for another v comes nearer", t, brief(t.p))
		}
		return failed("prox", "%s gives %s, which is not the minimiser of step·Value(x) + ‖x - v‖²/2 for a convex Value; "+
			"see that Prox uses step, and the same weights as Value", t, brief(t.p))
	}
	return nil
}

// consistent requires that twice as far from p, twice the step leads back to p, as with any convex h.
func (t proxTrial) consistent() *Finding {
	far := combine(2, t.v, -1, t.p)
	miss := floats.Distance(t.prox(far, far, 2*t.step), t.p, 2)
	if miss <= 10*inexact*(length(t.v)+length(t.p)) {
		return nil
	}
	return failed("prox", "%s gives p = %s, but at 2v - p with twice the step it misses p by %.3g; "+
		"so it is not the prox of a convex function, or the nearest point of a convex set", t, brief(t.p), miss)
}
