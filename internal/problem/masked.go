package problem

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/sdk/loss"
)

// Masked is a loss over a matrix with gaps: the sum of an entrywise loss over the cells whose target is not NaN.
type Masked interface {
	loss.Loss
	// Observed is the loss of the cells that have a target.
	Observed() loss.Loss
}

// Mask leaves the cells whose target is NaN out of l, whose Coupling must be Entrywise.
func Mask(l loss.Loss) Masked {
	if dual, ok := l.(loss.Dual); ok {
		return maskedDual{masked{l}, dual}
	}
	return masked{l}
}

type masked struct{ inner loss.Loss }

func (m masked) Observed() loss.Loss { return m.inner }

func (m masked) Spec() spec.Atom {
	return spec.Atom{Name: "masked", Parts: []spec.Atom{m.inner.Spec()}}
}

// Traits drops those that promise the same function of z - y in every cell.
func (m masked) Traits() loss.Traits {
	traits := m.inner.Traits()
	traits.Quadratic, traits.Residual = false, false
	return traits
}

func (m masked) Check(y []float64, _ int) error {
	return m.inner.Check(slices.DeleteFunc(slices.Clone(y), math.IsNaN), 1)
}

func (m masked) Eval(value, slope, z, y []float64, outputs int) {
	c := gather(z, y)
	terms, slopes := c.room(value), c.room(slope)
	if len(c.places) > 0 {
		m.inner.Eval(terms, slopes, c.z, c.y, 1)
	}
	c.scatter(value, terms, outputs)
	c.scatter(slope, slopes, 1)
}

func (m masked) Curvature(dst, z, y []float64, _ int) {
	c := gather(z, y)
	curvatures := c.room(dst)
	if len(c.places) > 0 {
		m.inner.Curvature(curvatures, c.z, c.y, 1)
	}
	c.scatter(dst, curvatures, 1)
}

type maskedDual struct {
	masked
	dual loss.Dual
}

// Conjugate is infinite unless u is 0 in every gap.
func (m maskedDual) Conjugate(value, u, y []float64, outputs int) {
	c := gather(u, y)
	terms := c.room(value)
	if len(c.places) > 0 {
		m.dual.Conjugate(terms, c.z, c.y, 1)
	}
	c.scatter(value, terms, outputs)
	for k, slope := range u {
		if slope != 0 && math.IsNaN(y[k]) {
			value[k/outputs] = math.Inf(1)
		}
	}
}

// cells are those of a batch that were observed, packed together.
type cells struct {
	size   int // of the batch
	places []int
	z, y   []float64
}

func gather(z, y []float64) cells {
	c := cells{size: len(z), places: make([]int, 0, len(z)), z: make([]float64, 0, len(z)), y: make([]float64, 0, len(z))}
	for k, margin := range z {
		if !math.IsNaN(y[k]) {
			c.places, c.z, c.y = append(c.places, k), append(c.z, margin), append(c.y, y[k])
		}
	}
	return c
}

// room holds a result for each cell, or is nil if none is wanted.
func (c cells) room(wanted []float64) []float64 {
	if wanted == nil {
		return nil
	}
	return make([]float64, len(c.places))
}

// scatter writes the totals of the cells' results, over each run of the given length in the batch.
func (c cells) scatter(totals, results []float64, length int) {
	if totals == nil {
		return
	}
	clear(totals[:c.size/length])
	for k, result := range results {
		totals[c.places[k]/length] += result
	}
}
