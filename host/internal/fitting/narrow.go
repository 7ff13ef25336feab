package fitting

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/internal/solution"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/prox"
)

// This file leaves empty columns out of a solve, where their weights are known to be 0, and leads back.

// bindColumns gives a task that has passed its checks the fewest columns that solve it.
func (t *Task) bindColumns() {
	sample, outputs := t.fitter.sample, t.Data.Outputs
	weights, vectors := sample.shown.Features*outputs, 2+2*len(t.Problem.Blocks)
	if t.screens() {
		sample.screened.Store(true)
	}
	// A model that could not be held is left for the solver to refuse. Each fold fills gaps in a
	// matrix of its own, whose empty columns may be others.
	if weights <= math.MaxInt32 && 8*vectors*weights <= sample.memory && actsOnWeights(t.Problem) && !sample.Table.HasGaps() {
		if used := sample.used(); used != nil {
			if p := used.restrict(t.Problem, outputs); p != nil {
				t.use(p, used)
				return
			}
		}
	}
	t.use(t.Problem, sample.all())
}

func (t *Task) use(p *problem.Problem, c *columns) {
	t.Problem, t.binding.columns = p, c
	t.Data.X, t.Data.Scale, t.Data.Mean, t.Data.Variance, t.Data.Quantized = c.x, c.scale, c.mean, c.variance, c.quantized
	_, t.shape.Rows = c.x.Dims()
}

// actsOnWeights reports whether every block is a penalty on the weights themselves.
func actsOnWeights(p *problem.Problem) bool {
	return !slices.ContainsFunc(p.Blocks, func(b problem.Block) bool {
		a1, _ := linop.Multiple(b.A1)
		a2, _ := linop.Multiple(b.A2)
		return a1 != -1 || a2 != 1 || b.B != nil || b.F1 != nil || b.H1 == nil
	})
}

// restrict gives the problem on the kept columns, or nil unless its solution, with zeros for the
// others, solves the whole.
func (c *columns) restrict(p *problem.Problem, outputs int) *problem.Problem {
	identity := linop.Identity(len(c.kept))
	narrow := &problem.Problem{Loss: p.Loss}
	if p.H2 != nil {
		if narrow.H2 = c.restrictFunction(p.H2, outputs); narrow.H2 == nil {
			return nil
		}
	}
	for _, b := range p.Blocks {
		h := c.restrictFunction(b.H1, outputs)
		if h == nil {
			return nil
		}
		narrow.Blocks = append(narrow.Blocks, problem.Block{H1: h, A1: linop.Scaled(-1, identity), A2: identity})
	}
	return narrow
}

func (c *columns) restrictFunction(f prox.Function, outputs int) prox.Function {
	alike := f.Check(c.features+1, outputs) == nil // it fits any height, so holds nothing for each row
	if alike && f.Traits().ZeroRows {
		return f
	}
	separable, ok := f.(prox.Separable)
	if !ok {
		return nil
	}
	distinct := c.features * outputs
	if alike {
		distinct = outputs
	}
	for i := range distinct { // a term that allows 0 is least there
		if s := separable.Entry(i, outputs); s.Lower > 0 || s.Upper < 0 {
			return nil
		}
	}
	if alike {
		return f
	}
	if rowwise, ok := f.(interface{ OnRows([]int32) prox.Function }); ok {
		return rowwise.OnRows(c.kept)
	}
	return c.keptTerms(separable, outputs)
}

// keptTerms rebuilds a weighted l1 norm or a list of bounds for the kept columns. Any other gives nil.
func (c *columns) keptTerms(f prox.Separable, outputs int) prox.Function {
	var l1, lower, upper []float64
	constraint := f.Traits().Constraint
	for i := range len(c.kept) * outputs {
		s := f.Entry(c.place(i, outputs), outputs)
		if s.L2 != 0 || constraint && s.L1 != 0 {
			return nil
		}
		l1, lower, upper = append(l1, s.L1), append(lower, s.Lower), append(upper, s.Upper)
	}
	if constraint {
		return prox.Between(lower, upper).Function
	}
	return prox.EntryWeightedL1(1, l1).Function
}

// AllRows gives every training row of the session, with the columns of the task's Data.
func (t *Task) AllRows() kernel.Matrix {
	if t.binding.columns.isNarrow() {
		return t.session().Train.used().x
	}
	return t.fitter.sample.allRows.X
}

// Scale gives every feature's multiplier, or nil where they are not standardised.
func (t *Task) Scale() []float64 {
	c := t.binding.columns
	if !c.isNarrow() || c.scale == nil {
		return t.Data.Scale
	}
	scale := slices.Repeat([]float64{1}, c.features)
	for k, j := range c.kept {
		scale[j] = c.scale[k]
	}
	return scale
}

// Model gives the model of every feature at a point that the solver has shown.
func (t *Task) Model(p solver.Progress) *model.Model {
	result := &Result{Result: solver.Result{Progress: p}, columns: t.binding.columns}
	result.Model = solution.Model("", t.Problem, t.Schema, t.Data.Scale, &result.Result)
	return result.Whole().Model
}

// Whole gives the progress of the fitter's current solve with a row for every feature.
func (f *Fitter) Whole(p solver.Progress) solver.Progress {
	if c := f.bound.columns; c.isNarrow() {
		if p.Point = mapPoint(p.Point, c.widen); p.Mean != nil {
			p.Mean = new(f.Whole(*p.Mean))
		}
	}
	return p
}

// Whole gives the result, which may be nil, with a row for every feature.
func (r *Result) Whole() *Result {
	if r == nil || !r.columns.isNarrow() {
		return r
	}
	c, whole, m := r.columns, *r, *r.Model
	whole.Point, whole.Model, whole.columns, whole.Culprits = mapPoint(r.Point, c.widen), &m, nil, nil
	m.Rows, m.Weights, m.X1, m.Dual = c.features, whole.Point.Weights, whole.Point.X1, whole.Point.Dual
	if m.Standardized {
		m.Weights = c.widen(r.Model.Weights, m.Outputs)
	}
	for _, row := range r.Culprits {
		whole.Culprits = append(whole.Culprits, int(c.kept[row]))
	}
	return &whole
}

// Sparse gives the model of Whole without its vectors, and the places and values of its nonzero weights.
func (r *Result) Sparse() (bare model.Model, places []int32, weights []float64) {
	bare, places, weights = *r.Model, make([]int32, 0, r.Nonzeros), make([]float64, 0, r.Nonzeros)
	if bare.Weights, bare.X1, bare.Dual = nil, nil, nil; r.columns.isNarrow() {
		bare.Rows = r.columns.features
	}
	nonzero := kernel.Marks{}.Cleared(len(r.Model.Weights))
	nonzero.Nonzero(r.Model.Weights)
	for i := range nonzero.All() {
		places, weights = append(places, int32(r.columns.place(i, bare.Outputs))), append(weights, r.Model.Weights[i])
	}
	return bare, places, weights
}
