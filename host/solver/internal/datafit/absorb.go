package datafit

import (
	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Sample is some rows of a loss with one output, with weights that make their Hessian stand for that of all.
type Sample struct {
	f *Linear
	terms
	H hessian.Coordinates
}

// SampleWork estimates the cost of a Sample and of its Absorb: a part for each row, and the rest.
func (h *Hessians) SampleWork(set []int32) (perRow, fixed float64) {
	const drawing = 30 // for each row of the data, with the bound that follows
	f := h.f
	_, term, _ := termWork(f.Design, partsOf(f.Design, set), float64(len(set)))
	return term + 2*f.Work()/float64(f.Count), drawing*float64(f.Count) + hessian.CholeskyWork(len(set))
}

// Sample draws about so many rows, at the point of expansion. It lasts until the next Hessian.
func (h *Hessians) Sample(r Request, rows float64) *Sample {
	f, size := h.f, float64(len(r.Set))
	s, groups := h.newSampler(r, f.Curvature.damped(0)), []group{partsOf(f.Design, r.Set)}
	_, _, s.outer = termWork(f.Design, groups[0], size)
	s.exact, s.single = false, true
	drawer{s}.draw(groups, rows/size)
	b := hessian.NewBlock(0, len(r.Set), nil, 0)
	s.outerSum(b.H, groups, 0)
	kernel.Mirror(b.H, b.Size)
	return &Sample{f, s.drawn[0], s.estimate([]hessian.Block{b}).H}
}

// Absorb changes the slopes of the sample's rows alone, as H says that the step would, and adds the exact
// effect of that to the whole gradient. Conjugates are of the changed slopes until undo is called.
func (s *Sample) Absorb(gradient, step []float64) (undo func()) {
	const chunk = 64 // rows, that stay in the cache from their margins to their sum
	f, t, x := s.f, &s.f.Point.tangents, s.f.Rows()
	t.change = kernel.Sized(t.change, f.Held)
	clear(t.change)
	sum := make([]float64, len(gradient))
	f.products.Fold(step)
	f.Divide(len(s.rows), sum, func(w *matrix.Worker, sum []float64, from, to int) {
		for ; from < to; from += chunk {
			rows := s.rows[from:min(from+chunk, to)]
			w.Reserve(len(rows), 1)
			f.products.Margins(x, w.Z, rows)
			kernel.Mul(w.Slope, w.Z, s.weights[from:])
			f.products.Accumulate(x, sum, w.Slope, rows)
			for k, row := range rows {
				t.change[row] = w.Slope[k] * float64(f.Count) / f.WeightOf(int(row))
			}
		}
	})
	f.products.Unfold(sum, sum, 1)
	kernel.Axpy(1, sum, gradient)
	return func() { t.change = t.change[:0] }
}
