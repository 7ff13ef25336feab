package newton

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/rowdual"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// ascends reports whether a ridge's first step should be by dual coordinate ascent. That takes a loss that
// is cheap for one row at a time, and sparse rows that are far from dependent: the columns must be several times
// as many as the rows that keep some curvature, which are about a quarter of a classifier's.
func (n *Newton) ascends() bool {
	if n.Steps > 0 || n.plan != byProducts || !n.Linear.Sparse || n.Cols > 1 || !n.Linear.RowByRow() || n.Linear.Cornered {
		return false
	}
	const wide = 3
	rows := n.Linear.Count
	if n.Loss.Traits().Targets == loss.TwoClasses {
		rows /= 4
	}
	_, atom := n.Loss.(loss.Dual)
	return n.Weights > wide*rows && atom && !n.Loss.Spec().HasCall() && n.Loss.Traits().Lipschitz > 0 &&
		n.Peers() == nil && !n.OnDisk() && n.HasRoomFor(80*float64(n.Linear.Held))
}

// ascend goes on until the gap is about closed, or the ascent has slowed. Newton's steps do the rest.
func (n *Newton) ascend() {
	const roundGain = 3 // the least by which a round cuts the gap that it saw
	point, ridge := n.current.Point, n.products.cg.Ridge[:n.Weights]
	// The slopes' own weights are -gradient/ridge. Their multiple that is nearest the point suits a warm start.
	own := n.spare.X2[:n.Weights]
	kernel.Reciprocal(own, ridge, 0)
	multiple := min(-kernel.Dot(n.gradient[:n.Weights], point.X2)/kernel.Dot3(own, n.gradient, n.gradient), 1)
	s := rowdual.NewSmooth(n.Linear, n.Separable, multiple, point.X2, n.Seed)

	// The more columns there are for each row, the longer it takes conjugate gradients.
	patience := min(max(ascentPatience*float64(n.Weights)/float64(n.Linear.Count), leastAscent), mostAscent) / float64(n.Team.Size())
	least, marked, markedAt := math.Inf(1), math.Inf(1), 0.0
	for passes := 0.0; !n.Stopped() && !(n.MaxPasses > 0 && n.Passes+passes > n.MaxPasses); {
		gap := s.Round(n.Stopped)
		passes, least = s.Work/n.Fit.Work(), min(least, gap)
		if !(gap > roundGain*n.Goal(s.Objective())) {
			break
		}
		if passes > 2*markedAt {
			if passes > patience && !(least < slowAscent*marked) {
				break
			}
			marked, markedAt = least, passes
		}
	}
	n.Passes += s.Work / n.Fit.Work()

	trial := instance.Iterate{X1: n.spare.X1, X2: n.spare.X2, Dual: point.Dual}
	s.WritePoint(trial.X2)
	value, measured := n.expand(trial.X2), n.Measure(trial)
	if gain := n.value + n.current.Penalties - value - measured.Penalties; gain > 0 {
		n.current.Point, n.spare, n.current.Measures, n.value, n.length = trial, point, measured, value, 2*gain
	} else {
		n.expand(point.X2)
	}
}
