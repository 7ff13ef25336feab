package loss

import (
	"math"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
	"github.com/admmhost/admmhost/internal/spec"
)

// Tweedie is y·exp((1-p)·z)/(p-1) + exp((2-p)·z)/(2-p), for amounts y of 0 or more whose mean is exp(z),
// and whose variance goes as the mean to the power p, between 1 and 2. Its curvature has no bound.
func Tweedie(p float64) Loss {
	t := tweedie{a: p - 1, b: 2 - p}
	l := &entrywiseDual{entrywise{
		base:      base{atom: spec.Numbers("tweedie", p), traits: Traits{Link: LogLink}, domain: notNegative()},
		eval:      func(value, slope, z, y []float64) { t.mix(z, y, value, 1/t.a, 1/t.b, slope) },
		curvature: func(dst, z, y []float64) { t.mix(z, y, dst, t.a, t.b, nil) },
	}, t.conjugate}
	if !(p > 1 && p < 2) {
		l.err = fault.Input("loss.Tweedie: p must be between 1 and 2, not %v; for 1 use poisson, and for 2 gamma", p)
	}
	return l
}

// tweedie is made of the falling part y·exp(-a·z) and the rising part exp(b·z), where a + b = 1.
type tweedie struct{ a, b float64 }

// mix writes a combination of the parts, and the slope. Either may be nil.
func (t tweedie) mix(z, y, dst []float64, ofFalling, ofRising float64, slope []float64) {
	const largest = 709 // exponent that is finite, and so gives 0 with a target of 0
	lent := scratch.Get(2 * len(z))
	defer lent.Release()
	falling, rising := lent.Data[:len(z)], lent.Data[len(z):]
	kernel.Scale(falling, -t.a, z)
	if kernel.MaxAbs(falling) > largest {
		for i := range falling {
			if y[i] == 0 {
				falling[i] = 0
			}
		}
	}
	kernel.Scale(rising, t.b, z)
	kernel.Exp(lent.Data, lent.Data)
	kernel.Mul(falling, falling, y)
	if dst != nil {
		kernel.Combine(dst, ofFalling, falling, ofRising, rising)
	}
	if slope != nil {
		kernel.Combine(slope, -1, falling, 1, rising)
	}
}

// conjugate adds up the parts' conjugates, at values f and r of the parts with r - f = u. Any such pair
// gives an upper bound, and the one that some margin attains gives the conjugate itself.
func (t tweedie) conjugate(value, u, y []float64) {
	lent := scratch.Get(3 * len(u))
	defer lent.Release()
	logY, falling, rising := lent.Data[:len(u)], lent.Data[len(u):2*len(u)], lent.Data[2*len(u):]
	for i := range logY {
		if logY[i] = y[i]; y[i] == 0 {
			logY[i] = 1
		}
	}
	kernel.Log(logY, logY)
	t.lesserPart(value, u, logY)
	for i, lesser := range value {
		if falling[i], rising[i] = lesser+max(-u[i], 0), lesser+max(u[i], 0); y[i] == 0 {
			falling[i], rising[i] = 0, u[i]
		}
		value[i] = -falling[i]*(1+logY[i])/t.a - rising[i]/t.b
	}
	xLogX(lent.Data[len(u):])
	kernel.Combine3(value, 1, value, 1/t.a, falling, 1/t.b, rising)
}

// lesserPart solves b·log(f) + a·log(r) = b·log(y) for the lesser of f and r, by Newton's method in its
// logarithm. The left side is convex in that, so the steps fall to the root from a start above it.
func (t tweedie) lesserPart(lesser, u, logY []float64) {
	const mostSteps, tiny = 50, 1e-300
	lent := scratch.Get(3 * len(u))
	defer lent.Release()
	power, logLesser, logGreater := lent.Data[:len(u)], lent.Data[len(u):2*len(u)], lent.Data[2*len(u):]
	findGreater := func() {
		for i := range u {
			logGreater[i] = lesser[i] + math.Abs(u[i]) + tiny
		}
		kernel.Log(logGreater, logGreater)
	}
	clear(lesser)
	findGreater()
	for i := range u {
		if power[i] = t.b; u[i] < 0 {
			power[i] = t.a
		}
		logLesser[i] = min(t.b*logY[i], (t.b*logY[i]-(1-power[i])*logGreater[i])/power[i])
	}
	kernel.Exp(lesser, logLesser)
	for step, settled := 0, false; step < mostSteps && !settled; step++ {
		findGreater()
		settled = true
		for i, own := range power {
			share := lesser[i] / (lesser[i] + math.Abs(u[i]) + tiny)
			change := (own*logLesser[i] + (1-own)*logGreater[i] - t.b*logY[i]) / (own + (1-own)*share)
			// An error in the parts costs the bound only its square.
			logLesser[i], settled = logLesser[i]-change, settled && change < 1e-4
		}
		kernel.Exp(lesser, logLesser)
	}
}
