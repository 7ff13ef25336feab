package datafit

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// sampler chooses the terms of one Hessian, and their weights.
type sampler struct {
	*matrix.Design
	h       *Hessians
	coupled bool
	curve   []float64 // nil for 1 everywhere, with one output
	exact   bool      // every term is taken
	single  bool      // the panels are in single precision
	outer   bool      // outer products of sparse rows cost less than a panel of dense ones
	work    float64
	// columnWork is the cost of the exact Hessian from copies of the columns, or +Inf.
	columnWork float64

	drawn   []terms // for each group, unless the Hessian is exact
	request Request
}

// terms are rows with their weights in the mean.
type terms struct {
	rows    []int32
	weights []float64
}

// newSampler returns one that takes every term.
func (h *Hessians) newSampler(r Request, curve []float64) *sampler {
	h.scratch = kernel.Sized(h.scratch, len(h.f.Workers))
	h.f.Rows() // which must not be first called during a pass
	return &sampler{Design: h.f.Design, h: h, coupled: h.f.Coupled, curve: curve, exact: true, request: r, columnWork: math.Inf(1)}
}

// planDense keeps a dense Hessian exact unless that costs much more, by over spare, than a sample.
func (s *sampler) planDense(sampleSize float64, groups []group, spare float64) {
	entries, all := 0, 0.0
	for _, g := range groups {
		entries, all = entries+g.size(), all+float64(len(g[0].rows))
	}
	var exactTerm, sampledTerm float64
	exactTerm, sampledTerm, s.outer = termWork(s.Design, groups[0], float64(entries)/float64(len(groups)))
	if s.coupled {
		entries /= max(s.Width-1, 1)
	}
	terms := sampleSize * max(termsPerEntry*float64(entries), s.Work()/2/sampledTerm)
	all = s.OverPeers(all)
	if s.work = exactTerm * all; s.request.Single && !s.outer && (exactTerm-sampledTerm)*all > s.Work() {
		s.work, s.single = sampledTerm*all, true
	}
	if s.columnWork < s.work {
		s.work, s.single = s.columnWork, false
	}
	if work := sampledTerm*terms + s.Work(); sampleSize > 0 && 1.3*work+spare < s.work {
		s.work, s.exact, s.single = work, false, true
		drawer{s}.draw(groups, terms/float64(entries))
	}
}

// termWork estimates the cost of one term of a group of the given size, from a few rows.
func termWork(d *matrix.Design, g group, size float64) (exact, sampled float64, sparse bool) {
	const looks = 32
	member := make([]bool, d.Height())
	for _, p := range g {
		for _, j := range p.features {
			member[j] = true
		}
	}
	var seen [3]float64 // rows, their entries, and the squares of those in the group
	for look := range looks * min(len(g[0].rows), 1) {
		index, _ := d.Row(&d.Workers[0], int(g[0].rows[look*len(g[0].rows)/looks]))
		count := 0.0
		for _, j := range index {
			if member[j] {
				count++
			}
		}
		seen[0], seen[1], seen[2] = seen[0]+1, seen[1]+float64(len(index)), seen[2]+count*count
	}
	d.Reduce(seen[:])
	stored, squares := seen[1]/max(seen[0], 1), seen[2]/max(seen[0], 1)
	panel := 30 + 2*stored + size
	outer := 30 + float64(len(g))*(2*stored+0.7*squares*float64(len(g)))
	if d.Sparse && outer < panel+size*size/sparseRoundedSpeed {
		return outer, outer, true
	}
	return panel + size*size/50, panel + size*size/roundedSpeed, false
}

// outputs is the number of margins a row that have a curvature of their own.
func (s *sampler) outputs() int {
	if s.curve == nil {
		return 1
	}
	return s.Width
}

func (s *sampler) estimate(blocks []hessian.Block) Estimate {
	noise := noise64
	if s.single && !s.outer {
		noise = noise32
	}
	return Estimate{H: hessian.NewDense(blocks, noise, s.request.Team), Exact: s.exact, Single: s.single && !s.outer, Work: s.work}
}

// weightIn is a row's weight and curvature in a group.
func (s *sampler) weightIn(g group, row int) float64 {
	weight := s.WeightOf(row)
	for p := 0; p < len(g) && s.curve != nil; p++ {
		weight *= s.curve[row*s.Width+g[p].output]
	}
	return weight
}

// ownCurvature writes the weighted diagonal of each row's Hessian.
func (s *sampler) ownCurvature(dst []float64, from, to int) {
	if s.curve == nil {
		for i := range dst {
			dst[i] = 1
		}
	} else {
		c := s.Span(s.curve, from, to)
		copy(dst, c)
		if s.coupled {
			kernel.Mul(dst, c, c)
			kernel.Combine(dst, 1, c, -1, dst)
		}
	}
	s.Weigh(dst, s.All[from:to])
}
