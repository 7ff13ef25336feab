package datafit

import (
	"cmp"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/cox"
	"github.com/admmhost/admmhost/internal/kernel"
)

// This file builds the Cox model's Hessians from the working set's columns. Their contrasts give the
// exact one, but are dense. Sparse columns stay as they are, under the estimate of cox.Periods.

const (
	// A column has as many periods as entries, within these limits, which adds little to a sweep.
	leastPeriods, mostPeriods = 32, 128
	// contrastWork is that of finding one entry of a contrast.
	contrastWork = 1
)

// coxStorage serves one Hessian after another. One by columns lasts only until the next of either kind.
type coxStorage struct {
	curvature, contrasts []float64
	columns              []matrix.Column
	periods              cox.Periods
	forGram              *hessian.Columns
}

// damped moves the contrasts' curvatures towards their mean.
func (c *Cox) damped(damping float64) []float64 {
	own := c.At.Contrasts().Curvature
	c.curvature = kernel.Sized(c.curvature, len(own))
	kernel.Lift(c.curvature, 1-damping, own, damping*cmp.Or(kernel.Sum(own), 1)/float64(len(own)))
	c.curvature[0] = 0 // the first block has nothing to differ from
	return c.curvature
}

func (c *Cox) holdColumns(set []int32) {
	c.f.Columns.Hold(set)
	c.columns = kernel.Sized(c.columns, len(set))
	for at, entry := range set {
		c.columns[at] = c.f.Columns.Of(entry)
	}
}

// periodsFor is the number of periods for a request, or 0 where contrasts cost little more.
func (c *Cox) periodsFor(r Request) int {
	entries := c.f.Columns.Work(r.Set) / float64(len(r.Set))
	count := min(max(entries, leastPeriods), mostPeriods) * max(r.SampleSize, 1)
	if r.SampleSize == 0 || !c.f.Sparse || matrix.CachedShare*float64(c.At.Len()) < entries+count {
		return 0
	}
	return int(count)
}

// takeContrasts replaces the columns by their contrasts.
func (c *Cox) takeContrasts() {
	contrasts, size := c.At.Contrasts(), c.At.Len()
	c.contrasts = kernel.Sized(c.contrasts, size*len(c.columns))
	c.f.Divide((len(c.columns)+1)/2, nil, func(w *matrix.Worker, _ []float64, from, to int) {
		for first := 2 * from; first < 2*to; first += 2 {
			second := min(first+1, len(c.columns)-1)
			contrasts.Apply(c.contrasts[first*size:], c.contrasts[second*size:], c.whole(w, first, 0), c.whole(w, second, 1))
		}
	})
	for at := range c.columns {
		c.columns[at] = matrix.Column{Index: c.f.All[:size], Value: c.contrasts[at*size:][:size]}
	}
}

// whole returns a column with its zeros, which may lie in one of the worker's two places for that.
func (c *Cox) whole(w *matrix.Worker, at, place int) []float64 {
	column, rows := &c.columns[at], c.f.Held
	if len(column.Value) == rows {
		return column.Value
	}
	w.Spare = kernel.Sized(w.Spare, 2*rows)
	values := w.Spare[place*rows:][:rows]
	clear(values)
	column.AddTo(1, values)
	return values
}

// byPeriods takes from the held columns' Hessian under a fixed baseline hazard what a free one explains.
func (c *Cox) byPeriods(count int, damping float64, old hessian.Matrix) *hessian.Columns {
	const clearOfRounding = 1 - 1e-9 // for a direction in which the two cancel
	h := c.f.Hessians
	h.weighted = c.f.Curvature.Weighted(h.weighted, damping)
	c.periods.Divide(c.At, c.f.Held, count)
	columns, spare := hessian.NewColumns(c.columns, [][]float64{h.weighted}, nil, c.f.Team, old), make([]float64, c.periods.Count())
	columns.Subtract(len(spare), func(at int, dst []float64) {
		c.periods.Apply(dst, spare, c.columns[at].Index, c.columns[at].Value)
		kernel.Scale(dst, clearOfRounding*(1-damping), dst)
	})
	return columns
}

// byColumns is Hessians.ByColumns.
func (c *Cox) byColumns(r Request) Estimate {
	c.holdColumns(r.Set)
	if count := c.periodsFor(r); count > 0 {
		return Estimate{H: c.byPeriods(count, r.Damping, r.Old)}
	}
	c.takeContrasts()
	return Estimate{H: hessian.NewColumns(c.columns, [][]float64{slices.Clone(c.damped(r.Damping))}, nil, c.f.Team, r.Old), Exact: true}
}

// dense is Linear.Dense.
func (c *Cox) dense(r Request) Estimate {
	c.holdColumns(r.Set)
	size, count := len(r.Set), c.periodsFor(r)
	block := hessian.NewBlock(0, size, r.Old, 0)
	var work float64
	if count > 0 {
		c.forGram = c.byPeriods(count, r.Damping, c.forGram)
		c.forGram.Gather(block.H, kernel.RowNumbers(size))
		work = c.forGram.GatherWork(size)
	} else {
		c.takeContrasts()
		c.addGram(block.H, c.damped(r.Damping))
		work = float64(c.At.Len()*size) * (contrastWork + float64(size)/50)
	}
	kernel.Mirror(block.H, size)
	return Estimate{H: hessian.NewDense([]hessian.Block{block}, noise64, r.Team), Exact: count == 0, Work: work}
}

// addGram writes the upper triangle of the contrasts' weighted products.
func (c *Cox) addGram(h, curvature []float64) {
	c.f.Divide(len(curvature), h, func(_ *matrix.Worker, h []float64, from, to int) {
		parts := make([]matrix.Column, len(c.columns))
		for at, column := range c.columns {
			parts[at] = matrix.Column{Index: column.Index[:to-from], Value: column.Value[from:to]}
		}
		new(hessian.ColumnGram).Add(nil, h, parts, curvature[from:to])
	})
}
