package sum

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/qp"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// part is the entries of a working set that belong to one output.
type part struct {
	output   int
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

func (d *Design) parts(set []int32) []part {
	parts := make([]part, d.width)
	for c := range parts {
		parts[c].output = c
	}
	for at, entry := range set {
		p := &parts[int(entry)%d.width]
		if p.features == nil {
			p.from = at
		}
		p.features = append(p.features, entry/int32(d.width))
	}
	return parts
}

func (l *Linear) groups(parts []part) []group {
	var groups []group
	for c, p := range parts {
		if !l.coupled() {
			groups = append(groups, group{p})
		}
		for other := c + 1; l.coupled() && other < len(parts); other++ {
			groups = append(groups, group{p, parts[other]})
		}
	}
	return slices.DeleteFunc(groups, func(g group) bool { return g.size() == 0 })
}

// Dense implements Curved. Where the exact Hessian would cost many passes it samples terms by
// their leverage, so that rare columns and rows near the decision boundary are all but certain to
// be in.
func (l *Linear) Dense(r Request) Estimate {
	parts := l.parts(r.Set)
	if l.loss.Traits().Quadratic && !l.coupled() {
		return l.constantDense(r, parts)
	}
	groups := l.groups(parts)
	s := l.newSampler(r, groups, l.curvature(r.Damping), 0)
	if l.coupled() {
		whole := qp.Block{Size: len(r.Set), H: make([]float64, len(r.Set)*len(r.Set))}
		var h []float64
		for _, g := range groups {
			h = sized(h, g.size()*g.size())
			s.gram(h, g)
			addPair(whole, h, g)
		}
		kernel.Mirror(whole.H, whole.Size)
		return s.estimate([]qp.Block{whole})
	}
	var blocks []qp.Block
	for _, g := range groups {
		b := qp.Block{From: g[0].from, Size: g.size(), H: make([]float64, g.size()*g.size())}
		s.gram(b.H, g)
		kernel.Mirror(b.H, b.Size)
		blocks = append(blocks, b)
	}
	return s.estimate(blocks)
}

// addPair adds the upper triangle of a pair's Gram matrix to that of the whole.
func addPair(whole qp.Block, h []float64, g group) {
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

// gramCache is an exact Gram matrix of some features, which serves every quadratic loss.
type gramCache struct {
	features []int32
	h        []float64
}

// constantDense takes every output's block from one Gram matrix.
func (l *Linear) constantDense(r Request, parts []part) Estimate {
	var features []int32
	for _, p := range parts {
		features = append(features, p.features...)
	}
	slices.Sort(features)
	features = slices.Compact(features)
	gram, s := l.cache, &sampler{Linear: l, exact: true}
	if places(features, gram.features) == nil {
		// An exact matrix saves the passes that a sampled one needs to converge.
		const passesSaved = 10
		g := group{{features: features}}
		s = l.newSampler(r, []group{g}, nil, passesSaved*l.Work())
		gram = gramCache{features, make([]float64, len(features)*len(features))}
		s.gram(gram.h, g)
		kernel.Mirror(gram.h, len(features))
		if s.exact {
			l.cache = gram
		}
	}
	var blocks []qp.Block
	for _, p := range parts {
		if size := len(p.features); size > 0 {
			b := qp.Block{From: p.from, Size: size, H: make([]float64, 0, size*size)}
			at := places(p.features, gram.features)
			for _, row := range at {
				for _, column := range at {
					b.H = append(b.H, gram.h[row*len(gram.features)+column])
				}
			}
			kernel.Scale(b.H, l.loss.Traits().Lipschitz, b.H)
			blocks = append(blocks, b)
		}
	}
	return s.estimate(blocks)
}

// Gram estimates the mean outer product of a row with itself, the intercept included.
func (d *Design) Gram(seed uint64) []float64 {
	r := Request{Set: make([]int32, d.height()), Care: 4, Seed: seed}
	for j := range r.Set {
		r.Set[j] = int32(j * d.width)
	}
	return NewLinear(d, loss.Squared()).Dense(r).H.Blocks[0].H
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
