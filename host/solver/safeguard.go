package solver

import "math"

// safeguard chooses L2 where the user has not: it follows the curvature measured at the snapshots,
// and on a rise of the loss goes back and shortens the step for good.
type safeguard struct {
	*accSADMM
	margin      float64 // over the measured curvature
	first, last float64 // the objective at the first snapshot, and the loss at the latest
	good        *point  // the latest snapshot that passed
	goodDual    []float64
	unmeasured  int // steps since the curvature was measured
}

func newSafeguard(a *accSADMM) *safeguard {
	g := &safeguard{accSADMM: a, margin: 1, first: math.NaN(), good: a.newPoint(), goodDual: a.vector(a.dualSize)}
	g.keep()
	return g
}

func (g *safeguard) keep() {
	copy(g.good.all, g.snapshot.all)
	copy(g.goodDual, g.multiplier)
}

// review judges a new snapshot by the loss there, and sets L2 for the epoch.
func (g *safeguard) review(value float64) {
	if math.IsNaN(g.first) {
		start := g.newIterate()
		start.set(iterate{g.snapshot.x1, g.snapshot.x2, g.dual})
		g.first, g.last = value+g.measure(start).penalties, value
	}
	if g.rose(value) && g.backOff() {
		g.takeSnapshot(g.full, g.snapshot.x2)
		return
	}
	g.last = value
	g.keep()
	const stepsBetweenMeasures = 200
	quadratic := g.linear != nil && g.Loss.Traits().Quadratic
	if g.unmeasured += g.length; !quadratic && (g.unmeasured >= stepsBetweenMeasures || g.run.epoch < 10) {
		g.unmeasured = 0
		g.lipschitz = max(g.lipschitz/2, g.margin*g.measureCurvature(g.sum, g.snapshot.x2, 4))
	}
}

// rose allows for constraints, which may have to raise the loss far above its start.
func (g *safeguard) rose(value float64) bool {
	if g.constrained() {
		return !(value <= 100*max(math.Abs(g.first), math.Abs(g.last))) && (g.age > 1 || !finite(value))
	}
	return !(value <= max(g.last, g.first+0.1*math.Abs(g.first)))
}

// backOff reports false once shortening has clearly not helped.
func (g *safeguard) backOff() bool {
	if g.margin > 1e12 {
		return false
	}
	g.margin, g.lipschitz = 2*g.margin, 2*g.lipschitz
	copy(g.multiplier, g.goodDual)
	g.restart(g.good, g.goodDual)
	return true
}
