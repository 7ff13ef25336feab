package splitting

import (
	"cmp"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
)

// workingSet runs ADMM on a few columns of dense operators, where one term holds most of x at 0. An
// epoch takes the entries that are not 0 and those most pressed to leave it, so it needs no factor of the whole.
type workingSet struct {
	*form
	selector *term
	// signed says that the selector lets entries fall below 0.
	signed bool
	rho    []float64 // of the last epoch
	// pressure is minus the slope of the other terms, at the guess.
	pressure []float64
}

// newWorkingSet is nil for a problem of another kind, and one whose whole factor is cheap. Under a
// constraint on A·x, a few columns might have no feasible point.
func newWorkingSet(f *form, g guess) *workingSet {
	onX := keep(f.terms, func(t *term) bool { return t.a == nil }, true)
	if f.Cols > 1 || f.Size < 5*leastSet || len(onX) != 1 || len(f.terms) == 1 || !onX[0].selects() {
		return nil
	}
	rows := 0
	for _, t := range f.terms {
		if t.a != nil && (linop.DenseOf(t.a) == nil || t.constrains()) {
			return nil
		} else if t.a != nil {
			rows += t.Len()
		}
	}
	if rows < 2*leastSet {
		return nil
	}
	w := &workingSet{form: f, selector: onX[0], pressure: make([]float64, f.Size)}
	probe := []float64{-1, 1}
	w.selector.prox(probe, probe, 1/instance.ProjectionStep)
	w.signed = probe[0] < 0
	w.findPressure(g)
	return w
}

// selects reports whether the term sets entries to 0, and is the same function of those that are left.
func (t *term) selects() bool {
	switch {
	case t.h == nil || t.b != nil:
		return false
	case t.scalars != nil:
		return subproblem.Kinked(t.scalars[0])
	}
	traits := t.h.Traits()
	return traits.Restricts || traits.Selects && traits.ZeroRows
}

func (w *workingSet) findPressure(g guess) {
	w.force(w.pressure, g.dual, w.selector)
	kernel.Axpy(1, w.c, w.pressure)
	kernel.Scale(w.pressure, -1, w.pressure)
}

// choose lists the entries of the next epoch, or nil if they would be too many to gain from.
func (w *workingSet) choose(x []float64) (set []int32) {
	var others []int32
	for i, entry := range x {
		if entry != 0 {
			set = append(set, int32(i))
		} else {
			others = append(others, int32(i))
		}
	}
	added := max(leastSet-len(set), len(set)/2, leastSet/2)
	if 2*(len(set)+added) > len(x) {
		return nil
	}
	score := func(i int32) float64 {
		if w.signed {
			return math.Abs(w.pressure[i])
		}
		return w.pressure[i]
	}
	slices.SortStableFunc(others, func(i, j int32) int { return cmp.Compare(score(j), score(i)) })
	set = append(set, others[:added]...)
	slices.Sort(set)
	return set
}

// restrict is the problem with x held at 0 outside the set. Its terms are in the same order.
func (w *workingSet) restrict(set []int32) *form {
	run := &engine.Run{Instance: &instance.Instance{Cols: 1, Size: len(set)}, MemoryLimit: w.MemoryLimit, Team: w.Team, Stopped: w.Stopped}
	part := &form{Run: run, spare: make([]float64, len(set))}
	if w.c != nil {
		part.c = kernel.Gather(w.c, set)
	}
	var terms []*term
	for _, t := range w.terms {
		own := *t
		if t == w.selector {
			own.Span = instance.Span{To: len(set)}
		} else {
			entries := make([]float64, 0, t.Len()*len(set))
			for row := range slices.Chunk(linop.DenseOf(t.a).Data, w.Size) {
				for _, j := range set {
					entries = append(entries, row[j])
				}
			}
			own.a = linop.Dense(t.Len(), len(set), entries)
		}
		terms = append(terms, &own)
	}
	part.assign(terms)
	return part
}

// run improves the guess on one set. It reports false, and leaves the guess, if there is no good one.
func (w *workingSet) run(g guess) bool {
	set := w.choose(g.x)
	if set == nil {
		return false
	}
	part := w.restrict(set)
	own := part.newGuess()
	copy(own.x, kernel.Gather(g.x, set))
	for k, t := range part.terms {
		z, dual := w.terms[k].Of(g.z), w.terms[k].Of(g.dual)
		if t.a == nil {
			z, dual = own.x, kernel.Gather(dual, set)
		}
		copy(t.Of(own.z), z)
		copy(t.Of(own.dual), dual)
	}
	a := newADMM(part, &own)
	if a == nil {
		return false
	}
	copy(a.rho, w.rho)
	for range setEpochs {
		if !a.run(own, 2*leastSteps) {
			return false
		}
	}
	w.rho, w.Steps, w.Work = a.rho, w.Steps+part.Steps, w.Work+part.Work+float64(w.Size*w.entries)
	w.extend(g, part, own, set, a.weight[0])
	return true
}

// extend makes the restricted guess a whole one. The selector is the first term. One prox with the pressure
// on the entries outside gives it a true subgradient.
func (w *workingSet) extend(g guess, part *form, own guess, set []int32, rho float64) {
	copy(own.x, part.terms[0].Of(own.z))
	part.completeQuadratics(own)
	for k, t := range part.terms[1:] {
		copy(w.terms[k+1].Of(g.z), t.Of(own.z))
		copy(w.terms[k+1].Of(g.dual), t.Of(own.dual))
	}
	w.findPressure(g)
	z, v := w.selector.Of(g.z), w.selector.Of(g.dual)
	clear(g.x)
	for k, i := range set {
		g.x[i] = own.x[k]
	}
	kernel.Combine(v, 1, g.x, 1/rho, w.pressure)
	w.selector.prox(z, v, rho)
	kernel.Combine(v, rho, v, -rho, z)
}

func (w *workingSet) persist(a *state.Archive) {
	a.List("splitting.setRho", &w.rho)
	a.Vector("splitting.pressure", w.pressure)
}
