package datafit

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
	"github.com/admmhost/admmhost/sdk/loss"
)

// This file has the Hessians of a quadratic loss, which are all parts of one Gram matrix.

// constantDense takes every output's block from one Gram matrix.
func (h *Hessians) constantDense(r Request, parts []part) Estimate {
	f := h.f
	var features []int32
	for _, p := range parts {
		if !slices.Equal(features, p.features) {
			features = append(features, p.features...)
			slices.Sort(features)
			features = slices.Compact(features)
		}
	}
	var spare []float64 // for the first block
	if old, ok := r.Old.(*hessian.Dense); ok && len(old.Blocks) > 0 {
		spare = old.Blocks[0].H
	}
	gram, s := f.gram, h.newSampler(r, nil)
	if s.single = gram.single; places(features, gram.features) == nil || gram.single && !r.Single {
		// A few more columns now spare a new matrix when the set moves on.
		if r.SampleSize > 0 && 3*f.Height() <= 4*len(features) {
			features = kernel.RowNumbers(f.Height())
		}
		if gram, spare = s.gramOf(features, spare), nil; s.exact {
			f.gram, spare = gram, f.gram.h
		}
	}
	var blocks []hessian.Block
	for c, p := range parts {
		size := len(p.features)
		switch {
		case size == 0:
		case c > 0 && slices.Equal(p.features, parts[c-1].features):
			blocks = append(blocks, hessian.Block{From: p.from, Size: size, H: blocks[len(blocks)-1].H, Twin: true})
		default:
			b := hessian.Block{From: p.from, Size: size}
			if len(blocks) == 0 {
				b.H = hessian.Square(spare, size)
			} else {
				b = hessian.NewBlock(p.from, size, r.Old, len(blocks))
			}
			gram.gather(b.H, p.features, f.Loss.Traits().Lipschitz)
			blocks = append(blocks, b)
		}
	}
	return s.estimate(blocks)
}

// gather writes the matrix on some of its features, times a factor.
func (g *gramCache) gather(dst []float64, features []int32, factor float64) {
	size := len(features)
	if size == len(g.features) {
		kernel.Scale(dst, factor, g.h)
		return
	}
	at := places(features, g.features)
	for k, row := range at {
		line, from := dst[k*size:][:size], g.h[row*len(g.features):]
		for l, column := range at {
			line[l] = factor * from[column]
		}
	}
}

// multiply adds the product with v, which has a row for each feature, to dst. The matrix is symmetric, so it reads
// only the rows where v is not 0.
func (g *gramCache) multiply(dst, v []float64) {
	size := len(g.features)
	width := len(v) / size
	rows, factors := make([]int32, 0, size), make([]float64, 0, len(v))
	for j := range size {
		if row := v[j*width:][:width]; slices.ContainsFunc(row, func(entry float64) bool { return entry != 0 }) {
			rows, factors = append(rows, int32(j)), append(factors, row...)
		}
	}
	(&kernel.Dense{Rows: size, Cols: size, Data: g.h}).Accumulate(dst, factors, width, rows)
}

// gramOf finds the Gram matrix of some features, or that of a sample. It multiplies only what the cache lacks.
func (s *sampler) gramOf(features []int32, storage []float64) gramCache {
	const passesSaved = 10 // by an exact matrix, which a sampled one needs to converge
	cache, size := &s.h.f.gram, len(features)
	var added, kept []int32
	for _, j := range features {
		if _, held := slices.BinarySearch(cache.features, j); held {
			kept = append(kept, j)
		} else {
			added = append(added, j)
		}
	}
	groups := []group{{{rows: s.All, features: features}}}
	s.single = false
	s.planDense(s.request.SampleSize, groups, passesSaved*s.Work())
	g := gramCache{features: features, h: hessian.Square(storage, size), single: s.single}
	// A Floor needs one rounding of all the columns.
	if !s.exact || s.outer || s.single != cache.single || 2*len(kept) < size || s.single && size == s.Height() {
		s.outerSum(g.h, groups, 0)
		kernel.Mirror(g.h, size)
		return g
	}
	strip := scratch.Get(len(added) * size)
	defer strip.Release()
	s.outerSum(strip.Data, []group{{{rows: s.All, features: added}, {features: kept}}}, 0)
	s.work *= 1 - float64(len(kept)*len(kept))/float64(size*size)

	order, from := places(slices.Concat(added, kept), features), places(kept, cache.features)
	for a, i := range order[:len(added)] {
		for b, product := range strip.Data[a*size:][a:size] {
			j := order[a+b]
			g.h[min(i, j)*size+max(i, j)] = product
		}
	}
	for a, i := range order[len(added):] {
		line, old := g.h[i*size:][:size], cache.h[from[a]*len(cache.features):]
		for b, j := range order[len(added)+a:] {
			line[j] = old[from[a+b]]
		}
	}
	kernel.Mirror(g.h, size)
	return g
}

// Gram estimates the mean outer product of a row with itself, the intercept included.
func (d *Dataset) Gram(seed uint64) []float64 {
	r := Request{Set: d.firstOutput(), SampleSize: 4, Seed: seed}
	return NewLinear(d, loss.Squared()).Dense(r).H.(*hessian.Dense).Blocks[0].H
}

// places finds each wanted feature among those held, or returns nil if one is missing.
func places(wanted, held []int32) []int {
	at := make([]int, len(wanted))
	for k, feature := range wanted {
		var found bool
		if at[k], found = slices.BinarySearch(held, feature); !found {
			return nil
		}
	}
	return at
}
