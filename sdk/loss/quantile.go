package loss

import (
	"cmp"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/spec"
)

// Quantile is the pinball loss max(tau·r, (tau - 1)·r) of r = y - z. At a width of 0 it is exact. Any
// other, in the units of y, rounds its corner: it is then s·r - width·s²/2, with s = r/width clipped to [tau - 1, tau].
func Quantile(tau, width float64) Loss {
	var outside error
	if !(tau > 0 && tau < 1) {
		outside = fault.Input("loss.Quantile: tau must be between 0 and 1, not %v", tau)
	}
	atom, err := spec.Numbers("quantile", tau, width), cmp.Or(outside, spec.NonNegative("loss.Quantile", "width", width))
	e := envelope{width: width, least: -tau, most: 1 - tau}
	if width == 0 {
		return newKinked(e, atom, err)
	}
	return e.loss(atom, err)
}
