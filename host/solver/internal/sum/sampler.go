package sum

import (
	"math"
	"math/rand/v2"

	"github.com/admmhost/admmhost/host/solver/internal/qp"
	"github.com/admmhost/admmhost/internal/kernel"
)

// sampler chooses the terms of one Hessian, and their weights.
type sampler struct {
	*Linear
	curve  []float64 // nil for 1 everywhere, with one output
	exact  bool
	sparse bool // outer products of sparse rows cost less than a panel of dense ones
	work   float64

	// rate times a term's leverage is its chance of being taken.
	rate     float64
	diagonal []float64 // of the stored columns, before scaling and centring
	leverage []float64 // of each margin, per unit of curvature, output by output
	random   *rand.Rand
}

// termsPerEntry gives a sampled Hessian an error of about a quarter in every direction.
const termsPerEntry = 16

// newSampler plans a Hessian. It is exact unless that costs much more, by over spare, than a sample.
func (l *Linear) newSampler(r Request, groups []group, curve []float64, spare float64) *sampler {
	s := &sampler{Linear: l, curve: curve, random: rand.New(rand.NewPCG(r.Seed, 3))}
	entries := 0.0
	for _, g := range groups {
		entries += float64(g.size())
	}
	size := entries / float64(len(groups))
	if l.coupled() {
		entries = float64(len(r.Set))
	}
	var exactTerm, sampledTerm float64
	exactTerm, sampledTerm, s.sparse = l.termWork(groups[0], size)
	terms := r.Care * max(termsPerEntry*entries, l.Work()/sampledTerm)
	exactWork, sampledWork := exactTerm*float64(l.n*len(groups)), sampledTerm*terms+l.Work()
	if s.exact = r.Care == 0 || exactWork < 1.5*sampledWork+spare; s.exact {
		s.work = exactWork
		return s
	}
	s.work, s.rate = sampledWork, terms/entries
	s.findLeverage(groups)
	return s
}

// termWork estimates the cost of one term of a group of the given size, from a few rows.
func (l *Linear) termWork(g group, size float64) (exact, sampled float64, sparse bool) {
	const looks = 32
	member := make([]bool, l.height())
	for _, p := range g {
		for _, j := range p.features {
			member[j] = true
		}
	}
	stored, squares, dense := 0.0, 0.0, false
	for look := range looks {
		index, _ := l.rowOf(&l.workers[0], look*l.n/looks)
		count := 0.0
		for _, j := range index {
			if member[j] {
				count++
			}
		}
		_, isCSR := l.x.(*kernel.CSR)
		stored, squares, dense = stored+float64(len(index))/looks, squares+count*count/looks, !isCSR
	}
	panel := 30 + 2*stored + 2*size
	outer := 30 + float64(len(g))*(2*stored+0.7*squares*float64(len(g)))
	if !dense && outer < panel+size*size/100 {
		return outer, outer, true
	}
	return panel + size*size/50, panel + size*size/100, false
}

// outputs is the number of margins a row that have a curvature of their own.
func (s *sampler) outputs() int {
	if s.curve == nil {
		return 1
	}
	return s.width
}

// findLeverage makes two half passes over the squared entries: for the Hessian's diagonal, and for
// each margin's share of it.
func (s *sampler) findLeverage(groups []group) {
	width := s.outputs()
	weights := s.features * width
	s.diagonal = make([]float64, weights+width)
	s.pass(s.diagonal, func(w *worker, diagonal []float64, from, to int) {
		own := w.slope[:(to-from)*width]
		s.ownCurvature(own, from, to)
		s.squared(w, from, to).Accumulate(diagonal[:weights], own, width, s.all[:to-from])
		for i, c := range own {
			diagonal[weights+i%width] += c
		}
	})
	inverse := make([]float64, len(s.diagonal))
	for _, g := range groups {
		for _, p := range g {
			for _, j := range p.features {
				if at := int(j)*width + p.output; s.diagonal[at] > 0 {
					inverse[at] = 1 / s.diagonal[at]
				}
			}
		}
	}
	s.leverage = make([]float64, s.n*width)
	s.pass(nil, func(w *worker, _ []float64, from, to int) {
		z := w.z[:(to-from)*width]
		s.squared(w, from, to).Margins(z, inverse[:weights], width, s.all[:to-from])
		for c := range width {
			for i := from; i < to; i++ {
				s.leverage[c*s.n+i] = z[(i-from)*width+c] + inverse[weights+c]
			}
		}
	})
}

// ownCurvature writes the weighted diagonal of each row's Hessian.
func (s *sampler) ownCurvature(dst []float64, from, to int) {
	if s.curve == nil {
		for i := range dst {
			dst[i] = 1
		}
	} else {
		c := s.span(s.curve, from, to)
		copy(dst, c)
		if s.coupled() {
			kernel.Mul(dst, c, c)
			kernel.Combine(dst, 1, c, -1, dst)
		}
	}
	s.weigh(dst, s.all[from:to])
}

// squared returns a chunk of rows with every entry squared, numbered from 0.
func (d *Design) squared(w *worker, from, to int) kernel.Matrix {
	if x, ok := d.x.(*kernel.CSR); ok {
		first, last := x.Start[from], x.Start[to]
		chunk := &w.sparseChunk
		*chunk = kernel.CSR{
			Rows: to - from, Cols: x.Cols, Index: x.Index[first:last],
			Start: sized(chunk.Start, to-from+1), Value: sized(chunk.Value, last-first),
		}
		for i := range chunk.Start {
			chunk.Start[i] = x.Start[from+i] - first
		}
		kernel.Mul(chunk.Value, x.Value[first:last], x.Value[first:last])
		return chunk
	}
	chunk := &w.denseChunk
	*chunk = kernel.Dense{Rows: to - from, Cols: d.features, Data: sized(chunk.Data, (to-from)*d.features)}
	for i := from; i < to; i++ {
		_, values := d.rowOf(w, i)
		kernel.Mul(chunk.Data[(i-from)*d.features:][:d.features], values, values)
	}
	return chunk
}

// choose lists the group's terms among rows from to to, with their weights in the mean. Rows are
// taken where the running total of their chances passes a whole number, which has less variance
// than independent draws.
func (s *sampler) choose(g group, from, to int, phase float64, rows []int32, weights []float64) ([]int32, []float64) {
	first, last := g[0].output, g[len(g)-1].output
	for i := from; i < to; i++ {
		weight := s.weightOf(i)
		if s.curve != nil {
			if weight *= s.curve[i*s.width+first]; len(g) == 2 {
				weight *= s.curve[i*s.width+last]
			}
		}
		if !s.exact {
			leverage := s.leverage[first*s.n+i]
			if len(g) == 2 {
				leverage += s.leverage[last*s.n+i]
			}
			chance := math.Min(s.rate*weight*leverage, 1)
			if phase += chance; phase < 1 {
				continue
			}
			phase, weight = phase-1, weight/chance
		}
		if weight > 0 {
			rows, weights = append(rows, int32(i)), append(weights, weight/float64(s.n))
		}
	}
	return rows, weights
}

func (s *sampler) estimate(blocks []qp.Block) Estimate {
	noise := 1e-13
	if !s.exact && !s.sparse {
		noise = 1e-6 // single precision
	}
	return Estimate{H: qp.NewDense(blocks, noise, s.team), Exact: s.exact, Work: s.work}
}
