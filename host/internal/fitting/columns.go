package fitting

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

// columns are a sample's features as the solver takes them: all, or those that are not empty.
type columns struct {
	x     kernel.Matrix
	scale []float64 // nil unless they are standardised
	// The solver finds these itself where they are nil.
	mean, variance []float64
	quantized      *kernel.Quantized
	// kept numbers x's columns among the table's features, or is nil where it has them all.
	kept     []int32
	features int
}

// measure fits the preprocessing. It waits for the first task, so that its time counts as the solve's.
func (s *Sample) measure(x kernel.Matrix, kept []int32) *columns {
	c := &columns{x: x, kept: kept, features: s.shown.Features}
	if x == nil {
		return c
	}
	data, whole, standardize := *s.Table, s.session.Train, s.session.Config.Data.Standardize
	data.X = x
	threads := 1 // folds are fitted side by side
	if s == whole {
		threads = cmp.Or(s.session.Config.Solver.Threads, runtime.GOMAXPROCS(0))
	}
	switch {
	case !s.screened.Load() || !kernel.WorthQuantizing(x):
	case s != whole && x == whole.Table.X && !whole.Table.HasGaps():
		whole.screened.Store(true)
		c.quantized = whole.all().quantized
	default:
		c.mean, c.variance, c.quantized = table.Quantize(&data, threads)
	}
	if standardize {
		if c.mean == nil {
			c.mean, c.variance = data.Moments(threads)
		}
		c.scale = table.Scale(c.variance)
	}
	return c
}

// screens guesses whether the solver will want a quantized copy of wide data, as Newton's method does under an l1
// or group penalty. The pass for the moments then makes it.
func (t *Task) screens() bool {
	p, sample := t.Problem, t.fitter.sample
	if t.Data.Outputs > 1 || t.job() != nil || sample.onDisk || 3*sample.Table.Bytes() > sample.memory || cmp.Or(t.fitter.options.Name, "auto") != "auto" || !actsOnWeights(p) {
		return false
	}
	selects := false
	for _, b := range p.Blocks {
		switch h := b.H1.(type) {
		case prox.Separable:
			selects = selects || h.Entry(sample.shown.Features-1, 1).L1 > 0
		case cone.Grouped:
			selects = true
		default:
			return false
		}
	}
	return selects
}

// findUsed gives the columns that are not empty, or nil where leaving out the others would not pay.
// Ranks would have to agree on them, and the indices of a matrix on disk cannot be copied.
func (s *Sample) findUsed() *columns {
	// A column costs a solve some thirty numbers, and renumbering costs about one a stored entry.
	const columnCost = 32
	if whole := s.session.Train; s != whole { // so that its weights apply to the other rows too
		c := whole.used()
		if c == nil {
			return nil
		} else if s.absent != nil {
			return s.measure(c.x, c.kept)
		}
		return s.measure(table.CopyRows(c.x, s.rows), c.kept)
	}
	x, features := s.Table.X, s.shown.Features
	if s.session.job.Size() > 1 || s.onDisk || columnCost*features < x.Stored() {
		return nil
	}
	kept, narrow := table.UsedColumns(x, features/2)
	if kept == nil {
		return nil
	}
	return s.measure(narrow, kept)
}

func (c *columns) isNarrow() bool { return c != nil && c.kept != nil }

// narrow keeps the used rows of weights, or of several blocks of that shape. Values of another shape
// give nil.
func (c *columns) narrow(values []float64, outputs int) (narrow []float64) {
	if len(values)%(c.features*outputs) != 0 {
		return nil
	}
	for block := range slices.Chunk(values, c.features*outputs) {
		narrow = append(narrow, table.Pick(block, outputs, c.kept)...)
	}
	return narrow
}

// widen undoes narrow, with zeros. It writes none, since memory that is left untouched costs nothing.
func (c *columns) widen(values []float64, outputs int) []float64 {
	wide := make([]float64, len(values)/len(c.kept)*c.features)
	for i, value := range values {
		if value != 0 {
			wide[c.place(i, outputs)] = value
		}
	}
	return wide
}

// place is where widen puts entry i.
func (c *columns) place(i, outputs int) int {
	if !c.isNarrow() {
		return i
	}
	row := i / outputs
	return (row/len(c.kept)*c.features+int(c.kept[row%len(c.kept)]))*outputs + i%outputs
}

// mapPoint applies narrow or widen to all that has a row a feature.
func mapPoint(p solver.Point, change func([]float64, int) []float64) solver.Point {
	outputs := len(p.Intercept)
	return solver.Point{Weights: change(p.Weights, outputs), Intercept: p.Intercept, X1: change(p.X1, outputs), Dual: change(p.Dual, outputs)}
}
