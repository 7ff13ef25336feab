// Package quasinewton solves softmax with too many weights for a Hessian, under one or two penalties on the weights
// themselves. It is a proximal quasi-Newton method: each epoch minimises a quadratic model under the true penalties, by
// ADMM that reads no rows, and then makes one pass. The model is nearly a Kronecker product of the features' covariance and the
// classes' curvatures, corrected by L-BFGS. The same pass gives the proof.
package quasinewton

import (
	"fmt"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Prefix begins the names of a checkpoint's arrays.
const Prefix = "quasinewton."

// Engine is the method. It is Doubtful once it stalls.
type Engine struct {
	*engine.Run
	rounded   *datafit.Rounded // nil where the data do not suit it
	snapshot  snapshot
	basis     *basis
	model     bfgs
	penalties []*penalty

	current       engine.Verdict
	trial         instance.Iterate
	tangent, next *datafit.Tangent // at those two
	noise         float64          // the relative error of the current objective
	scratch       [3][]float64

	damping   float64 // multiplies the model's curvature
	patience  float64 // multiplies its iterations
	rhoFactor float64 // multiplies ADMM's parameter
	// The models' penalties are 1+bias times the true ones. A gradient that is a little too long can be shortened, at
	// a cost to the bound of about bias²·classes/2. One that is too short would cost in proportion.
	bias float64
	// length is the last step's, squared, in the model's curvature. A proof is tried once that is below proofAt.
	length, shortest, proofAt float64
	lower                     float64 // the best bound so far
	stalls                    int
}

// BeatsNewton reports whether a problem that both can take is better left to this method.
func BeatsNewton(r *engine.Run) bool { return r.Cols > fewClasses && r.Size > fewWeights }

// suits reports whether the loss is softmax, on enough rows to pay for the covariance's eigenvectors, with room for those.
func suits(r *engine.Run) bool {
	f := r.Linear
	if f == nil || !f.IsPlainSoftmax() || f.Features > mostFeatures {
		return false
	}
	features, stored := float64(f.Features), float64(f.Stored)
	square := features * features
	return stored >= leastEntries*square && features*square <= eigenPasses*stored*float64(r.Cols) && r.HasRoomFor(8*(3*square+vectors*float64(r.Size)))
}

// New starts from the iterate, with what the last solve learnt of the same rows. It is nil for a problem of another kind.
func New(r *engine.Run, from instance.Iterate, last *Engine) *Engine {
	if !suits(r) {
		return nil
	}
	inf := math.Inf(1)
	e := &Engine{
		Run: r, penalties: penaltiesOf(r.Instance), damping: 1, patience: 1, rhoFactor: 1, bias: math.Sqrt(r.Tol/float64(r.Cols)) / 2,
		length: inf, shortest: inf, proofAt: inf, lower: -inf,
	}
	if e.penalties == nil {
		return nil
	}
	if last != nil && last.basis.Dataset == r.Linear.Dataset {
		e.basis = last.basis
	} else {
		e.basis = newBasis(r.Linear.Dataset, r.Seed)
	}
	if e.basis == nil || r.Linear.Intercept && slices.Contains(e.basis.shares, 0) { // an absent class's intercept has no optimum
		return nil
	}
	e.start(from)
	return e
}

func (e *Engine) start(from instance.Iterate) {
	e.rounded, e.model.first = e.Linear.Rounded(0), newKronecker(e.basis)
	if e.rounded != nil && e.HasRoomFor(keptRows+4*mostMargins) {
		e.rounded.KeepRows(keptRows)
	}
	e.trial, e.tangent, e.next = e.NewIterate(), e.Linear.NewTangent(), e.Linear.NewTangent()
	for i := range e.scratch {
		e.scratch[i] = make([]float64, e.Size)
	}
	for _, p := range e.penalties {
		p.z, p.u, p.thresholder.Team = slices.Clone(from.X2[:e.Weights]), slices.Clone(p.block.Dual.Of(from.Dual)), e.Team
	}
	if e.current.Point = from; e.Warm {
		e.noise = e.pass(e.tangent, from.X2, 2*singleLength)
	} else {
		e.startAtZero()
	}
	e.current.Measures = e.Measure(from)
	e.current.Objective, e.current.Gap = e.tangent.Value+e.current.Penalties, math.Inf(1)
}

// startAtZero needs no pass: with weights of 0, every row has the same probabilities.
func (e *Engine) startAtZero() {
	t, probabilities := e.tangent, slices.Repeat([]float64{1 / float64(e.Cols)}, e.Cols)
	if e.Linear.Intercept {
		probabilities = e.basis.shares
		kernel.Log(e.current.Point.X2[e.Weights:], probabilities)
	}
	e.basis.gradientAt(t.Gradient, probabilities)
	for c, p := range probabilities {
		t.Value, t.Curvature[c] = t.Value-e.basis.shares[c]*math.Log(p), p*(1-p)
	}
	e.damping = firstDamping
}

// Verdict implements engine.Engine.
func (e *Engine) Verdict() *engine.Verdict { return &e.current }

// Describe implements engine.Engine.
func (e *Engine) Describe() (method, detail string) {
	return "quasi-newton", "ADMM on a model from the features' covariance"
}

// DefaultPasses implements engine.Engine.
func (e *Engine) DefaultPasses() float64 { return 3000 }

// Persist implements engine.Engine.
func (e *Engine) Persist(a *state.Archive) {
	a.Floats(Prefix+"numbers", &e.noise, &e.damping, &e.patience, &e.rhoFactor, &e.bias, &e.length, &e.shortest, &e.proofAt, &e.lower)
	a.Ints(Prefix+"stalls", &e.stalls)
	a.Vector(Prefix+"gradient", e.tangent.Gradient)
	a.Vector(Prefix+"curvature", e.tangent.Curvature)
	for j, p := range e.penalties {
		a.Vector(fmt.Sprint(Prefix, "z", j), p.z)
		a.Vector(fmt.Sprint(Prefix, "u", j), p.u)
	}
	e.model.persist(a)
	e.snapshot.persist(a)
}
