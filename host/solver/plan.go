package solver

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/qp"
	"github.com/admmhost/admmhost/host/solver/internal/sum"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// plan is how Newton's models are held and solved.
type plan int

const (
	// byCoordinates runs coordinate descent on a working set, inside ADMM if a penalty is split.
	byCoordinates plan = iota
	// byDenseFactor and bySparseFactor run ADMM on every entry.
	byDenseFactor
	bySparseFactor
)

const (
	smallDense   = 1200      // entries in a block that is factored without a second thought
	mostDense    = 32 << 20  // numbers in a dense Hessian
	mostSparse   = 200 << 20 // numbers in a sparse factor
	mostCopied   = 200 << 20 // entries of the data in a second, column-wise copy
	mostDiffered = 400       // entries of a Hessian that is found by differences
	mostPaired   = 32        // classes whose pairs are gone through one by one
)

// choosePlan reports false where the problem is too large for any.
func (n *newton) choosePlan() bool {
	if n.linear == nil {
		n.plan = byDenseFactor
		if len(n.split) == 0 {
			n.plan = byCoordinates
		}
		return n.size <= mostDiffered
	}
	width, rows := n.linear.Width(), n.sum.Terms()
	blocks := width
	if n.coupled() {
		blocks = 1
	}
	block := n.size / blocks
	copyable := n.linear.Stored() <= mostCopied
	fits := float64(blocks)*float64(block)*float64(block) <= mostDense && !n.linear.IsSignal() && (!n.coupled() || width <= mostPaired)
	wide := n.linear.IsSignal() || block > 200 && (width != n.cols || 2*rows < block)
	switch {
	case len(n.split) == 0:
		n.plan = byCoordinates
		return fits || copyable
	case wide && !n.coupled() && n.planSparse():
		n.plan = bySparseFactor
	case fits && block <= smallDense:
		n.plan = byDenseFactor
	case n.sparsifies() && n.splitsEntrywise() && (fits || copyable):
		n.plan = byCoordinates
	case fits:
		n.plan = byDenseFactor
	case !wide && !n.coupled() && n.planSparse():
		n.plan = bySparseFactor
	default:
		return false
	}
	return true
}

func (n *newton) coupled() bool { return n.linear != nil && n.Loss.Traits().Coupling == loss.Simplex }

// width is the number of outputs that the Hessian tells apart.
func (n *newton) width() int {
	if n.linear == nil || n.plan == bySparseFactor {
		return 1
	}
	return n.linear.Width()
}

// splitsOwn reports whether ADMM takes the own terms too, as a factored x step cannot.
func (n *newton) splitsOwn() bool { return n.plan != byCoordinates && !n.own.vanishes() }

func (n *newton) planSparse() bool {
	if n.linear.Stored()*n.linear.Width() > mostCopied/4 {
		return false
	}
	n.flat = n.flatten(kernel.RowNumbers(n.size), !n.own.vanishes())
	sparse, ok := qp.NewSparse(n.linear.Flat(), n.flat, mostSparse)
	if !ok {
		n.flat = nil
		return false
	}
	n.hessian = sparse
	return true
}

// room is the size of working set whose Hessian costs about a pass.
func (n *newton) room() int {
	return min(int(math.Cbrt(10*n.sum.Work()*float64(n.width()))), n.sum.Terms()*n.width()/2)
}

// buildHessian takes the Hessian on the working set, at the current point.
func (n *newton) buildHessian() {
	request := sum.Request{Set: n.set.entries, Damping: n.damping, Care: n.care, Seed: n.Seed + uint64(n.epoch)}
	n.exact, n.buildWork = true, 0
	switch {
	case n.plan == bySparseFactor:
		n.hessian.(*qp.Sparse).SetCurvature(n.linear.RowWeights(n.damping))
	case n.plan == byCoordinates && n.linear != nil && n.prefersColumns():
		n.hessian = n.linear.Coordinates(request)
	default:
		n.hessian = nil // so that the old one's memory can serve the new
		estimate := n.curved.Dense(request)
		n.hessian, n.exact, n.buildWork = estimate.H, estimate.Exact, estimate.Work
	}
	n.drift, n.age = 0, 0
	if n.admm != nil {
		n.admm.HessianChanged()
	}
}

// prefersColumns compares a sweep over the data's columns with one over a dense Hessian.
func (n *newton) prefersColumns() bool {
	size := float64(len(n.set.entries))
	numbers := size * size
	if !n.coupled() {
		numbers /= float64(n.width())
	}
	switch {
	case n.linear.IsSignal() || numbers > mostDense || n.coupled() && n.width() > mostPaired:
		return true
	case size <= 300 || n.linear.Stored() > mostCopied || float64(n.linear.Stored()) > 4*math.Pow(float64(n.size/n.width()), 2):
		return false
	}
	return numbers > 4*float64(n.linear.StoredIn(n.set.entries))
}

func (n *newton) describe() (method, detail string) {
	switch {
	case n.plan == byDenseFactor:
		return "newton", "ADMM on a dense factor of each model"
	case n.plan == bySparseFactor:
		return "newton", "ADMM on a sparse factor of each model"
	case len(n.split) > 0:
		return "newton", "ADMM with coordinate descent on a working set"
	}
	return "newton", "coordinate descent on a working set"
}
