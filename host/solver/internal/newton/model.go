package newton

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// model is the quadratic model of the loss on the working set, with what minimises it.
type model struct {
	*iteration
	hessian    hessian.Matrix
	exact      bool      // when it was built
	single     bool      // its precision
	curvature  []float64 // of each row, where the Hessian is exactly theirs and the solve linearises; else nil
	buildWork  float64
	age        int       // steps since it was built
	drift      float64   // how far the margins have gone since, in the loss's own scale
	lengths    []float64 // ΔᵀHΔ of each step
	damping    float64
	sampleSize float64 // as a multiple of the usual one
	wasCut     bool    // some step on sparse data has been, which makes it worth finding each column's peak

	terms     []prox.Scalar // storage for each solve
	factors   *subproblem.Factors
	admm      *subproblem.Split // nil where no penalty is split
	products  *productSolver    // nil unless that is the plan
	workScale float64           // multiplies the work spent on a solve
}

// newModel also moves the start within the bounds on the weights.
func newModel(it *iteration, from instance.Iterate) *model {
	q := &model{iteration: it, damping: firstDamping, sampleSize: 1, workScale: 1, factors: &subproblem.Factors{Room: it.factorRoom()}}
	if q.current.Point = from; q.sparse != nil {
		q.hessian = q.sparse
	}
	if q.Linear != nil && !q.Warm && q.Linear.Curvature.StartsStraight() {
		q.damping = 1
	} else if q.cornered() {
		q.damping, q.sampleSize = cornerDamping, cornerSample
	}
	for i, bounded := 0, q.Separable.Bounded(); i < q.Weights && bounded; i++ {
		term := &q.Separable[min(i, len(q.Separable)-1)]
		if term.Lower > term.Upper {
			q.current.Ended = engine.Infeasible
			break
		}
		if x := from.X2[i]; x < term.Lower || x > term.Upper {
			from.X2[i] = min(max(x, term.Lower), term.Upper)
		}
	}
	if q.splits() {
		q.admm = q.newSplit(from)
	} else if q.plan == byProducts {
		q.products = newProductSolver(it)
	}
	return q
}

// update chooses a new working set and Hessian when the old ones no longer serve.
func (q *model) update() {
	stale := q.hessian == nil || q.byOperator() && (q.products != nil || !q.Quadratic()) || q.set.entries == nil || q.outdated()
	if q.tooSlow() {
		stale, q.sampleSize = true, 2*q.sampleSize
	}
	renew := stale
	switch {
	case q.plan == byCoordinates:
		s := q.scan()
		q.growing = s.outside > 0
		free := q.byColumns() // which cost almost nothing to build
		if stale = stale || free && q.growing && q.admm == nil; !stale && s.outside <= s.inside/2 && q.set.holds(s.moving) {
			return
		}
		var entries []int32
		if entries, q.growing = q.chooseSet(&s); len(entries) == 0 {
			if entries = []int32{0}; q.Groups != nil {
				entries = slices.Clone(q.Groups.Norms[0].Entries)
			}
		}
		q.setEntries(entries)
	case q.set.entries == nil:
		q.setEntries(kernel.RowNumbers(q.Size))
	case !stale:
		return
	}
	q.buildHessian(renew)
}

func (q *model) setEntries(entries []int32) {
	old := q.set.entries
	q.set.assign(entries, q.Size, q.width())
	if q.screened {
		q.read(q.set.entries)
	}
	q.factors.Renumber(func(at int32) int32 { return q.set.place[old[at]] - 1 })
	if q.Groups != nil {
		q.groups = q.groupsOfSet(old)
	}
	if q.admm == nil {
		return
	}
	if q.plan != bySparseFactor {
		q.flat = q.flatten(q.set.entries, q.splitsSeparable())
	}
	q.admm.SetOperator(q.flat)
	if q.plan == byCoordinates && q.selector() != nil {
		q.restUnselected()
	}
}

// restUnselected makes ADMM leave the entries outside the set at 0.
func (q *model) restUnselected() {
	for i := range q.Weights {
		if !q.set.has(i) {
			q.admm.Z[i], q.admm.Dual[i] = 0, 0
		}
	}
}

