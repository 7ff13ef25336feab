package kernel

import "math"

// secular is the eigenproblem of diag(poles) + rho·w·wᵀ, whose eigenvalues are the roots of
// 1/rho + Σ w²/(pole - λ). Root j is kept as an offset from its nearest pole, its origin, so that
// its distance to every pole is known to full relative accuracy.
type secular struct {
	poles, weights   []float64
	origins, offsets []float64
	// exact holds the weights for which the computed roots are exact. Vectors built from them are
	// orthogonal however close the roots lie (Gu and Eisenstat).
	exact []float64
	terms []float64
	room  buffer[float64]
}

func (s *secular) resize(k int) {
	room := s.room.take(6 * k)
	for i, part := range [...]*[]float64{&s.poles, &s.weights, &s.origins, &s.offsets, &s.exact, &s.terms} {
		*part = room[i*k:][:k]
	}
}

// solve needs distinct, rising poles.
func (s *secular) solve(rho float64) bool {
	for j := range s.poles {
		if !s.findRoot(j, rho) {
			return false
		}
		s.exact[j] = s.origins[j] - s.poles[j] + s.offsets[j]
	}
	for j, pole := range s.poles {
		timesGapRatio(s.exact[:j], s.poles[:j], s.origins[j], s.offsets[j], pole)
		timesGapRatio(s.exact[j+1:], s.poles[j+1:], s.origins[j], s.offsets[j], pole)
	}
	for j, square := range s.exact {
		s.exact[j] = math.Copysign(math.Sqrt(square/rho), s.weights[j])
	}
	return true
}

// vector sets dst to the unit eigenvector of root j, in whatever order poles and weights now have.
func (s *secular) vector(dst []float64, j int) {
	overPoles(dst, s.weights, s.poles, s.origins[j], s.offsets[j])
	scale(dst, 1/math.Sqrt(dot(dst, dst)), dst)
}

// sums holds the secular sum and its slope, over the poles before a split and over the rest.
type sums struct{ lower, lowerSlope, upper, upperSlope float64 }

func (s *secular) evaluate(split int, origin, offset float64) sums {
	overPoles(s.terms, s.weights, s.poles, origin, offset)
	lower, upper := s.terms[:split], s.terms[split:]
	return sums{dot(lower, s.weights), dot(lower, lower), dot(upper, s.weights[split:]), dot(upper, upper)}
}

// findRoot fits two poles and a constant to the function, again and again, within a bracket.
func (s *secular) findRoot(j int, rho float64) bool {
	k := len(s.poles)
	origin, outermost, split := s.poles[j], j == k-1, min(j+1, k-1)
	lo, hi := 0.0, rho*dot(s.weights, s.weights)
	x := hi
	if k == 1 {
		s.origins[j], s.offsets[j] = origin, x
		return true
	}
	if !outermost {
		hi = s.poles[j+1] - origin
		x = hi / 2
	}
	at := s.evaluate(split, origin, x)
	if !outermost && 1/rho+at.lower+at.upper < 0 {
		origin, lo, hi, x = s.poles[j+1], -hi, 0, -x
	}
	for range 400 {
		f, size := 1/rho+at.lower+at.upper, 1/rho+math.Abs(at.lower)+math.Abs(at.upper)
		if f < 0 {
			lo = x
		} else {
			hi = x
		}
		if math.Abs(f) <= 4*epsilon*size || hi-lo <= 2*epsilon*math.Abs(x) {
			s.origins[j], s.offsets[j] = origin, x
			return true
		}
		if x = at.modelRoot(f, x, s.poles[split-1]-origin, s.poles[split]-origin, outermost); !(lo < x && x < hi) {
			x = (lo + hi) / 2
		}
		at = s.evaluate(split, origin, x)
	}
	return false
}

// modelRoot solves c + u/(p - x) + v/(q - x) = 0, fitted to the sums at x; p or q is zero. It
// returns the root between them, or the one beyond.
func (at sums) modelRoot(f, x, p, q float64, beyond bool) float64 {
	u, v := (p-x)*(p-x)*at.lowerSlope, (q-x)*(q-x)*at.upperSlope
	c := f - (p-x)*at.lowerSlope - (q-x)*at.upperSlope
	a, b := c*(p+q)+u+v, u*q+v*p
	root := math.Sqrt(math.Abs(a*a - 4*b*c))
	if !beyond {
		root = -root
	}
	if a*root >= 0 {
		return (a + root) / (2 * c)
	}
	return 2 * b / (a - root)
}
