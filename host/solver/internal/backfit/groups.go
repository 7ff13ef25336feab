package backfit

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/kernel"
)

// This file has the group lasso, where a group is one factor or one other column.

// placeNorms gives each factor the weight of its norm, and adds that of a lone column to its l1 term. It
// reports false for any other group.
func (d *descent) placeNorms(norms []cone.Norm) bool {
	for _, norm := range norms {
		from, to := int(norm.Entries[0]), int(norm.Entries[len(norm.Entries)-1])+1
		k := slices.IndexFunc(d.factors, func(f factor) bool { return f.from < to && from < f.to })
		switch {
		case len(norm.Entries) == 1 && (k < 0 || d.factors[k].to-d.factors[k].from == 1):
			d.terms[from].L1 += norm.Weight
		case k >= 0 && d.factors[k].from == from && d.factors[k].to == to && len(norm.Entries) == to-from:
			d.norms[k] = norm.Weight
		default:
			return false
		}
	}
	return true
}

// minimiseUnderNorm adds weight·‖x‖ to the block. Away from 0 that acts as a ridge of weight/‖x‖, so this
// searches for the ridge whose own slope, ridge·‖x‖, equals the weight. The inverse of that slope is concave
// and nearly linear in the inverse of the ridge (Moré and Sorensen 1983), and so a few secants find it.
func (b *block) minimiseUnderNorm(weight float64) (shift float64) {
	const mostSteps, accuracy = 40, 1e-12
	b.ridge = math.Inf(1)
	shift = b.minimise()
	var squares, curvature float64
	for level, scale := range b.scale {
		h := b.curvatures[level+1]
		slope := scale * (b.slopes[level+1] + h*b.moves[level+1])
		squares, curvature = squares+slope*slope, max(curvature, h*scale*scale)
	}
	if !(squares > weight*weight) {
		return shift
	}
	before, errorBefore := 0.0, weight/math.Sqrt(squares)-1
	inverse := max(kernel.Norm(b.x)/weight, 1e-3/curvature)
	for range mostSteps {
		b.ridge = 1 / inverse
		shift = b.minimise()
		off := weight*inverse/kernel.Norm(b.next) - 1
		if !(math.Abs(off) > accuracy) || off == errorBefore {
			break
		}
		next := inverse - off*(inverse-before)/(off-errorBefore)
		before, errorBefore, inverse = inverse, off, max(next, inverse/16)
	}
	return shift
}