// minimise returns the finished minimiser of the model, and ΔᵀHΔ unless ADMM found it.
func (q *model) minimise() (trial instance.Iterate, length float64) {
	point := q.current.Point
	m := subproblem.Model{H: q.hessian, Origin: q.set.gather(point.X2), Gradient: q.set.gather(q.gradient)}
	if q.plan == byCoordinates {
		q.terms = kernel.Sized(q.terms, len(q.set.entries))
		m.Near = q.curvature != nil
		m.Separable, m.Factors, m.Radius = q.terms, q.factors, q.radii()
		for at, i := range q.set.entries {
			m.Separable[at] = q.TermOf(int(i))
		}
		if q.repairing {
			q.repair(&m)
		} else if q.byColumns() && q.reexpands() {
			m.Loss = q.Linear.Point.Rise(q.value)
		}
	}
	if q.admm != nil {
		m.Scale = q.entryScale()
	}
	x := make([]float64, len(q.set.entries))
	if q.products != nil {
		length = q.products.solve(x, m, q.accuracy(m), q.damping)
	} else if q.Groups != nil {
		m.Groups, m.Coupled = q.groups, q.coupled()
		length = subproblem.DescendByGroups(x, m, q.accuracy(m))
	} else if q.admm == nil {
		length = subproblem.Descend(x, m, q.accuracy(m))
	} else if !q.admm.Solve(x, m, q.accuracy(m)) {
		copy(x, m.Origin)
		q.damping = min(100*q.damping, 1)
	}
	trial = instance.Iterate{X1: q.spare.X1, X2: q.spare.X2, Dual: point.Dual}
	clear(trial.X2)
	for at, i := range q.set.entries {
		trial.X2[i] = x[at]
	}
	q.CentreIntercept(trial.X2[q.Weights:])
	if q.admm != nil && kernel.Finite(kernel.Sum(x)) {
		q.finishSplit(trial)
	}
	return trial, length
}

// finishSplit gives the trial ADMM's multipliers, and the pattern of its prox outputs.
func (q *model) finishSplit(trial instance.Iterate) {
	separable := trial.X2
	if q.splitsSeparable() {
		separable = q.admm.Terms[len(q.Split)].Of(q.admm.Z)
	}
	for i := range trial.X1 {
		trial.X1[i] = 1 // no pattern, for a block whose penalty vanishes
	}
	for _, b := range q.Merged {
		copy(b.X1.Of(trial.X1), separable)
	}
	for k, b := range q.Split {
		copy(b.X1.Of(trial.X1), q.admm.Terms[k].Of(q.admm.Z))
		copy(b.Dual.Of(trial.Dual), q.admm.Terms[k].Of(q.admm.Dual))
	}
	if q.Lone() != nil {
		copy(trial.X2, q.admm.Terms[0].Of(q.admm.Z))
	} else {
		instance.Finish(q.Instance, trial.X2, trial.X1, nil)
	}
}

// radii keeps each entry from moving any row's class score further than a quadratic model holds.
// In sparse data, a rare column whose rows are all well fitted has almost no curvature, and its wild
// step would make the line search cut everyone's.
func (q *model) radii() []float64 {
	if !q.byColumns() && !q.wasCut || q.Groups != nil || q.Steps == 0 {
		return nil
	}
	if traits := q.Loss.Traits(); traits.Targets == loss.Numbers && traits.Link != loss.LogitLink {
		return nil
	}
	mostMove := 2.0
	if q.byColumns() && q.reexpands() {
		mostMove = 3
	}
	if q.onSet {
		q.Linear.Columns.Hold(q.set.entries)
	}
	radii := make([]float64, len(q.set.entries))
	for at, i := range q.set.entries {
		var peak float64
		if q.byColumns() || q.onSet {
			peak = q.Linear.Columns.Peak(i)
		} else {
			peak = q.Linear.Sizes.Greatest()[int(i)/q.Linear.Width]
		}
		// A weight that has already gone wild would take hundreds of steps to come back.
		const wild = 20
		radii[at] = mostMove/peak + max(math.Abs(q.current.Point.X2[i])-wild/peak, 0)/2
	}
	return radii
}

// entryScale gives each entry of the set a curvature, by which residuals and moves are compared. It is
// the Hessian's diagonal, unless split penalties can hold entries that have none of their own.
func (q *model) entryScale() []float64 {
	diagonal := q.hessian.Diagonal()
	if q.admm == nil || q.Linear == nil {
		return diagonal
	}
	squares := q.set.gather(q.Diagonal())
	kernel.Scale(squares, kernel.Sum(diagonal)/kernel.Sum(squares), squares)
	return squares
}
