package verify

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// A proven bound rests on a conjugate, so a callback's is checked both ways: f(x) + f*(u) equals u·x
// where u is a slope of f at x, and is no less anywhere else.

// conjugate checks that of a callback prox. The second u is stretched, which shows a domain that is too wide.
func (t proxTrial) conjugate() *Finding {
	h, known := t.h.(prox.Dual)
	if !known || !h.Spec().HasCall() {
		return nil
	}
	u := combine(1/t.step, t.v, -1/t.step, t.p)
	kernel.Scale(u, h.Shrink(u, t.cols), u)
	want := kernel.Dot(u, t.p) - t.value
	allowed := inexact * (length(u)*length(t.v) + math.Abs(t.value))
	if got := h.Conjugate(u, t.cols); !(math.Abs(got-want) <= allowed) {
		return failed("conjugate", "Conjugate is %.6g at u = %s, but u·x - Value(x) is greatest at x = %s, where it is %.6g",
			got, brief(u), brief(t.p), want)
	}
	for _, stretch := range [...]float64{1.01, 3, -3} {
		stretched := combine(stretch, u, 0, u)
		got, far := h.Conjugate(stretched, t.cols), 100*t.step
		x := t.prox(make([]float64, len(u)), combine(1, t.p, far, stretched), far)
		value := h.Value(x, t.cols)
		if least := kernel.Dot(stretched, x) - value; got < least-allowed-inexact*(length(stretched)*length(x)+math.Abs(value)) {
			return failed("conjugate", "Conjugate is %.6g at u = %s, but u·x - Value(x) reaches %.6g; return +Inf where that has no bound",
				got, brief(stretched), least)
		}
	}
	return nil
}

// lossConjugate checks that of a callback loss, at the slopes of z and at stretched ones.
func lossConjugate(l loss.Loss, f field, z, y []float64) *Finding {
	dual, known := l.(loss.Dual)
	if !known || !l.Spec().HasCall() {
		return nil
	}
	at := f.sample(z)
	got := make([]float64, len(at.value))
	for _, stretch := range [...]float64{1, 1.5, -1.5} {
		u := combine(stretch, at.gradient, 0, z)
		dual.Conjugate(got, u, y, f.width)
		x := combine(1, z, 10*(stretch-1), at.gradient)
		for i, value := range f.sample(x).value {
			product := kernel.Dot(f.row(u, i), f.row(x, i))
			least, allowed := product-value, inexact*(math.Abs(product)+math.Abs(value))+1e-12
			if got[i] < least-allowed || stretch == 1 && got[i] > least+allowed {
				return failed("conjugate", "Conjugate is %.6g at u = %s, but u·z - loss is %.6g at %s; it must be the greatest such value, or +Inf",
					got[i], brief(f.row(u, i)), least, f.at(i, f.row(x, i)))
			}
		}
	}
	return nil
}
