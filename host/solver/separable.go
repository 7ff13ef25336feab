package solver

import (
	"slices"

	"github.com/admmhost/admmhost/sdk/prox"
)

// scalars is a separable function: one term for all entries, or one an entry.
type scalars []prox.Scalar

func (s scalars) at(i int) prox.Scalar { return s[min(i, len(s)-1)] }

// scalarsOf returns h's terms for a matrix with size entries, or nil if h is not separable.
func scalarsOf(h prox.Function, size, cols int) scalars {
	if h == nil || size == 0 {
		return scalars{prox.Free()}
	}
	separable, ok := h.(prox.Separable)
	if !ok {
		return nil
	}
	s := scalars{separable.Entry(0, cols)}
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

func (s scalars) plus(t scalars) scalars {
	total := make(scalars, max(len(s), len(t)))
	for i := range total {
		total[i] = s.at(i).Plus(t.at(i))
	}
	return total
}

func (s scalars) vanishes() bool { return len(s) == 1 && s[0] == prox.Free() }

// ridgeOnly reports whether every term is smooth and unbounded.
func (s scalars) ridgeOnly() bool {
	return !slices.ContainsFunc(s, func(term prox.Scalar) bool { term.L2 = 0; return term != prox.Free() })
}

// kinked reports whether a term can hold its entry at exactly 0.
func kinked(s prox.Scalar) bool {
	least, most := s.Slopes(0)
	return least < most && s.Lower <= 0 && s.Upper >= 0
}

// excess is how far pull lies outside the term's subdifferential at x; it is negative inside.
func excess(s prox.Scalar, x, pull float64) float64 {
	least, most := s.Slopes(x)
	return max(pull-most, least-pull)
}
