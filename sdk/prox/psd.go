package prox

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/lowrank"
	"github.com/admmhost/admmhost/internal/spec"
)

// PSD is the constraint that a square matrix is symmetric and positive semidefinite. The matrix may be given
// as one column of its entries, row by row, so that an operator can mix any of them. Its prox costs the eigenvectors.
func PSD() Penalty {
	return Penalty{Function: &psd{base{atom: spec.Atom{Name: "psd"}, traits: Traits{Constraint: true}}}}
}

type psd struct{ base }

func (*psd) Check(rows, cols int) error       { return square("prox.PSD", rows, cols) }
func (*psd) Value([]float64, int) float64     { return 0 }
func (*psd) Conjugate([]float64, int) float64 { return 0 }

func (*psd) Prox(dst, v []float64, _ int, _ float64) {
	lowrank.MapEigenvalues(dst[:len(v)], v, side(v), func(value float64) float64 { return max(value, 0) })
}

// Shrink asks that u is negative semidefinite, but for the rounding of a projection.
func (*psd) Shrink(u []float64, _ int) float64 {
	const rounding = 1e-13
	size := kernel.Norm(u)
	return allOrNone(size == 0 || lowrank.LogDet(u, side(u), -1, rounding*size) > math.Inf(-1))
}
