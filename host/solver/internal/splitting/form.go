package splitting

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

// form is a problem as constant + c·x + Σ h(A·x - b).
type form struct {
	*engine.Run
	constant float64
	c        []float64 // nil for 0
	// terms holds the split ones on x itself, the other split ones, and then the rest.
	terms []*term
	// A split term has a copy of its argument, and a multiplier. A step in x takes in the quadratics
	// exactly, and the direct term by its prox. There is one only if no term has an operator.
	split, quadratics []*term
	direct            *term
	// linear is c plus the quadratics' gradient at 0.
	linear []float64
	// entries counts those of all the terms' arguments, and live those of the split ones.
	entries, live int
	spare         []float64 // as long as x
}

// newForm is nil unless every part of the problem has a prox. A smooth signal whose penalties are all
// separable is left to Newton's method, whose interior-point steps suit it better.
func newForm(r *engine.Run) *form {
	isSignal := r.Linear != nil && r.Linear.IsSignal()
	if r.Size == 0 || !isSignal && !r.HasNoLoss() || slices.ContainsFunc(r.Blocks, func(b instance.Block) bool { return !b.Penalty || b.F1 != nil }) {
		return nil
	}
	f := &form{Run: r, spare: make([]float64, r.Size)}
	var terms []*term
	for i := range r.Blocks {
		t := newTerm(&r.Blocks[i], r.Cols)
		if affine, ok := t.h.(prox.Affine); ok {
			f.addLinear(t, affine.Gradient())
		} else if !t.scalars.Vanishes() {
			terms = append(terms, t)
		}
	}
	if isSignal {
		if f.c == nil && !r.Loss.Traits().Kinked && !slices.ContainsFunc(terms, func(t *term) bool { return t.scalars == nil }) {
			return nil
		}
		t := f.lossTerm()
		if t == nil {
			return nil
		}
		terms = append(terms, t)
	}
	f.assign(terms)
	return f
}

// addLinear adds gradient·(A·x - b).
func (f *form) addLinear(t *term, gradient []float64) {
	if f.c == nil {
		f.c = make([]float64, f.Size)
	}
	t.addAdjoint(f.c, 1, gradient, f.spare)
	f.constant -= kernel.Dot(t.b, gradient)
}

// assign gives each term its role and its place.
func (f *form) assign(terms []*term) {
	mapped := slices.ContainsFunc(terms, func(t *term) bool { return t.a != nil })
	for _, t := range terms {
		if t.isQuadratic() && (mapped || len(t.scalars) == 1) {
			f.quadratics = append(f.quadratics, t)
		} else {
			f.split = append(f.split, t)
		}
	}
	if !mapped && f.split != nil {
		// x is the direct term's prox output, and a low rank or a definite matrix costs most to restore.
		first := max(slices.IndexFunc(f.split, func(t *term) bool { return t.lowersRank() || t.isBarrier() }), 0)
		f.direct = f.split[first]
		f.split = slices.Delete(f.split, first, first+1)
	}
	if len(f.split)+len(f.quadratics) == 0 { // a term of 0 makes these proximal steps, which lengthen as its ρ falls
		f.split = []*term{{Span: instance.Span{To: f.Size}, h: prox.L1(0).Function, scalars: subproblem.Scalars{prox.Free()}, cols: f.Cols}}
	}
	onX := func(t *term) bool { return t.a == nil }
	f.split = slices.Concat(keep(f.split, onX, true), keep(f.split, onX, false))
	f.quadratics = slices.Concat(keep(f.quadratics, onX, false), keep(f.quadratics, onX, true))
	if f.terms = slices.Concat(f.split, f.quadratics); f.direct != nil {
		f.terms = append(f.terms, f.direct)
	}
	for i, t := range f.terms {
		t.Span = instance.Span{From: f.entries, To: f.entries + t.Len()}
		if f.entries = t.To; i < len(f.split) {
			f.live = t.To
		}
	}
	f.linear = make([]float64, f.Size)
	copy(f.linear, f.c)
	for _, t := range f.quadratics {
		if t.b != nil {
			slope := make([]float64, t.Len())
			t.slope(slope, t.b)
			t.addAdjoint(f.linear, -1, slope, f.spare)
		}
	}
}

// keep lists the terms for which the test gives the wanted answer.
func keep(terms []*term, test func(*term) bool, wanted bool) []*term {
	return slices.DeleteFunc(slices.Clone(terms), func(t *term) bool { return test(t) != wanted })
}

// curvature is that of the uniform quadratics on x itself.
func (f *form) curvature() (total float64) {
	for _, t := range f.quadratics {
		if t.a == nil && len(t.scalars) == 1 {
			total += t.scalars[0].L2
		}
	}
	return total
}

// force writes Σ Aᵀ·dual over all terms but one, which may be nil.
func (f *form) force(dst, dual []float64, but *term) {
	clear(dst)
	for _, t := range f.terms {
		if t != but {
			t.addAdjoint(dst, 1, t.Of(dual), f.spare)
		}
	}
}
