package prox

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/lowrank"
	"github.com/admmhost/admmhost/internal/spec"
)

// NegLogDet is -mu·log det X, with the constraint that the square matrix X is symmetric and positive
// definite. As for PSD, X may be given as one column. Its prox costs X's eigenvectors.
func NegLogDet(mu float64) Penalty {
	b := base{spec.Numbers("log-det", mu), spec.Positive("prox.NegLogDet", "mu", mu), Traits{Constraint: true, Barrier: true}}
	return Penalty{Function: &logDet{b, mu}}
}

type logDet struct {
	base
	mu float64
}

func (f *logDet) Check(rows, cols int) error {
	return cmp.Or(f.err, square("prox.NegLogDet", rows, cols))
}

// Value is +Inf unless x is definite, as no point of the domain is nearest to it.
func (f *logDet) Value(x []float64, _ int) float64 { return -f.mu * lowrank.LogDet(x, side(x), 1, 0) }

func (f *logDet) Prox(dst, v []float64, _ int, step float64) {
	const vanishing = 1e-60
	n := side(v)
	if step < vanishing && f.Value(v, n) < math.Inf(1) { // a projection, which eigenvectors would blur in a matrix of mixed units
		lowrank.Symmetrize(dst, v, n)
		return
	}
	// An eigenvalue below the rounding of the others would leave the result indefinite.
	t, least := step*f.mu, 0x1p-48*kernel.Norm(v)
	lowrank.MapEigenvalues(dst[:len(v)], v, n, func(value float64) float64 {
		root := math.Hypot(value, 2*math.Sqrt(t))
		if value < 0 {
			return max(2*t/(root-value), least) // the same, without cancelling
		}
		return max((root+value)/2, least)
	})
}

func (f *logDet) Shrink(u []float64, cols int) float64 {
	return allOrNone(f.Conjugate(u, cols) < math.Inf(1))
}

func (f *logDet) Conjugate(u []float64, _ int) float64 {
	n := side(u)
	return -f.mu * (float64(n) + lowrank.LogDet(u, n, -1/f.mu, 0))
}

// side is that of the square matrix with these entries.
func side(x []float64) int { return int(math.Sqrt(float64(len(x)))) }

func square(constructor string, rows, cols int) error {
	if n := int(math.Sqrt(float64(rows))); rows != cols && (cols != 1 || n*n != rows) {
		return fault.Input("%s needs a square matrix or one column of its entries, and its argument is %d × %d", constructor, rows, cols)
	}
	return nil
}

// allOrNone is Shrink for a conjugate whose domain is a cone, where scaling cannot help.
func allOrNone(inside bool) float64 { return float64(spec.Flag(inside)) }
