package newton

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
)

// iteration is the current point, with the passes over the data that move it.
type iteration struct {
	*planner
	current   engine.Verdict
	spare     instance.Iterate // storage for the next trial
	value     float64          // of the loss
	gradient  []float64        // of the loss
	residual  []float64        // minus the gradient of the loss and of the split penalties
	length    float64          // ΔᵀHΔ of the last step, or of a shorter one refused since
	repairing bool             // the last step was for the dual point's sake
	fullStep  bool             // the last step was not cut, so the point has its pattern

	set        workingSet
	groups     []subproblem.Group // the set's, under a penalty on groups
	candidates []kernel.Scored    // storage for each scan
	scanned    *scan              // of the current point, or nil
	growing    bool               // entries outside the set want to move, or soon will

	copied     bool    // the set's columns are copied
	onSet      bool    // the last margins came from the set's columns
	partial    bool    // the gradient is known at most on the set
	setRead    bool    // and it is known there
	linearised bool    // it is that of the slopes that the last model predicts
	earlier    float64 // passes by the solves that this one inherits from

	screening   bool    // the gradient outside the set may be estimated
	screened    bool    // and now is
	listed      []int32 // storage for the doubtful entries
	columnsRead int     // what those have cost since the screen last learnt, in columns of a pass
}

// stepWork is the cost of the pass that checks a step. It is less than a whole pass's where that
// reads only the set's columns.
func (it *iteration) stepWork() float64 {
	if it.copied && it.set.entries != nil {
		if work := it.Linear.Point.WorkOn(it.set.entries); 1.5*work < it.Fit.Work() {
			return work
		}
	}
	return it.Fit.Work()
}

// expand makes a pass at x. If that reads only the set's columns, it may leave the gradient to readSet.
func (it *iteration) expand(x []float64) float64 {
	it.linearised, it.setRead = false, false
	if value, ok := it.expandByGram(x); ok {
		return value
	}
	share := it.stepWork() / it.Fit.Work()
	it.Passes, it.onSet, it.partial, it.screened = it.Passes+share, share < 1, share < 1, false
	if !it.onSet {
		return it.Fit.Expand(it.gradient, x)
	}
	value := it.Linear.Point.OnSet(x, it.set.entries)
	if it.splits() || (it.growing || it.rough()) && share > cheapStep { // the epoch ends with this step
		it.complete()
	}
	return value
}

// readSet finds the gradient on the set, unless it is known.
func (it *iteration) readSet() {
	if it.partial && !it.setRead {
		it.Linear.Columns.Hold(it.set.entries)
		it.Linear.Point.GradientOn(it.gradient, it.set.entries)
		it.setRead = true
	}
}

// expandByGram spares the first steps of a solve their passes, if the whole Gram matrix is known or
// will pay. Rounding must stay far below the tolerance.
func (it *iteration) expandByGram(x []float64) (value float64, ok bool) {
	const mostSteps = 4
	if it.Steps >= mostSteps || !it.Quadratic() || it.plan == bySparseFactor || !it.byGram && it.Linear.Point.GramWork() > 0 {
		return 0, false
	}
	if value, ok = it.Linear.Point.ByGram(it.gradient, x, it.Tol/100); ok {
		it.onSet, it.partial, it.screened = false, false, false
	}
	return value, ok
}

// complete finds the rest of the gradient, or an estimate of it.
func (it *iteration) complete() {
	if !it.partial {
		return
	}
	if it.screened, it.partial = it.screening && it.screen(), false; !it.screened {
		it.Linear.Point.Gradient(it.gradient)
		it.Passes += 0.5
	}
}

// rough reports whether the point is still moving so fast that a model will serve only one step.
func (it *iteration) rough() bool {
	if it.Quadratic() {
		return it.growing && it.Linear.SparseColumns && it.width() == 1
	}
	return !(it.length < roughLength*math.Abs(it.value))
}

// settled reports whether the point now moves too little to change the curvature, or to make
// another entry want to move.
func (it *iteration) settled() bool {
	limit := settledLength * math.Abs(it.value)
	if it.linearises() { // which pays for an exact Hessian and its factor a step sooner
		limit *= 10
	}
	return it.fullStep && it.length < limit
}
