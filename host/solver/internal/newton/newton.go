// Package newton is the proximal Newton method of docs/newton.md. It is built in layers, each of which
// knows only those before it: a planner, an iteration, a model, and a judge of the gap.
package newton

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
)

// Newton is proximal Newton's method: each epoch minimises a quadratic model of the loss under the
// true penalties, and makes one pass to check the step. The gradient is always exact, so a Hessian
// that is sampled, stale or corrected by BFGS changes only the speed. It needs about ten passes.
type Newton struct {
	*model
	judge     judge
	retired   instance.Iterate // the point of the solve that this one inherited from
	solutions [2]solution      // of the two solves before this one, on a path
}

// New starts from the iterate, and takes over what it can from the last solve, which may be nil.
// It is nil where the problem's structure or size does not suit the method.
func New(r *engine.Run, from instance.Iterate, last *Newton) *Newton {
	p := &planner{Run: r, Penalties: instance.SortPenalties(r.Instance)}
	if p.Penalties == nil || !p.choosePlan() {
		return nil
	}
	q := newModel(&iteration{planner: p, length: math.Inf(1), fullStep: true}, from)
	n := &Newton{model: q, judge: judge{model: q}}
	if !n.inherit(last) {
		n.gradient, n.residual = make([]float64, n.Size), make([]float64, n.Size)
		n.spare = instance.Iterate{X1: make([]float64, n.X1Size), X2: make([]float64, n.Size)}
		if !n.Warm && n.Linear != nil && n.Linear.Intercept && !n.Loss.Traits().Residual {
			copy(from.X2[n.Weights:], n.Linear.GuessIntercept())
			n.CentreIntercept(from.X2[n.Weights:])
		}
		if n.screening = n.screens(); n.plan == byCoordinates && n.wideDense() && n.Linear.Count < n.Linear.Features {
			n.value = n.expandOnSupport(from.X2)
		} else {
			n.value = n.expand(from.X2)
		}
	}
	n.current.Measures = n.Measure(from)
	n.judge.review()
	return n
}

// NewOnLift is New on the problem with its general blocks rewritten as penalties. If it succeeds, that
// is the run's instance.
func NewOnLift(r *engine.Run, from instance.Iterate) *Newton {
	original, lifted := r.Instance, instance.Lifted(r.Instance)
	if lifted == nil {
		return nil
	}
	var start *instance.Point
	if r.Warm {
		start = lifted.Lift.Raise(r.Leave(from))
	}
	r.Instance = lifted
	from, _ = r.Enter(start)
	n := New(r, from, nil)
	if n == nil {
		r.Instance = original
	}
	return n
}

// Verdict implements engine.Engine.
func (n *Newton) Verdict() *engine.Verdict { return &n.current }

// DefaultPasses implements engine.Engine. Conjugate gradients make many passes for each step.
func (n *Newton) DefaultPasses() float64 {
	if n.plan == byProducts {
		return 20000
	}
	return 1000
}

// Advance takes a step, or several while they are cheap beside the whole gradient.
func (n *Newton) Advance() {
	const mostSteps = 8
	if n.update(); n.ascends() {
		n.ascend()
		n.Steps++
		n.judge.review()
		return
	}
	n.predict()
	n.ownGradient()
	for began, step := n.Spent(), 1; ; step++ {
		trial, length := n.minimise()
		if n.Stopped() {
			return
		}
		if n.curvature != nil {
			n.Linear.Point.TakeTangents(n.curvature)
		}
		n.takeStep(trial, length)
		if n.Steps++; n.Stopped() {
			return
		}
		if n.linearise() {
			break
		}
		n.repairing = n.wantsRepair()
		outworn := !n.partial || n.Spent() >= began+n.gradientShare()*n.Fit.Work()/2 && (n.growing || !n.settled() && n.curvature == nil)
		outworn = outworn || n.growing && n.wideDense() && (n.screening && n.modelIsExact() || n.length < growingLength*math.Abs(n.current.Objective))
		if step == mostSteps || !n.repairing && (outworn || !(n.shortfall() > 1)) {
			break
		}
		slow := n.tooSlow()
		if slow {
			n.sampleSize *= 2
		}
		if (slow || n.outdated()) && (!n.settled() || !n.byColumns() || n.curvature == nil && n.linearises()) {
			n.buildHessian(true)
		}
	}
	n.repairing = false
	n.complete()
	n.judge.review()
}
