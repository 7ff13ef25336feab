package backfit

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

const (
	// leastFeatures is the number below which a dense Hessian and its factor cost too little to avoid.
	leastFeatures = 200
	// While a path goes in shortStep shares of its penalty with fewer than one in fewActive weights
	// away from 0, Newton's working set reads less than a sweep does.
	shortStep, fewActive = 0.7, 20
	// Under a loss with straight parts, as Huber's has, the models are poor unless leastBent of the rows start between them.
	leastBent = 0.25
)

// Chooser decides which of one solver's solves are backfitted, and keeps their table and memory.
// Its zero value is ready for use.
type Chooser struct {
	design   *matrix.Design
	descent  *descent
	unsuited bool    // the design is no table of levels, or the engine has given up on it
	strength float64 // of the last solve's penalty

	z, gradient, residual, spare []float64 // storage
}

// New returns an engine that starts from the iterate, or nil where another would do better. last is the
// engine of the solve before, if that was one of these.
func (c *Chooser) New(r *engine.Run, from instance.Iterate, last *Engine) *Engine {
	if !suits(r.Instance) || r.Warm && !isCurved(r.Loss.Traits()) { // without the shortcut, a path is slower than by Newton's method
		return nil
	}
	if c.design != r.Linear.Design {
		*c = Chooser{design: r.Linear.Design}
	}
	p := instance.SortWithoutEntries(r.Instance)
	if c.unsuited || p == nil || !takes(p) {
		return nil
	}
	before := c.strength
	c.strength = strength(p)
	active := floats.Count(func(x float64) bool { return x != 0 }, from.X2)
	if r.Warm && before > 0 && c.strength > shortStep*before && fewActive*active < r.Size {
		return nil
	}
	if c.descent == nil {
		t := readTable(c.design)
		if c.unsuited = t == nil; c.unsuited {
			return nil
		}
		c.descent, c.z = newDescent(t), make([]float64, t.Held)
		c.gradient, c.residual, c.spare = make([]float64, r.Size), make([]float64, r.Size), make([]float64, r.Size)
	}
	for j := range c.descent.terms {
		c.descent.terms[j] = p.Separable.At(j)
	}
	if clear(c.descent.norms); p.Groups != nil && !c.descent.placeNorms(p.Groups.Norms) {
		return nil
	}
	e := newEngine(r, p, c, from, last)
	if traits := r.Loss.Traits(); !isCurved(traits) && kernel.Sum(r.Linear.Curvature.Weighted(c.descent.weighted, 0)) < leastBent*traits.Lipschitz {
		return nil
	}
	return e
}

// takes reports whether there are separable penalties alone, or a group lasso and at most a ridge.
func takes(p *instance.Penalties) bool {
	if p.Split == nil {
		return !p.Separable.Vanishes() && !slices.ContainsFunc(p.Separable, func(term prox.Scalar) bool { return term.Lower > term.Upper })
	}
	p.AllowLargeGroups()
	return p.Groups != nil && p.Separable.RidgeOnly()
}

// suits looks at the loss, and the shape of the data.
func suits(in *instance.Instance) bool {
	f := in.Linear
	if f == nil || !f.Sparse || f.Outputs() != 1 || f.Tasks != nil || f.Peers != nil || in.OnDisk() {
		return false
	}
	traits := in.Loss.Traits()
	smooth := isCurved(traits) || traits.Lipschitz > 0 && !traits.Kinked
	// Short of that many features, a sweep over a Gram matrix is cheaper than one over the rows. With
	// fewer rows than features, working sets stay small.
	return smooth && f.HasConjugate() && f.Features > leastFeatures && f.Features*f.Features > f.Stored && f.Count >= f.Features
}

// isCurved holds for a loss whose curvature changes by no more than the exponential of a margin's move.
func isCurved(traits loss.Traits) bool {
	return traits.Quadratic || traits.Link == loss.LogLink || traits.Link == loss.LogitLink
}

// strength is the weight of a group, or else the mean l1 coefficient, or else the ridge's.
func strength(p *instance.Penalties) float64 {
	if p.Groups != nil {
		return p.Groups.Norms[0].Weight
	}
	var l1, l2 float64
	for _, term := range p.Separable {
		l1, l2 = l1+term.L1, l2+term.L2
	}
	return cmp.Or(l1, l2) / float64(len(p.Separable))
}
