package splitting

import (
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// xStep minimises the linear and quadratic terms, and the direct one, plus each split term's weighted
// squared distance from a target.
type xStep struct {
	f      *form
	metric metric
	// system is nil where no term has an operator. Otherwise a is the mapped terms' matrix.
	system system
	a      kernel.Matrix
	mapped []*term
	// ridge weighs the distance from the last x, which keeps the system definite.
	ridge []float64
	// total is the weight of every entry where there is no system.
	total float64
}

// newXStep is nil if the operators are too large to factor.
func newXStep(f *form) *xStep {
	s := &xStep{f: f, mapped: keep(f.terms, func(t *term) bool { return t.a != nil }, true)}
	if len(s.mapped) > 0 {
		definite := f.curvature() > 0 || slices.ContainsFunc(f.split, func(t *term) bool { return t.a == nil })
		if s.system, s.a = newSystem(f, s.mapped, definite); s.system == nil {
			return nil
		}
	}
	s.metric = newMetric(f, s.mapped, s.a)
	return s
}

// setWeights takes the weight of each row of the split terms, and reports whether it has a factor.
func (s *xStep) setWeights(ofSplit []float64) bool {
	f := s.f
	weights := append(ofSplit, make([]float64, (f.entries-f.live)/f.Cols)...)
	for _, t := range f.quadratics {
		for row := range t.rows() {
			weights[t.From/f.Cols+row] = t.scalars.At(row * f.Cols).L2
		}
	}
	d, w := s.divide(weights)
	if s.system == nil {
		s.total = d[0]
		return true
	}
	if s.ridge = nil; slices.Min(d) == 0 {
		s.ridge = make([]float64, len(d))
		columnSquares(s.ridge, s.a, w)
		fillZeros(s.ridge)
		kernel.Scale(s.ridge, proximalShare, s.ridge)
		kernel.Axpy(1, s.ridge, d)
	}
	return s.system.factor(d, w)
}

// divide turns a weight for each row of every term into the system's diagonals.
func (s *xStep) divide(weights []float64) (d, w []float64) {
	cols := s.f.Cols
	d = make([]float64, s.f.Size/cols)
	for _, t := range s.f.terms {
		if own := weights[t.From/cols : t.To/cols]; t.a == nil {
			kernel.Axpy(1, own, d)
		} else {
			w = append(w, own...)
		}
	}
	for i, weight := range w {
		w[i] = max(weight, leastWeight)
	}
	return d, w
}

// minimise sets the guess's x, and turns the targets into the split terms' arguments there.
func (s *xStep) minimise(g guess, targets, weights []float64) {
	f, x, mappedFrom := s.f, g.x, len(targets)
	if s.ridge == nil {
		kernel.Scale(x, -1, f.linear)
	} else {
		scaleRows(x, s.ridge, x, f.Cols)
		kernel.Axpy(-1, f.linear, x)
	}
	for _, t := range f.split {
		if kernel.Axpy(1, t.b, t.Of(targets)); t.a == nil {
			kernel.MulAdd(x, t.Of(weights), t.Of(targets))
		} else {
			mappedFrom = min(mappedFrom, t.From)
		}
	}
	if s.system != nil {
		s.system.solve(x, targets[mappedFrom:], nil, f.Cols)
	} else if kernel.Scale(x, 1/s.total, x); f.direct != nil {
		s.applyDirect(g)
	}
	for _, t := range f.split {
		if t.a == nil {
			copy(t.Of(targets), x)
		}
		kernel.Axpy(-1, t.b, t.Of(targets))
	}
}

// applyDirect takes x through the direct term's prox.
func (s *xStep) applyDirect(g guess) {
	t := s.f.direct
	z, dual := t.Of(g.z), t.Of(g.dual)
	scales := s.metric.entries
	for i, scale := range scales { // x came multiplied by the squares
		if g.x[i] /= scale; t.b != nil {
			g.x[i] -= scale * t.b[i]
		}
	}
	if scales == nil {
		kernel.Axpy(-1, t.b, g.x)
	}
	t.prox(z, g.x, s.total)
	kernel.Combine(dual, 1, g.x, -1, z)
	kernel.Scale(dual, s.total, dual)
	for i, scale := range scales {
		z[i], dual[i] = z[i]/scale, dual[i]*scale
	}
	copy(g.x, z)
	kernel.Axpy(1, t.b, g.x)
}

func (s *xStep) factorWork() float64 {
	if s.system == nil {
		return 0
	}
	work, _ := s.system.work()
	return work
}

func (s *xStep) solveWork() float64 {
	if s.system == nil {
		return 0
	}
	_, work := s.system.work()
	return work * float64(s.f.Cols)
}
