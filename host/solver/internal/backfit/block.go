package backfit

import (
	"math"

	"github.com/admmhost/admmhost/sdk/prox"
)

// block is the quadratic model in one factor's weights and the intercept. The indicators of a complete
// factor add up to the intercept's column, so only the penalty decides how the two share a common
// effect, and moving one at a time would take thousands of sweeps to find out.
type block struct {
	// By code, so that the first is for the rows without a level:
	slopes, curvatures []float64 // of the model, in those rows' margins
	moves              []float64 // of those margins
	// By level:
	x, next, scale []float64
	terms          []prox.Scalar
	// ridge is added to every term's, and may be infinite. The intercept moves only if the block shifts.
	ridge  float64
	shifts bool
}

// at minimises over the weights, given the intercept's move. It returns the first two derivatives of
// that least value in the move, and the size of the terms in the first.
func (b *block) at(shift float64) (slope, curvature, size float64) {
	b.moves[0], slope, curvature = shift, b.slopes[0]+b.curvatures[0]*shift, b.curvatures[0]
	for level, x := range b.x {
		term, scale, h, g := b.terms[level], b.scale[level], b.curvatures[level+1], b.slopes[level+1]
		own := h * scale * scale
		next := 0.0
		if term.L2 += b.ridge; !math.IsInf(term.L2, 1) {
			next = term.Minimize(own, own*x-scale*(g+h*shift))
		}
		move := shift + scale*(next-x)
		b.next[level], b.moves[level+1] = next, move
		slope, size = slope+g+h*move, size+math.Abs(g)+h*(math.Abs(shift)+scale*math.Abs(x))
		if next == 0 && term.L1 > 0 || next == term.Lower || next == term.Upper || own == 0 || math.IsInf(term.L2, 1) {
			curvature += h
		} else if term.L2 > 0 {
			curvature += h * term.L2 / (own + term.L2)
		}
	}
	return slope, curvature, size
}

// minimise leaves the best weights in next, and the margins' moves, and returns the intercept's. The
// derivative in that is piecewise linear, so Newton's steps soon land on its root. On a flat piece the
// steps grow until they bracket it.
func (b *block) minimise() (shift float64) {
	const mostSteps, rounding, growth = 60, 1e-15, 8
	low, high, stride := math.Inf(-1), math.Inf(1), 0.0
	for range mostSteps {
		slope, curvature, size := b.at(shift)
		if !b.shifts || !(math.Abs(slope) > rounding*size) {
			break
		}
		if slope > 0 {
			high = shift
		} else {
			low = shift
		}
		next := shift - slope/curvature
		switch {
		case next > low && next < high:
		case low > math.Inf(-1) && high < math.Inf(1):
			next = (low + high) / 2
		default:
			for _, h := range b.curvatures {
				curvature += h
			}
			stride = growth * max(stride, math.Abs(slope)/curvature)
			next = shift - math.Copysign(stride, slope)
		}
		if next == shift || next == low || next == high {
			break
		}
		shift = next
	}
	return b.moves[0]
}
