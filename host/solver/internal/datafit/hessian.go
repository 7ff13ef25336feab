package datafit

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Hessians builds a linear model's Hessians at its point of expansion.
type Hessians struct {
	f        *Linear
	leverage leverage
	scratch  []threadScratch // by worker
	places   [2][]int32      // storage for each layout in turn; all 0 between them
	lengths  []float64       // of the rows, for Pooled
	columnStorage
}

// threadScratch is one thread's space for a dense Hessian.
type threadScratch struct {
	drawing drawing
	gram    gramScratch
}

// part is the entries of a working set that belong to one output.
type part struct {
	output   int // of the margins
	task     int
	rows     []int32 // that bear on it
	from     int     // its first place in the set
	features []int32 // rising; the intercept is the last
}

// group is one family of rank-one terms of the Hessian, a term a row. With separate outputs it is
// one part. Softmax's diag(p) - ppᵀ is the sum over pairs of classes of p·p'·(e - e')(e - e')ᵀ, so
// there it is two parts of opposite sign, and a term is much shorter than the working set.
type group []part

func (g group) size() int {
	size := 0
	for _, p := range g {
		size += len(p.features)
	}
	return size
}

func partsOf(d *matrix.Design, set []int32) []part {
	parts := make([]part, d.Outputs())
	for c := range parts {
		if parts[c] = (part{output: c, rows: d.All}); d.Tasks != nil {
			parts[c] = part{task: c, rows: d.Tasks[c]}
		}
	}
	for at, entry := range set {
		p := &parts[int(entry)%len(parts)]
		if p.features == nil {
			p.from, p.features = at, make([]int32, 0, len(set)/len(parts))
		}
		p.features = append(p.features, entry/int32(d.Width))
	}
	return parts
}

func groupsOf(coupled bool, parts []part) []group {
	var groups []group
	for c, p := range parts {
		if !coupled {
			groups = append(groups, group{p})
		}
		for other := c + 1; coupled && other < len(parts); other++ {
			groups = append(groups, group{p, parts[other]})
		}
	}
	return slices.DeleteFunc(groups, func(g group) bool { return g.size() == 0 })
}

// dense is Linear.Dense. Where the exact Hessian would cost many passes it samples terms by
// their leverage, so that rare columns and rows near the decision boundary are all but certain to
// be in.
func (by rowSum) dense(r Request) Estimate {
	f, h := by.f, by.f.Hessians
	parts := partsOf(f.Design, r.Set)
	if f.Intercept && !slices.ContainsFunc(r.Set, func(i int32) bool { return int(i) < f.Features*f.Width }) && len(r.Set) == f.Width {
		return h.interceptDense(r)
	}
	if f.Loss.Traits().Quadratic && f.Tasks == nil {
		return h.constantDense(r, parts)
	}
	s := h.newSampler(r, f.Curvature.damped(r.Damping))
	groups := groupsOf(s.coupled, parts)
	if r.Copied && !f.Coupled && f.Tasks == nil {
		s.columnWork = h.columnWork(r.Set)
	}
	if s.planDense(r.SampleSize, groups, 0); s.work == s.columnWork {
		return s.estimate(h.blocksFromColumns(r, groups))
	}
	if s.coupled {
		whole := hessian.NewBlock(0, len(r.Set), r.Old, 0)
		clear(whole.H)
		var pair []float64
		for id, g := range groups {
			pair = kernel.Sized(pair, g.size()*g.size())
			s.outerSum(pair, groups, id)
			addPair(whole, pair, g)
		}
		kernel.Mirror(whole.H, whole.Size)
		return s.estimate([]hessian.Block{whole})
	}
	var blocks []hessian.Block
	for id, g := range groups {
		b := hessian.NewBlock(g[0].from, g.size(), r.Old, len(blocks))
		s.outerSum(b.H, groups, id)
		kernel.Mirror(b.H, b.Size)
		blocks = append(blocks, b)
	}
	return s.estimate(blocks)
}

// interceptDense is the Hessian of the intercepts alone, which needs no row of the matrix.
func (h *Hessians) interceptDense(r Request) Estimate {
	f := h.f
	curve, k := f.Curvature.damped(r.Damping), f.Width
	total := make([]float64, k*k+k)
	f.Pass(total, func(w *matrix.Worker, total []float64, from, to int) {
		c := f.Span(curve, from, to)
		copy(w.Slope, c)
		f.Weigh(w.Slope, f.All[from:to])
		matrix.AddRows(total[k*k:], w.Slope)
		if f.Coupled {
			kernel.Gemm(true, false, k, k, to-from, -1, w.Slope, k, c, k, 1, total[:k*k], k)
		}
	})
	kernel.Scale(total, 1/float64(f.Count), total)
	for c := range k {
		total[c*(k+1)] += total[k*k+c]
	}
	return Estimate{H: hessian.NewDense([]hessian.Block{{Size: k, H: total[:k*k]}}, noise64, r.Team), Exact: true}
}

// addPair adds the upper triangle of a pair's Gram matrix to that of the whole.
func addPair(whole hessian.Block, h []float64, g group) {
	size, first := g.size(), len(g[0].features)
	for a := range size {
		row := h[a*size : (a+1)*size]
		if a < first {
			line := whole.H[(g[0].from+a)*whole.Size:]
			kernel.Axpy(1, row[a:first], line[g[0].from+a:g[0].from+first])
			kernel.Axpy(-1, row[first:], line[g[1].from:g[1].from+size-first])
		} else {
			at := g[1].from + a - first
			kernel.Axpy(1, row[a:], whole.H[at*whole.Size+at:][:size-a])
		}
	}
}

// Persist saves or restores the odds of rows and the cached Gram matrix, on which the bits of later
// Hessians depend.
func (h *Hessians) Persist(a *state.Archive) {
	f := h.f
	a.List("leverage.diagonal", &h.leverage.diagonal)
	a.List("leverage.inverse", &h.leverage.inverse)
	if a.Loading && min(len(h.leverage.diagonal), len(h.leverage.inverse)) <= f.Features {
		h.leverage = leverage{}
	}
	a.Indices("gram.features", &f.gram.features, f.Height())
	if a.Loading {
		f.gram.h, f.gram.floor = make([]float64, len(f.gram.features)*len(f.gram.features)), nil
	}
	a.Mark("gram.single", &f.gram.single)
	if a.Vector("gram.h", f.gram.h); a.Missing != "" {
		f.gram = gramCache{}
	}
}
