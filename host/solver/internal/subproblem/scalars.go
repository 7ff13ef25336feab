package subproblem

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/sdk/prox"
)

// Scalars is a separable function: one term for all entries, or one an entry.
type Scalars []prox.Scalar

// At is the term of entry i.
func (s Scalars) At(i int) prox.Scalar { return s[min(i, len(s)-1)] }

// listed is a separable atom that writes all its terms faster than it gives them one by one.
type listed interface {
	Terms(dst []prox.Scalar, cols int)
}

// uniform marks a separable atom whose entries all have the same term.
type uniform interface{ Uniform() }

// ScalarsOf returns h's terms for a matrix with size entries, or nil if h is not separable.
func ScalarsOf(h prox.Function, size, cols int) Scalars {
	if h == nil || size == 0 {
		return Scalars{prox.Free()}
	}
	separable, ok := h.(prox.Separable)
	if !ok {
		return nil
	}
	s := Scalars{separable.Entry(0, cols)}
	if _, same := h.(uniform); same {
		return s
	}
	if l, ok := h.(listed); ok {
		s = make(Scalars, size)
		l.Terms(s, cols)
		return s
	}
	for i := 1; i < size; i++ {
		if entry := separable.Entry(i, cols); len(s) > 1 || entry != s[0] {
			for len(s) < i {
				s = append(s, s[0])
			}
			s = append(s, entry)
		}
	}
	return s
}

// Plus is the sum of two functions.
func (s Scalars) Plus(t Scalars) Scalars {
	if s.Vanishes() {
		return t
	}
	total := make(Scalars, max(len(s), len(t)))
	for i := range total {
		total[i] = s.At(i).Plus(t.At(i))
	}
	return total
}

// Vanishes reports whether the function is 0 everywhere.
func (s Scalars) Vanishes() bool { return len(s) == 1 && s[0] == prox.Free() }

// RidgeOnly reports whether every term is smooth and unbounded.
func (s Scalars) RidgeOnly() bool {
	return !slices.ContainsFunc(s, func(term prox.Scalar) bool { term.L2 = 0; return term != prox.Free() })
}

// Ridged reports whether every term has a ridge.
func (s Scalars) Ridged() bool {
	return !slices.ContainsFunc(s, func(term prox.Scalar) bool { return term.L2 == 0 })
}

// Bounded reports whether some term has a bound.
func (s Scalars) Bounded() bool {
	return slices.ContainsFunc(s, func(term prox.Scalar) bool { return term.Lower > math.Inf(-1) || term.Upper < math.Inf(1) })
}

// Conjugate adds up the terms' conjugates at t·u, which must be in their domains.
func (s Scalars) Conjugate(t float64, u []float64) (total float64) {
	if len(s) > 1 || s.Bounded() {
		for i, entry := range u {
			total += s.At(i).Conjugate(t * entry)
		}
		return total
	}
	if t == 0 {
		return 0
	}
	return prox.ElasticNet(s[0].L1/t, s[0].L2/(t*t)).Function.(prox.Dual).Conjugate(u, 1)
}

// Kinked reports whether a term can hold its entry at exactly 0.
func Kinked(s prox.Scalar) bool {
	least, most := s.Slopes(0)
	return least < most && s.Lower <= 0 && s.Upper >= 0
}

// Excess is how far residual lies outside the term's subdifferential at x; it is negative inside.
func Excess(s prox.Scalar, x, residual float64) float64 {
	least, most := s.Slopes(x)
	return max(residual-most, least-residual)
}

// SoftThreshold moves v towards 0 by an amount, and no further.
func SoftThreshold(v, amount float64) float64 { return v - min(max(v, -amount), amount) }

// Overflow is the part of a residual that an l1 penalty of that size and the term's bounds at 0 cannot balance.
func Overflow(term prox.Scalar, residual, l1 float64) float64 {
	if residual < 0 && term.Lower == 0 || residual > 0 && term.Upper == 0 {
		return 0
	}
	return SoftThreshold(residual, l1)
}

// Relieved is the residual on x, less any ridge, after a bound that x lies on has taken its part. A norm
// on x's group, of weight slope times its length, and the l1 penalty take theirs first.
func Relieved(term prox.Scalar, x, residual, slope float64) float64 {
	residual -= term.L2 * x
	switch {
	case x > 0 && x == term.Upper:
		return min(residual, slope*x+term.L1)
	case x < 0 && x == term.Lower:
		return max(residual, slope*x-term.L1)
	}
	return residual
}

// Relaxed drops from an l1 term the bounds that hold nothing at x. A residual just past the l1 penalty
// costs a dual bound as much as such a bound is far, and it is cheaper to scale the multipliers instead.
func Relaxed(term prox.Scalar, x float64) prox.Scalar {
	if term.L1 > 0 && term.Lower < min(x, 0) {
		term.Lower = math.Inf(-1)
	}
	if term.L1 > 0 && term.Upper > max(x, 0) {
		term.Upper = math.Inf(1)
	}
	return term
}
