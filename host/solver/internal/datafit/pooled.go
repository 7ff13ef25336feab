package datafit

import (
	"math"
	"math/rand/v2"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// pooling adds up a row's entries piece by piece.
type pooling struct {
	*Linear
	place  []int32   // each entry's piece, counted from 1, or 0
	ends   []int     // where each output's pieces end
	centre []float64 // of each piece
}

// Pooled is the Hessian in the values of some pieces, from about so many rows. A piece is a set of one
// output's entries that move together. Pieces are numbered output by output, and -1 is none.
func (h *Hessians) Pooled(piece []int32, count int, rows, damping float64, seed uint64) (_ *hessian.Dense, work float64) {
	const noise = 1e-11 // softmax's two sums nearly cancel
	f := h.f
	p := &pooling{Linear: f, place: make([]int32, len(piece)), ends: make([]int, f.Width), centre: make([]float64, count)}
	for i, at := range piece {
		if j := i / f.Width; at >= 0 {
			p.place[i], p.ends[i%f.Width] = at+1, max(p.ends[i%f.Width], int(at)+1)
			p.centre[at] += f.CentreOf(j) * f.ScaleOf(j)
		}
	}
	curve := f.Curvature.damped(damping)
	t, whole := h.drawRows(curve, rows, seed), hessian.NewBlock(0, count, nil, 0)
	f.Divide(len(t.rows), whole.H, func(w *matrix.Worker, total []float64, from, to int) {
		for ; from < to; from += panelRows {
			end := min(from+panelRows, to)
			p.addPanel(w, total, curve, terms{t.rows[from:end], t.weights[from:end]})
		}
	})
	kernel.Mirror(whole.H, count)
	taken := f.OverPeers(float64(len(t.rows)))
	return hessian.NewDense([]hessian.Block{whole}, noise, f.Team), taken * (float64(count*count)/50 + f.Work()/float64(f.Count))
}

// drawRows takes rows by their curvature, times their length over columns of equal size.
func (h *Hessians) drawRows(curve []float64, rows float64, seed uint64) (t terms) {
	f, lengths := h.f, h.rowLengths()
	chances := make([]float64, f.Held)
	for i := range chances {
		own := f.Span(curve, i, i+1)
		if chances[i] = kernel.Sum(own); f.Coupled {
			chances[i] -= kernel.Dot(own, own)
		}
		chances[i] = max(chances[i], 0) * f.WeightOf(i) * lengths[i]
	}
	rate, phase := rows/f.OverPeers(kernel.Sum(chances)), rand.New(rand.NewPCG(seed, 4)).Float64()
	for i, chance := range chances {
		if chance = min(rate*chance, 1); chance > 0 && passes(&phase, chance) {
			t.add(i, f.WeightOf(i)/chance/float64(f.Count))
		}
	}
	return t
}

func (h *Hessians) rowLengths() []float64 {
	f := h.f
	if h.lengths != nil {
		return h.lengths
	}
	inverse := make([]float64, f.Features)
	for j, size := range f.Sizes.Magnitudes()[:f.Features] {
		if size > 0 {
			inverse[j] = f.ScaleOf(j) / size
		}
	}
	h.lengths = make([]float64, f.Held)
	for i := range h.lengths {
		index, values := f.Row(&f.Workers[0], i)
		h.lengths[i] = 1
		for k, value := range values {
			value *= inverse[matrix.ColumnAt(index, k)]
			h.lengths[i] += value * value
		}
	}
	return h.lengths
}

// addPanel adds some rows' terms to the upper triangle: diag(c) for each output's own block, less ccᵀ where they are coupled.
func (p *pooling) addPanel(w *matrix.Worker, total, curve []float64, t terms) {
	count, ld := len(p.centre), len(p.centre)+1
	w.Spare, w.Other = kernel.Sized(w.Spare, len(t.rows)*ld), kernel.Sized(w.Other, len(t.rows)*ld)
	own, shared := w.Spare[1:], w.Other[1:]
	for r, i := range t.rows {
		p.pool(w, w.Spare[r*ld:][:ld], int(i))
		from := r * ld
		for c, curvature := range p.Span(curve, int(i), int(i)+1) {
			to := max(r*ld+p.ends[c], from)
			kernel.Scale(shared[from:to], math.Sqrt(t.weights[r])*curvature, own[from:to])
			kernel.Scale(own[from:to], math.Sqrt(t.weights[r]*curvature), own[from:to])
			from = to
		}
	}
	from := 0
	for _, to := range p.ends {
		if to > from {
			kernel.GramRows(total[from*(count+1):], count, to-from, to-from, 1, own[from:], ld, len(t.rows), 1)
			from = to
		}
	}
	if p.Coupled {
		kernel.GramRows(total, count, count, count, -1, shared, ld, len(t.rows), 1)
	}
}

// pool writes row i's sum over each piece, after a place for the entries in none.
func (p *pooling) pool(w *matrix.Worker, sums []float64, i int) {
	kernel.Scale(sums[1:], -1, p.centre)
	index, values := p.Row(w, i)
	for k, value := range values {
		j := matrix.ColumnAt(index, k)
		value *= p.ScaleOf(j)
		for _, at := range p.place[j*p.Width:][:p.Width] {
			if at > 0 {
				sums[at] += value
			}
		}
	}
}
