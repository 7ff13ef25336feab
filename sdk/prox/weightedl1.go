package prox

import (
	"cmp"
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/spec"
)

// WeightedL1 is mu·Σ weights[i]·|x[i]|, with one weight a row, shared by its outputs.
// A weight of 0 leaves its row unpenalised.
func WeightedL1(mu float64, weights []float64) Penalty {
	return weightedL1("prox.WeightedL1", "weighted-l1", mu, weights, true)
}

// EntryWeightedL1 is WeightedL1 with one weight an entry, listed row by row.
func EntryWeightedL1(mu float64, weights []float64) Penalty {
	return weightedL1("prox.EntryWeightedL1", "entry-weighted-l1", mu, weights, false)
}

// OffDiagonalL1 is mu·Σ|X[i][j]| over i ≠ j, for an n × n matrix, as in the graphical lasso.
func OffDiagonalL1(mu float64, n int) Penalty {
	const name, largest = "prox.OffDiagonalL1", 46340 // whose square can be indexed
	if err := spec.InRange(name, "n", 1, largest, n); err != nil {
		return L1(0).Of(refusal(err))
	}
	weights := slices.Repeat([]float64{1}, n*n)
	for i := range n {
		weights[i*(n+1)] = 0
	}
	return EntryWeightedL1(mu, weights)
}

func weightedL1(constructor, name string, mu float64, weights []float64, perRow bool) Penalty {
	weights = slices.Clone(weights)
	return Penalty{Function: &varied{
		base: base{
			atom: spec.Atom{Name: name, Floats: [][]float64{{mu}, weights}},
			err:  cmp.Or(spec.NonNegative(constructor, "mu", mu), spec.NonNegative(constructor, "weights", weights...)),
		},
		perRow: perRow,
		term:   func(k int) Scalar { return Scalar{mu * weights[k], 0, math.Inf(-1), math.Inf(1)} },
		fits: func(rows, cols int) error {
			if perRow {
				return spec.Length(constructor, "weights (one a row)", len(weights), rows)
			}
			return spec.Length(constructor, "weights (one an entry)", len(weights), rows*cols)
		},
	}}
}
