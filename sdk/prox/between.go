package prox

import (
	"fmt"
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/spec"
)

// Between is the constraint lower[i] ≤ x[i] ≤ upper[i], with entries listed row by row.
// A bound may be infinite, and a nil list leaves its side open. Between(l, u).Of(A) is l ≤ A·w ≤ u.
func Between(lower, upper []float64) Penalty {
	lower, upper = boundsOr(lower, len(upper), math.Inf(-1)), boundsOr(upper, len(lower), math.Inf(1))
	err := spec.Length("prox.Between", "upper", len(upper), len(lower))
	for k := 0; err == nil && k < len(lower); k++ {
		if err = interval("prox.Between", lower[k], upper[k]); err != nil {
			err = fmt.Errorf("%w, at entry %d", err, k)
		}
	}
	return between("prox.Between", "each bound", spec.Atom{Name: "between", Floats: [][]float64{lower, upper}}, err, lower, upper)
}

// Equal is the constraint x = b, with entries listed row by row. Equal(b).Of(A) is A·w = b.
func Equal(b []float64) Penalty {
	b = slices.Clone(b)
	return between("prox.Equal", "b", spec.Numbers("equal", b...), spec.Finite("prox.Equal", "b", b...), b, b)
}

// EqualWhere is Equal on the entries that are marked, and leaves the others free, as in matrix completion.
func EqualWhere(marked []bool, b []float64) Penalty {
	if err := spec.Length("prox.EqualWhere", "marked", len(marked), len(b)); err != nil {
		return L1(0).Of(refusal(err))
	}
	lower, upper := slices.Clone(b), slices.Clone(b)
	for k, fixed := range marked {
		if !fixed {
			lower[k], upper[k] = math.Inf(-1), math.Inf(1)
		}
	}
	return Between(lower, upper)
}

func between(constructor, argument string, atom spec.Atom, err error, lower, upper []float64) Penalty {
	return Penalty{Function: &varied{
		base: base{atom, err, Traits{Constraint: true}},
		term: func(k int) Scalar { return Scalar{Lower: lower[k], Upper: upper[k]} },
		fits: func(rows, cols int) error { return spec.Length(constructor, argument, len(lower), rows*cols) },
	}}
}

// boundsOr copies the bounds, or if there are none lists n open ones.
func boundsOr(bounds []float64, n int, open float64) []float64 {
	if len(bounds) == 0 {
		return slices.Repeat([]float64{open}, n)
	}
	return slices.Clone(bounds)
}
