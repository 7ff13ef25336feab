// Package splitting solves problems whose every part has a cheap prox: those with no loss, and signals
// under a kinked loss or a penalty that is not separable. docs/engines.md describes it.
package splitting

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/cone"
)

// Splitting is the engine. It takes accelerated steps or a working set where those suit and while they gain,
// and else ADMM on the whole. Separable terms on which ADMM is slow get one interior-point solve.
type Splitting struct {
	*judge
	guess guess
	// One of these is set.
	set         *workingSet
	accelerated *accelerated
	admm        *admm

	triedADMM, triedInterior bool
	// length is the next epoch's steps, and lastGap the relative gap or violation after the last.
	length, lastGap float64
}

// New starts from the iterate. It is nil for a problem of another kind, or one too large to factor.
func New(r *engine.Run, from instance.Iterate) *Splitting {
	f := newForm(r)
	if f == nil {
		return nil
	}
	s := &Splitting{judge: newJudge(f, from), guess: f.guessAt(from), length: leastSteps, lastGap: math.Inf(1)}
	if s.set = newWorkingSet(f, s.guess); s.set != nil {
		s.scales = newScales(f, nil)
	} else if s.accelerated = newAccelerated(f, s.guess); s.accelerated != nil && (s.accelerated.beatsFactor() || !s.startADMM()) {
		s.scales = newScales(f, nil)
	} else if s.admm == nil && !s.startADMM() {
		return nil
	}
	return s
}

// startADMM reports false if the operators are too large to factor.
func (s *Splitting) startADMM() bool {
	if s.triedADMM, s.admm = true, newADMM(s.form, &s.guess); s.admm == nil {
		return false
	}
	s.set, s.accelerated, s.scales = nil, nil, newScales(s.form, &s.admm.metric)
	return true
}

// SuitsBarrier reports whether the fallback can take every term: it has no form for a log-determinant or the PSD cone.
func (s *Splitting) SuitsBarrier() bool {
	return !slices.ContainsFunc(s.terms, func(t *term) bool {
		_, described := t.h.(cone.Function)
		return t.h != nil && !described && !t.h.Spec().HasCall()
	})
}

// Advance takes some steps, which count as one pass, and judges their point.
func (s *Splitting) Advance() {
	before := s.Steps
	ok := s.step()
	if s.Stopped() {
		return
	}
	if s.Passes++; ok {
		s.review(s.guess)
		s.plan(s.Steps - before)
	} else if s.current.Doubtful = true; !s.Handover.Available() {
		s.current.Ended = engine.IllConditioned
	}
}

// step reports false if a factor has failed.
func (s *Splitting) step() bool {
	if !s.triedADMM && (s.set != nil && s.Passes >= mostSets || s.accelerated != nil && s.acceleratedIsSlow()) {
		s.startADMM()
	}
	if s.set != nil && s.set.run(s.guess) {
		return true
	}
	if s.set != nil && !s.startADMM() {
		return false
	}
	if s.accelerated != nil {
		s.accelerated.run(s.guess, int(s.length))
		return true
	}
	if work := s.admm.interiorWork(); work > 0 && !s.triedInterior && s.Work > work/2 && s.Steps >= 3*leastSteps && s.lastGap > 10*s.Tol {
		size := s.ScaleOf(s.current.Objective)
		if s.triedInterior = true; size > 0 && s.admm.solveInterior(s.guess, size) {
			return true
		}
	}
	return s.admm.run(s.guess, int(s.length))
}

// acceleratedIsSlow forecasts its steps from a gap that falls as 1/k².
func (s *Splitting) acceleratedIsSlow() bool {
	steps := float64(s.Steps)
	return steps > mostAccelerated/10 && steps*math.Sqrt(s.lastGap/s.Tol) > mostAccelerated
}

// plan lets epochs grow with the run, so that judging and new factors take a small share of it, but
// ends the next one where the gap is forecast to close.
func (s *Splitting) plan(steps int) {
	v, least := &s.current, float64(leastSteps)
	if s.accelerated != nil {
		least = leastAccelerated
	}
	gap := max(v.Gap/s.ScaleOf(v.Objective), v.Violation)
	s.length = min(max(float64(s.Steps)/4, least), mostSteps)
	if gap < s.lastGap && s.lastGap < 1 && s.Tol > 0 {
		needed := float64(steps) * math.Log(gap/s.Tol) / math.Log(s.lastGap/gap)
		s.length = min(s.length, max(1.3*needed, s.length/2))
	}
	s.lastGap = gap
}

// Verdict implements engine.Engine.
func (s *Splitting) Verdict() *engine.Verdict { return &s.current }

// Describe implements engine.Engine.
func (s *Splitting) Describe() (method, detail string) {
	switch {
	case s.set != nil:
		detail = "ADMM on a working set"
	case s.accelerated != nil:
		detail = "accelerated primal-dual steps"
	case s.triedInterior:
		detail = "ADMM, then an interior-point method"
	case s.admm.system != nil:
		detail = "ADMM on the terms' proxes and a factor of their operators"
	default:
		detail = "ADMM on the terms' proxes"
	}
	return "splitting", detail
}

// DefaultPasses implements engine.Engine.
func (s *Splitting) DefaultPasses() float64 { return 1000 }

// Persist implements engine.Engine.
func (s *Splitting) Persist(a *state.Archive) {
	triedADMM := s.triedADMM
	a.Flags("splitting.flags", &triedADMM, &s.triedInterior)
	if triedADMM && !s.triedADMM {
		s.startADMM()
	}
	a.Floats("splitting.numbers", &s.lower, &s.length, &s.lastGap)
	a.Vector("splitting.x", s.guess.x)
	a.Vector("splitting.z", s.guess.z)
	a.Vector("splitting.dual", s.guess.dual)
	switch {
	case s.admm != nil:
		s.admm.persist(a)
	case s.set != nil:
		s.set.persist(a)
	default:
		s.accelerated.persist(a)
	}
}
