package prox

import (
	"cmp"
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/spec"
)

// BoundedElasticNet is Σ factors[i]·(mu·|x[i]| + l2/2·x[i]²) where lower[i] ≤ x[i] ≤ upper[i]. Each list
// has one number a row, shared by its outputs, or one for all rows. Nil factors are 1, and a nil or
// infinite bound leaves its side open.
func BoundedElasticNet(mu, l2 float64, factors, lower, upper []float64) Penalty {
	return boundedElasticNet(mu, l2, slices.Clone(factors), slices.Clone(lower), slices.Clone(upper))
}

// perRow has one number a row, or one for all.
type perRow []float64

func (p perRow) at(row int) float64 { return p[min(row, len(p)-1)] }

func perRowOr(numbers []float64, otherwise float64) perRow {
	if len(numbers) == 0 {
		return perRow{otherwise}
	}
	return numbers
}

type rowwise struct {
	varied
	mu, l2                float64
	factors, lower, upper perRow
	allowsZero            bool // in every row
}

// alike is a rowwise whose rows all have the same term.
type alike struct{ *rowwise }

func (alike) Uniform() {}

func boundedElasticNet(mu, l2 float64, factors, lower, upper []float64) Penalty {
	const name = "prox.BoundedElasticNet"
	f := &rowwise{mu: mu, l2: l2, factors: perRowOr(factors, 1), lower: perRowOr(lower, math.Inf(-1)), upper: perRowOr(upper, math.Inf(1))}
	// As a part of their own, the lists travel once for a whole path.
	f.atom = spec.Numbers("bounded-elastic-net", mu, l2)
	f.atom.Parts = []spec.Atom{{Name: "lists", Floats: [][]float64{f.factors, f.lower, f.upper}}}
	f.err = cmp.Or(spec.NonNegative(name, "mu", mu), spec.NonNegative(name, "l2", l2), spec.NonNegative(name, "factors", factors...))
	f.readBounds(name)
	f.perRow = true
	f.term = func(i int) Scalar {
		return Scalar{mu * f.factors.at(i), l2 * f.factors.at(i), f.lower.at(i), f.upper.at(i)}
	}
	f.fits = func(rows, _ int) error {
		for k, list := range []perRow{f.factors, f.lower, f.upper} {
			if len(list) > 1 && len(list) != rows {
				return spec.Length(name, []string{"factors", "lower", "upper"}[k]+" (one a row)", len(list), rows)
			}
		}
		return nil
	}
	if max(len(factors), len(lower), len(upper)) <= 1 {
		return Penalty{Function: alike{f}}
	}
	return Penalty{Function: f}
}

func (f *rowwise) readBounds(constructor string) {
	f.allowsZero = true
	for i := range max(len(f.lower), len(f.upper)) {
		lower, upper := f.lower.at(i), f.upper.at(i)
		f.traits.Constraint = f.traits.Constraint || lower >= -math.MaxFloat64 || upper <= math.MaxFloat64
		if !(lower <= 0 && upper >= 0) {
			f.allowsZero, f.err = false, cmp.Or(f.err, interval(constructor, lower, upper))
		}
	}
}

func (f *rowwise) Value(x []float64, cols int) (total float64) {
	for i, v := range x {
		if v != 0 {
			total += f.factors.at(i/cols) * (f.mu*math.Abs(v) + f.l2*v*v/2)
		}
	}
	return total
}

func (f *rowwise) Prox(dst, v []float64, cols int, step float64) {
	for i, value := range v {
		if value == 0 && f.allowsZero {
			dst[i] = 0
		} else {
			dst[i] = f.term(i/cols).prox(value, step)
		}
	}
}

// Terms is for the solvers. It writes every Entry.
func (f *rowwise) Terms(dst []Scalar, cols int) {
	for row := range len(dst) / cols {
		factor := f.factors.at(row)
		for i := row * cols; i < (row+1)*cols; i++ {
			dst[i] = Scalar{f.mu * factor, f.l2 * factor, f.lower.at(row), f.upper.at(row)}
		}
	}
}

// OnRows is for the host. It gives the function of some of the rows.
func (f *rowwise) OnRows(rows []int32) Function {
	pick := func(list perRow) (picked []float64) {
		if len(list) == 1 {
			return list
		}
		for _, i := range rows {
			picked = append(picked, list[i])
		}
		return picked
	}
	return boundedElasticNet(f.mu, f.l2, pick(f.factors), pick(f.lower), pick(f.upper)).Function
}

func decodeBoundedElasticNet(r *spec.Reader) Penalty {
	if !r.Require(len(r.Parts) == 1 && len(r.Parts[0].Floats) == 3) {
		return Penalty{}
	}
	lists := r.Parts[0].Floats
	return boundedElasticNet(r.Number(0), r.Number(1), lists[0], lists[1], lists[2])
}
