package solver

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/prox"
)

// rowSolver solves wide problems whose penalties do not change when the features are rotated, as a ridge
// and the nuclear norm do not. Their weights lie in the span of the rows, where the data are square.
type rowSolver struct {
	*Solver
	of    *datafit.Dataset
	space *datafit.RowSpace
	end   *Point // of the last solve
}

// startFromRows returns such a problem's solution, which the solver then has only to prove. It returns
// start for any other problem.
func (s *Solver) startFromRows(ctx context.Context, in *instance.Instance, start *Point) *Point {
	if cmp.Or(s.options.Name, auto) != auto || s.options.Tol == 0 || !rowsPay(in) {
		return start
	}
	reduced := onRows(in)
	if reduced == nil {
		return start
	}
	if s.rows == nil || s.rows.of != s.dataset {
		if s.rows = s.newRowSolver(); s.rows == nil {
			return start
		}
	}
	result, err := s.rows.Solve(ctx, reduced, s.rows.end)
	if err != nil || result.Status != Converged {
		return start
	}
	s.rows.end = &result.Point
	s.rows.settleIntercept(reduced, s.rows.end)
	found := &Point{Weights: s.rows.space.Weights(result.Point.Weights), Intercept: slices.Clone(result.Point.Intercept)}
	if removed := s.dataset.Removed; removed != nil {
		kernel.Gemm(false, false, 1, in.Cols, len(removed), -1, removed, len(removed), found.Weights, in.Cols, 1, found.Intercept, in.Cols)
	}
	return found
}

// settleIntercept takes Newton steps in a lone intercept until its slope is rounding. The proof on the wide data
// then needs no passes to correct for it.
func (r *rowSolver) settleIntercept(p *problem.Problem, point *Point) {
	const steps = 2
	in := r.bind(p)
	if in.Size != in.Weights+1 || in.Quadratic() {
		return
	}
	it, _ := in.Enter((*instance.Point)(point))
	gradient := make([]float64, in.Size)
	for range steps {
		in.Fit.Expand(gradient, it.X2)
		step := gradient[in.Weights] / kernel.Sum(in.Linear.Curvature.Weighted(nil, 0))
		if !(math.Abs(step) < math.Sqrt(r.options.Tol)) { // it is too flat there for the step to be safe
			return
		}
		it.X2[in.Weights] -= step
	}
	point.Intercept = in.Leave(it).Intercept
}

// rowsPay reports whether the rows' Gram matrix costs less than the passes that a solve would take.
func rowsPay(in *instance.Instance) bool {
	const passes, leastWidth = 20, 3
	f := in.Linear
	if f == nil || f.Sparse || f.IsSignal() || f.Tasks != nil || f.Peers != nil || in.Loss.Traits().Kinked {
		return false
	}
	rows := float64(f.Count)
	return leastWidth*f.Count < f.Features && rows*rows*float64(f.Features)/50 < passes*f.Work()
}

// onRows returns the problem with a weight for each row, or nil unless rotations leave its penalties as they are.
func onRows(in *instance.Instance) *problem.Problem {
	p := instance.SortWithoutEntries(in.WithH2AsBlock())
	if p == nil || len(p.Separable) > 1 || !p.Separable.RidgeOnly() || p.Split == nil && p.Separable.Vanishes() {
		return nil
	}
	functions := []prox.Function{prox.SquaredL2(p.Separable[0].L2).Function}
	for _, b := range p.Split {
		if traits := b.H1.Traits(); !b.Identity || !traits.LowRank || !traits.ZeroRows {
			return nil
		}
		functions = append(functions, b.H1)
	}
	reduced, identity := &problem.Problem{Loss: in.Loss}, linop.Identity(in.Linear.Count)
	for _, h := range functions {
		reduced.Blocks = append(reduced.Blocks, problem.Block{H1: h, A1: linop.Scaled(-1, identity), A2: identity})
	}
	return reduced
}

func (s *Solver) newRowSolver() *rowSolver {
	const tighter = 2 // so that rounding on the way back does not spoil the proof
	space := s.dataset.RowSpace()
	if space == nil {
		return nil
	}
	data := s.data
	data.X, data.Scale, data.Mean, data.Variance, data.OnDisk = space.Rows, nil, nil, nil, false
	options := Options{Tol: s.options.Tol / tighter, Seed: s.options.Seed, MemoryLimit: s.options.MemoryLimit}
	return &rowSolver{Solver: &Solver{data: data, options: options, team: s.team}, of: s.dataset, space: space}
}
