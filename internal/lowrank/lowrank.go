// Package lowrank works on the singular values of row-major matrices, through the eigenvectors of
// the smaller Gram matrix. A matrix that is not finite gives NaN.
package lowrank

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// negligible is the size, relative to the greatest, at which a singular value is rounding error.
const negligible = 1e-12

// Nuclear is the sum of the singular values, accurate to rounding whatever the rank.
func Nuclear(x []float64, cols int) float64 { return NuclearShared(nil, x, cols) }

// NuclearShared is Nuclear with a team to share a large matrix's products.
func NuclearShared(team *kernel.Team, x []float64, cols int) float64 {
	d := gathered(team, x, cols)
	defer d.release()
	d.valuesOnly()
	return kernel.Sum(d.sigma)
}

// Spectral is the greatest singular value.
func Spectral(x []float64, cols int) float64 {
	d := decompose(x, cols, math.Inf(1))
	defer d.release()
	return kernel.MaxAbs(d.sigma)
}

// Values gives the singular values, the greatest first. It leaves out those of rows and columns that are zero.
func Values(x []float64, cols int) []float64 {
	d := decompose(x, cols, 0)
	defer d.release()
	values := slices.Clone(d.sigma)
	slices.Reverse(values)
	return values
}

// Rank counts the singular values that are not rounding error.
func Rank(x []float64, cols int) int {
	d := gathered(nil, x, cols)
	defer d.release()
	if d.short >= leastShort && d.clearlyFull() {
		return d.short
	}
	d.resolve(0)
	return d.above(negligible * kernel.MaxAbs(d.sigma))
}

// Truncate replaces x with the nearest matrix of at most the given rank. Rows and columns that
// are zero stay exactly so.
func Truncate(x []float64, cols, rank int) {
	if len(x) == 0 || rank >= min(len(x)/cols, cols) {
		return
	}
	d := decompose(x, cols, 0)
	defer d.release()
	factors := d.sigma[len(d.sigma)-min(max(rank, 0), len(d.sigma)):]
	for k, sigma := range factors {
		factors[k] = 1 + 0*sigma // a NaN stays
	}
	d.rebuild(x, factors)
}

// Threshold lowers each singular value of v by t, stopping at 0. dst may be v. Rows and columns
// that are zero stay exactly so.
func Threshold(dst, v []float64, cols int, t float64) {
	if t == 0 {
		copy(dst, v)
		return
	}
	d := decompose(v, cols, t)
	defer d.release()
	d.lower(dst, t)
}

// lower writes the matrix with each singular value less t, stopping at 0.
func (d *decomposition) lower(dst []float64, t float64) {
	factors := d.sigma[len(d.sigma)-d.above(t):]
	for k, sigma := range factors {
		factors[k] = 1 - t/sigma
	}
	d.rebuild(dst, factors)
}
