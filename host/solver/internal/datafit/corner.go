package datafit

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/sdk/loss"
)

// WithCorner is a rounded kinked loss on the same rows and variable, with y in place of the Targets.
func (f *Linear) WithCorner(rounded loss.Loss, y []float64) *Linear {
	g := NewLinear(f.Dataset, rounded)
	g.y, g.origin, g.Cornered = y, f.origin, true
	return g
}

// dampCorner damps each row outside the corner by the inverse square of its distance, as a barrier would.
// The rows that a step is about to bring in then hold it back, and the many far ones do not.
func (c *Curvature) dampCorner(w *matrix.Worker, own, z, y []float64, damping float64) {
	most := c.f.Loss.Traits().Lipschitz
	c.f.Loss.Eval(nil, w.Slope, z, y, c.f.Width)
	for i, slope := range w.Slope {
		// The slopes span about 1, so this counts half-widths from the middle. It is NaN without a target.
		if far := 1 + 2*math.Abs((z[i]-y[i])*most-slope); far >= 1 {
			own[i] += damping * (most - own[i]) / (far * far) // a row inside has the most already
		}
	}
}
