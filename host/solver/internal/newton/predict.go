package newton

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
)

// solution is where a solve of a path ended.
type solution struct {
	entries  []int32 // rising; all others are 0
	x        []float64
	strength float64 // the greatest l1 term
}

func (it *iteration) solution() solution {
	s := solution{entries: it.set.entries, x: it.set.gather(it.current.Point.X2)}
	for _, term := range it.Separable {
		s.strength = max(s.strength, term.L1)
	}
	return s
}

// predict takes a path's first step along the line through its last two solutions. That comes as near as a
// Newton step with a fresh Hessian would, and needs no model.
func (n *Newton) predict() {
	const farthest = 2 // times the last move
	before, last := n.solutions[0], n.solutions[1]
	if n.Steps > 0 || before.strength == 0 {
		return
	}
	ahead := math.Log(n.solution().strength/last.strength) / math.Log(last.strength/before.strength)
	if !(ahead > 0 && ahead < farthest) {
		return
	}
	point, linear := n.current.Point, 0.0
	trial := instance.Iterate{X1: n.spare.X1, X2: n.spare.X2, Dual: point.Dual}
	clear(trial.X2)
	for _, i := range n.set.entries {
		x, term := point.X2[i], n.TermOf(int(i))
		move := x
		if at, found := slices.BinarySearch(before.entries, i); found {
			move -= before.x[at]
		}
		next := min(max(x+ahead*move, term.Lower), term.Upper)
		if next*x <= 0 && term.L1 > 0 && term.Lower <= 0 && term.Upper >= 0 {
			next = 0
		}
		trial.X2[i], linear = next, linear+n.gradient[i]*(next-x)+term.Value(next)-term.Value(x)
	}
	if linear < 0 && kernel.Finite(linear) {
		n.takeStep(trial, -linear)
	}
}
