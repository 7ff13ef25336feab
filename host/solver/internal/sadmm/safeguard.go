package sadmm

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/method"
)

// watched are the variables of a method that a safeguard reads and sets back.
type watched struct {
	snapshot         *method.Point
	full, multiplier method.Vector // the gradient at the snapshot, and the estimate of the dual solution
	restart          func(from *method.Point, multiplier method.Vector)
}

// safeguard chooses L2 where the user has not: it follows the curvature measured at the snapshots,
// and on a rise of the loss goes back and shortens the step for good.
type safeguard struct {
	*stepper
	watched
	margin      float64       // over the measured curvature
	first, last float64       // the objective at the first snapshot, and the loss at the latest
	violation   float64       // at the first snapshot
	good        *method.Point // the latest snapshot that passed
	goodFull    method.Vector // the gradient there
	least       float64       // L2 to which measuring may lead
	goodDual    method.Vector
	unmeasured  float64 // steps since the curvature was measured
}

func newSafeguard(s *stepper, w watched) *safeguard {
	g := &safeguard{stepper: s, watched: w, margin: 1, first: math.NaN(), good: s.newPoint(), goodDual: s.vector(s.DualSize), goodFull: s.vector(s.Size), least: s.lipschitz / 1000}
	s.carry(&g.margin, &g.first, &g.last, &g.unmeasured, &g.least, &g.violation)
	g.keep()
	return g
}

func (g *safeguard) keep() {
	g.good.Set(g.snapshot)
	g.goodDual.Set(g.multiplier)
}

// review judges a new snapshot by the loss there, and sets L2 for the epoch. Age counts the
// epochs since the method last began.
func (g *safeguard) review(value, age float64) {
	if math.IsNaN(g.first) {
		m := g.measure(g.snapshot)
		g.first, g.last, g.violation = value+m.Penalties, value, m.Violation
	}
	if g.rose(value, age) && g.backOff() {
		g.takeSnapshot(g.full, g.snapshot.X2)
		return
	}
	secant := g.secant()
	g.last = value
	g.keep()
	g.goodFull.Set(g.full)
	const stepsBetweenMeasures = 200
	quadratic := g.Quadratic()
	if g.unmeasured += float64(g.length); !quadratic && (g.unmeasured >= stepsBetweenMeasures || g.Epoch < 10) {
		g.unmeasured = 0
		measured := measureCurvature(g.stepper, g.Fit, g.snapshot.X2.Entries(), localProbe*(g.typicalWeight+g.snapshot.X2.Norm()), 4)
		g.lipschitz = max(g.lipschitz/2, g.least, g.margin*measured)
	}
	if secant > g.lipschitz && g.Epoch > 1 {
		g.lipschitz, g.least = 2*secant, max(g.least, secant/2)
	}
}

// measure evaluates a copy of the point, under the present multipliers.
func (g *safeguard) measure(p *method.Point) instance.Measures {
	copied := g.NewIterate()
	copied.Set(instance.Iterate{X1: p.X1.Entries(), X2: p.X2.Entries(), Dual: g.multiplier.Entries()})
	return g.Measure(copied)
}

// secant is a curvature that the sum has somewhere between the last two snapshots. It sees what a
// measure at one point misses, such as the corner of a hinge.
func (g *safeguard) secant() float64 {
	change, other := g.gradient, g.spare.Slice(0, g.Size)
	change.Combine(1, g.full, -1, g.goodFull)
	other.Combine(1, g.snapshot.X2, -1, g.good.X2)
	along := change.Dot(other)
	if !(along > 1e-12*math.Abs(g.last)) { // which is rounding
		return 0
	}
	other.Set(change)
	g.metric.whiten(other.Entries())
	return change.Dot(other) / along
}

// rose allows for constraints that the start does not meet, which may have to raise the loss far
// at first. That is no excuse where the curvature on the way was far above L2, or for more
// than the multipliers say that meeting the constraints costs.
func (g *safeguard) rose(value, age float64) bool {
	const far, margin = 100, 2
	if !(g.violation > 0) {
		return !(value <= max(g.last, g.first+0.1*math.Abs(g.first)))
	}
	size := max(math.Abs(g.first), math.Abs(g.last))
	switch {
	case value <= max(g.first, g.last+size):
		return false
	case !(value <= far*size) && (age > 1 || !kernel.Finite(value) || g.secant() > far*g.lipschitz):
		return true
	}
	return value-g.last > margin*math.Abs(g.measure(g.good).Slack)
}

// backOff reports false once shortening has clearly not helped.
func (g *safeguard) backOff() bool {
	if g.margin > 1e12 {
		return false
	}
	g.margin, g.lipschitz = 2*g.margin, 2*g.lipschitz
	g.multiplier.Set(g.goodDual)
	g.restart(g.good, g.goodDual)
	return true
}
