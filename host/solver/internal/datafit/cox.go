package datafit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/cox"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Cox is a Linear's sum where the loss is the partial likelihood. That takes
// all the margins at once, so a gradient reads the rows twice, and there are no batches.
type Cox struct {
	f *Linear
	// At is the likelihood at the point of expansion.
	At     *cox.Likelihood
	other  *cox.Likelihood // for any other point
	slopes []float64       // at that point
	spare  []float64       // a number for each row at risk
	coxStorage
}

// RiskSets sorts the rows by time, once.
func (d *Dataset) RiskSets() *cox.RiskSets {
	if d.riskSets == nil {
		d.riskSets = cox.NewRiskSets(d.Source.Y, d.Source.Weights, cox.Efron)
	}
	return d.riskSets
}

// likelihood makes one on first use: a solve on a path takes over the last one's.
func (c *Cox) likelihood(l **cox.Likelihood) *cox.Likelihood {
	if *l == nil {
		*l = cox.NewLikelihood(c.f.RiskSets())
	}
	return *l
}

func (c *Cox) margins(x []float64) []float64 {
	z := c.f.Margins(x)
	c.f.addOffsets(z, 0, len(z))
	return z
}

// evaluate is asked for the margins only at the point of expansion.
func (c *Cox) evaluate(gradient, x, margins []float64, kept *snapshot) (value float64) {
	var slopes []float64
	if kept != nil {
		slopes = kept.slopes
	}
	z := c.margins(x)
	switch {
	case margins != nil:
		copy(margins, z)
		value = c.evaluateMargins(margins)
		slopes = c.f.Point.slopes
	case gradient == nil:
		return c.likelihood(&c.other).Evaluate(nil, z)
	default:
		if slopes == nil {
			c.slopes = kernel.Sized(c.slopes, len(z))
			slopes = c.slopes
		}
		value = c.likelihood(&c.other).Evaluate(slopes, z)
	}
	c.f.products.SumRows(gradient, slopes)
	return value
}

// evaluateMargins reads the expansion's own margins, which are the same under one output.
func (c *Cox) evaluateMargins([]float64) float64 {
	e := c.f.Point
	e.slopes, e.sloped = kernel.Sized(e.slopes, len(e.z)), true
	return c.likelihood(&c.At).Evaluate(e.slopes, e.z)
}

// batch takes every row.
func (c *Cox) batch(gradient, x []float64, _ []int32, corrected bool) {
	c.slopes = kernel.Sized(c.slopes, c.f.Held)
	if c.likelihood(&c.other).Evaluate(c.slopes, c.margins(x)); corrected {
		kernel.Axpy(-1, c.f.snapshot.slopes, c.slopes)
	}
	c.f.products.SumRows(gradient, c.slopes)
}

// conjugate gives an upper bound, which serves a proof as well.
func (c *Cox) conjugate(t float64, change []float64) (mean, slopes float64) {
	f, e := c.f, c.f.Point
	mean = c.At.Conjugate(t, e.z, e.slopes, change)
	c.slopes = kernel.Sized(c.slopes, f.Held)
	if kernel.Scale(c.slopes, t, e.slopes); change != nil {
		kernel.Axpy(t, change, c.slopes)
	}
	if slopes = kernel.Dot(c.slopes, c.slopes); f.Source.Weights != nil {
		slopes = 0
		for i, u := range c.slopes {
			if u != 0 {
				slopes += u * u / f.WeightOf(i)
			}
		}
	}
	return mean - f.offsetShare(c.slopes, 0, f.Held), math.Sqrt(slopes * float64(f.Count))
}

// curvatures writes a diagonal that is above the Hessian in the margins.
func (c *Cox) curvatures(dst []float64, damping float64) {
	c.At.Expected(dst)
	for i := range dst {
		if weight := c.f.WeightOf(i); weight > 0 {
			dst[i] *= float64(c.f.Count) / weight
		}
	}
	raise(dst, damping, kernel.Sum(dst)/float64(c.f.Count))
}

// multiply always returns the change in the slopes of the mean.
func (c *Cox) multiply(product, v []float64, damping float64, _ bool) []float64 {
	contrasts, z := c.At.Contrasts(), c.f.Margins(v)
	// The likelihood cannot see a shift. Left in, its rounding over the risk sets would pass for curvature
	// along a flat direction, such as that of all the levels of an unpenalised column.
	c.slopes = append(c.slopes[:0], z...)
	c.f.Weigh(c.slopes, c.f.All)
	floats.AddConst(-kernel.Sum(c.slopes)/float64(c.f.Count), z)
	c.spare = kernel.Sized(c.spare, contrasts.Len())
	contrasts.Apply(c.spare, c.spare, z, z)
	kernel.Mul(c.spare, c.spare, c.damped(damping))
	contrasts.Transpose(z, c.spare)
	c.f.products.SumRows(product, z)
	return z
}
