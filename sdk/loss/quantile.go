package loss

import (
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/spec"
)

// Quantile is the pinball loss max(tau·r, (tau - 1)·r) of r = y - z, with its corner rounded over
// the given width, in the units of y. It is s·r - width·s²/2, with s = r/width clipped to [tau - 1, tau].
func Quantile(tau, width float64) Loss {
	err := spec.Positive("loss.Quantile", "width", width)
	if !(tau > 0 && tau < 1) {
		err = fault.Input("loss.Quantile: tau must be between 0 and 1, not %v", tau)
	}
	return envelope{width: width, least: -tau, most: 1 - tau}.loss(spec.Numbers("quantile", tau, width), err)
}
