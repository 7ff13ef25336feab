package backfit

import "math"

const (
	// rent is the number of sweeps that a path loses for want of a fresh convexity before it measures one,
	// which takes about three times as many.
	rent = 8
	// usualLeast stands for the convexity's least eigenvalue until that is known.
	usualLeast = 0.25
)

// shortcut decides when the solves of a path use the bound by strong convexity, and forecasts it. A solve by
// itself never does: it would not repay the measuring.
type shortcut struct {
	convexity *convexity
	useless   bool    // the factors nearly repeat each other
	owed      float64 // sweeps that a fresh convexity would have spared
	// At the last proof: the share of the rows' curvature that was left, and the subgradient's squared
	// length over that of the sweep before it.
	share, ratio float64
}

// renew measures the convexity under the descent's curvatures, if that is due.
func (e *Engine) renew() {
	s := &e.shortcut
	if s.owed < rent || s.useless || e.Groups != nil || e.earlier == nil || e.Steps > 0 || !e.Linear.Intercept || e.Loss.Spec().HasCall() {
		return
	}
	c, passes := e.descent.measureConvexity(e.Seed)
	if e.Passes += passes; c == nil {
		*s = shortcut{useless: true}
	} else {
		*s = shortcut{convexity: c, share: 1, ratio: 0.25 / c.least}
	}
}

// forecast is about the bound after a sweep whose steps had the given squared length, and what it would be
// under a fresh convexity.
func (s *shortcut) forecast(steps float64, quadratic bool) (gap, ifFresh float64) {
	if s.convexity == nil {
		return math.Inf(1), steps / usualLeast / 2
	}
	return s.convexity.gap(steps*s.ratio, s.share, quadratic), s.convexity.gap(steps*s.ratio, 1, quadratic)
}

// shortcutGap is the bound at the current point, whose gradient has just been found, or +Inf.
func (e *Engine) shortcutGap() float64 {
	const rounding = 0x1p-46
	s, d, v := &e.shortcut, e.descent, &e.current
	if s.convexity == nil {
		return math.Inf(1)
	}
	length := d.squaredLength(s.convexity, v.Point.X2, e.gradient)
	if !e.Quadratic() {
		s.share = s.convexity.shareLeft(e.Linear.Curvature.Weighted(d.weighted, 0))
	}
	if ratio := length / d.energy(); ratio > 0 {
		s.ratio = min(ratio, 1/s.convexity.least)
	}
	return s.convexity.gap(length, s.share, e.Quadratic()) + rounding*(math.Abs(e.value)+v.Penalties)
}
