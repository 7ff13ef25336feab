package certify

import (
	"cmp"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
)

// system is the loss's exact Hessian on some entries, plus a little of each direction in which a
// split term's multiplier can move. Its factor comes from a Gram matrix, and so only
// preconditions: products are taken with the data. Its vectors are as long as X.
type system struct {
	*Point
	entries  []int32      // output by output
	few      *datafit.Few // their columns, or nil
	factor   hessian.Factorable
	diagonal []float64
	// forms are those directions, in the split terms' stacked arguments, and rows the same in X.
	forms, rows *kernel.CSR
	weights     []float64
	flattest    float64 // at most the least curvature that is not 0, with the diagonal scaled to 1
	passes      float64
}

// newSystem gives the split terms the given share of the curvature. It returns nil if the factor
// would cost more than the budget, or cannot be made. byColumns lets it copy a few entries' columns.
func newSystem(p *Point, entries []int32, share float64, byColumns bool) *system {
	if width := int32(p.Cols); !p.Linear.IsSignal() {
		entries = slices.SortedStableFunc(slices.Values(entries), func(a, b int32) int { return cmp.Compare(a%width, b%width) })
	}
	s := &system{Point: p, entries: entries, flattest: 1, forms: kernel.NewCSR(0, 0), rows: kernel.NewCSR(len(p.x()), 0)}
	size := float64(len(entries))
	var curvature []float64
	switch {
	case p.Linear.IsSignal():
		curvature = kernel.Gather(p.Linear.Curvature.Weighted(nil, 0), entries)
	case size*size*(float64(p.Linear.Terms())+size)/50 > p.budget() && int(slices.Min(entries)) < p.Weights:
		return nil
	default:
		if byColumns {
			s.few = p.Linear.Few(entries)
		}
		if s.few != nil && p.Linear.Point.GramWork() > 0 {
			s.factor, s.passes = s.few.Hessian(), s.few.Passes
		} else {
			s.factor = p.Linear.Dense(datafit.Request{Set: entries, Team: p.Team}).H.(hessian.Factorable)
		}
		curvature = s.factor.Diagonal()
	}
	if share > 0 && (!p.Linear.IsSignal() || slices.Min(curvature) == 0) {
		s.findForms()
	}
	onEntries := s.weighForms(curvature, share)
	if p.Linear.IsSignal() {
		sparse, ok := hessian.NewSparse(nil, onEntries, int(p.budget()))
		if !ok || p.Linear.Coupled {
			return nil
		}
		sparse.SetCurvature(curvature)
		s.factor = sparse
	}
	s.diagonal = make([]float64, len(entries))
	onEntries.ColumnSquares(s.diagonal, s.weights)
	kernel.Axpy(1, s.factor.Diagonal(), s.diagonal)
	if !s.factor.Factor(onEntries, s.weights) {
		return nil
	}
	return s
}

// solve returns about the inverse times v, on the entries.
func (s *system) solve(v []float64) []float64 {
	solution := make([]float64, len(v))
	s.addSolution(solution, v)
	return solution
}

func (s *system) addSolution(dst, v []float64) {
	part := kernel.Gather(v, s.entries)
	s.factor.Solve(part)
	for at, i := range s.entries {
		dst[i] += part[at]
	}
}

// subtractProduct takes the matrix times the step from v. It returns the change in the rows' slopes.
func (s *system) subtractProduct(v, step []float64) []float64 {
	product := make([]float64, len(v))
	change := s.Linear.Curvature.Multiply(product, step)
	s.addSplitProduct(product, step)
	kernel.Axpy(-1, product, v)
	s.passes++
	return change
}

// addSplitProduct adds the split terms' part of the matrix, times the step.
func (s *system) addSplitProduct(product, step []float64) {
	for j, change := range s.splitChanges(step) {
		a := s.Split[j].Entries
		a.Accumulate(product, change, s.Cols, kernel.RowNumbers(a.Rows))
	}
}

// length is that of v with each entry multiplied by its diagonal entry to the power of ±1/2.
func (s *system) length(v []float64, inverse bool) float64 {
	total := 0.0
	for at, i := range s.entries {
		if inverse {
			total += v[i] * v[i] / s.diagonal[at]
		} else {
			total += v[i] * v[i] * s.diagonal[at]
		}
	}
	return math.Sqrt(total)
}

// cost bounds what a residual that is left on the entries can gain on the way to a minimiser: as
// far as the point is from 0, twice the step, and as far as the loss lets it go in the flattest direction that is not flat.
func (s *system) cost(rest, step []float64) float64 {
	distance := math.Sqrt(2*s.goal()/s.flattest) + math.Sqrt(math.Abs(s.Verdict.Objective))
	return s.length(rest, true) * (s.length(s.x(), false) + 2*s.length(step, false) + distance)
}
