package denoise

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/taut"
	"github.com/admmhost/admmhost/sdk/prox"
)

// signal is a problem that the package can solve. It has one of four forms:
//   - separable penalties on the weights,
//   - one other penalty on the weights,
//   - an l1 penalty of another operator, as in trend filtering,
//   - total variations, and separable penalties that are the same for every entry.
//
// Only trends, and total variations by themselves may have row weights.
type signal struct {
	*engine.Run
	penalties  *instance.Penalties
	variations []variation
	trend      *instance.Penalty
	y          []float64
	weights    []float64 // one an entry, or nil for ones
	rows       float64
	spare      []float64
}

// newSignal is nil for any other problem.
func newSignal(r *engine.Run) *signal {
	if r.Linear == nil || !r.Linear.IsSignal() || r.Size == 0 || !r.Quadratic() || !r.Loss.Traits().Residual || r.Loss.Traits().Lipschitz != 1 || r.Loss.Spec().HasCall() {
		return nil
	}
	p := instance.SortWithoutEntries(r.Instance)
	if p == nil || slices.ContainsFunc(p.Separable, func(term prox.Scalar) bool { return term.Lower > term.Upper }) {
		return nil
	}
	s := &signal{Run: r, penalties: p, y: r.Linear.Source.Y, rows: float64(r.Linear.Count)}
	if given := r.Linear.Source.Weights; given != nil && slices.Min(given) < slices.Max(given) {
		s.weights = make([]float64, r.Size)
		for i := range s.weights {
			s.weights[i] = r.Linear.WeightOf(i / r.Cols)
		}
	}
	for _, b := range p.Split {
		if v, ok := variationOf(b, r.Cols); ok {
			s.variations = append(s.variations, v)
		}
	}
	var fits bool
	switch {
	case len(p.Split) == 0:
		fits = s.weights == nil
	case len(s.variations) == len(p.Split):
		fits = len(p.Merged) == 0 || len(p.Separable) == 1 && s.weights == nil
	case !p.Split[0].Identity:
		s.trend = trendOf(s)
		fits = s.trend != nil
	default:
		fits = len(p.Split) == 1 && p.Split[0].Identity && len(p.Merged) == 0 && s.weights == nil
	}
	if !fits {
		return nil
	}
	return s
}

// newPoint keeps the weights within X1 where a block's part of that equals them, as fresh memory is
// much of the cost of a direct solve.
func (s *signal) newPoint() instance.Iterate {
	it := instance.Iterate{X1: make([]float64, s.X1Size), Dual: make([]float64, s.DualSize)}
	if i := slices.IndexFunc(s.Blocks, func(b instance.Block) bool { return b.Identity && !b.Constrains() }); i >= 0 {
		it.X2 = slices.Clip(s.Blocks[i].X1.Of(it.X1))
	} else {
		it.X2 = make([]float64, s.Size)
	}
	return it
}

// applyProx denoises under the one penalty that is not separable, if there is one.
func (s *signal) applyProx(it instance.Iterate) {
	copy(it.X2, s.y)
	for _, b := range s.penalties.Split {
		b.H1.Prox(it.X2, s.y, s.Cols, s.rows)
		dual := b.Dual.Of(it.Dual)
		kernel.Combine(dual, 1, s.y, -1, it.X2)
		kernel.Scale(dual, 1/s.rows, dual)
	}
}

// plainGrid is the graph if that is one grid whose edges are all alike, and else has no Lines.
func (s *signal) plainGrid() taut.Grid {
	if len(s.variations) != 1 || len(s.variations[0].strengths) != 1 {
		return taut.Grid{}
	}
	return s.variations[0].grid
}

// solveChain solves a single chain. It reports whether it has also finished and judged the point,
// which it does where the flows prove the gap by themselves: without row weights or a second penalty.
func (s *signal) solveChain(verdict *engine.Verdict) (judged bool) {
	v, it := &s.variations[0], verdict.Point
	chain := taut.Chain{Y: s.y, Weights: s.weights, Bound: s.rows * v.edge(0).bound}
	chain.Solve(it.X2)
	penalty, missed := chain.Flows(v.Dual.Of(it.Dual), it.X2)
	if s.weights != nil || len(s.Blocks) > 1 {
		return false
	}
	s.Image(v.X1.Of(it.X1), v.Block, it.X2)
	verdict.Penalties = penalty / s.rows
	verdict.Objective = s.loss(it.X2) + verdict.Penalties
	// Each flow is a rounded sum, and so misses its residual by that much more.
	missed = math.Sqrt(missed) + rounding*min(chain.Bound, s.rows*math.Sqrt(2*verdict.Objective))*math.Sqrt(s.rows)
	verdict.Gap, verdict.Bounded = missed*missed/(2*s.rows)+rounding*verdict.Objective, true
	if judged = verdict.Gap <= s.Goal(verdict.Objective); judged {
		s.complete(it)
	}
	return judged
}

// complete turns flows into multipliers, and applies the separable penalties. Their prox is the same
// rising function of every entry, so it reverses no jump, and the flows stay right.
func (s *signal) complete(it instance.Iterate) {
	for _, v := range s.variations {
		v.toMultipliers(v.Dual.Of(it.Dual), s.rows)
	}
	if len(s.penalties.Merged) == 0 {
		return
	}
	s.spare = kernel.Sized(s.spare, s.Size)
	for i, z := range it.X2 {
		term := s.penalties.Separable.At(i)
		term.L1, term.L2 = s.rows*term.L1, s.rows*term.L2
		it.X2[i] = term.Minimize(1, z)
		s.spare[i] = (z - it.X2[i]) / s.rows
	}
	s.penalties.ShareResidual(it, s.spare)
}

func (s *signal) weight(i int) float64 {
	if s.weights == nil {
		return 1
	}
	return s.weights[i]
}

// team is nil where a step would not outweigh the waking of threads.
func (s *signal) team() *kernel.Team {
	if s.Size < 4096 {
		return nil
	}
	return s.Team
}
