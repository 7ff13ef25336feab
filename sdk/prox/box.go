package prox

import (
	"math"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/spec"
)

// Box is the constraint lower ≤ x ≤ upper on every entry. Either bound may be infinite.
func Box(lower, upper float64) Penalty {
	return Penalty{Function: &box{varied{
		base: base{spec.Numbers("box", lower, upper), interval("prox.Box", lower, upper), Traits{Constraint: true}},
		term: func(int) Scalar { return Scalar{Lower: lower, Upper: upper} },
		fits: func(_, _ int) error { return nil },
	}}}
}

// NonNegative is the constraint x ≥ 0.
func NonNegative() Penalty { return Box(0, math.Inf(1)) }

type box struct{ varied }

func (*box) Value([]float64, int) float64 { return 0 }

func (f *box) Prox(dst, v []float64, _ int, _ float64) {
	bounds := f.term(0)
	for i, value := range v {
		dst[i] = min(max(value, bounds.Lower), bounds.Upper)
	}
}

// interval reports bounds that no number lies between.
func interval(constructor string, lower, upper float64) error {
	if lower <= upper && lower < math.Inf(1) && upper > math.Inf(-1) {
		return nil
	}
	return fault.Input("%s: no number lies between the lower bound %v and the upper bound %v", constructor, lower, upper)
}
