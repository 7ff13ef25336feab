package certify

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// short is a move of a margin that a row on its way to an asymptote outdoes. Its Newton step is about 1.
const short = 0.2

// checkFlat looks for a direction that the factor cannot tell from a flat one, though the data
// can. It takes a random direction, and removes from it all that the factor resolves. What remains
// is flat if its product with the data is no more than rounding.
func (s *system) checkFlat() (Outcome, []float64) {
	const (
		mostRounds = 8
		unlucky    = 1e-3 // a random vector has a smaller part along a given direction once in a thousand
	)
	random, v := rand.New(rand.NewPCG(1, 2)), make([]float64, len(s.x()))
	for at, i := range s.entries {
		v[i] = random.NormFloat64() * math.Sqrt(s.diagonal[at])
	}
	v = s.solve(v)
	// The solution is at least the random vector's part along the flattest direction, over its curvature.
	if s.flattest = unlucky / s.length(v, false); s.length(v, false) < resolved {
		return Open, nil
	}
	s.flattest = unlucky / resolved
	first, last := s.length(v, false), math.Inf(1)
	for range mostRounds {
		product := make([]float64, len(v))
		if s.few != nil && s.Split == nil {
			s.few.Multiply(product, v)
			kernel.Scale(product, -1, product)
		} else {
			s.subtractProduct(product, v)
		}
		curvature := -kernel.Dot(v, product)
		if s.length(v, false) < unlucky*unlucky*first {
			return Open, nil
		}
		if math.Sqrt(math.Abs(curvature)) <= s.noise(v) {
			return s.checkFaded(v)
		}
		if !(curvature < last/100) {
			break
		}
		last = curvature
		s.addSolution(v, product)
	}
	return NearlyFlat, v
}

// checkFaded takes a direction without curvature. Rows far along an asymptote have none either.
func (s *system) checkFaded(v []float64) (Outcome, []float64) {
	const long = 1e6 // margins, at which rounding still moves none
	size, magnitudes := 0.0, s.Linear.Sizes.Magnitudes()
	for i, entry := range v {
		size += math.Abs(entry) * magnitudes[i/s.Linear.Width]
	}
	for _, by := range []float64{long / size, -1} {
		if kernel.Scale(v, by, v); size > 0 && s.runs(v) {
			return Running, v
		}
	}
	return Open, nil
}

// noise is the rounding in the data's product with v, in the Hessian's norm.
func (s *system) noise(v []float64) float64 {
	magnitudes, squares, width, total := s.Linear.Sizes.Magnitudes(), s.Linear.Sizes.Squares(), s.Linear.Width, 0.0
	for at, i := range s.entries {
		offset := 1.0
		if j := int(i) / width; squares[j] > 0 {
			offset = magnitudes[j] * magnitudes[j] / squares[j]
		}
		if s.Linear.Cox != nil { // a shift that it cannot see is rounded in every row, not only where the column varies
			total += v[i] * v[i] * magnitudes[i] * magnitudes[i]
		}
		total += v[i] * v[i] * s.diagonal[at] * offset
	}
	return rounding * math.Sqrt(total)
}

// purify takes from a step that runs the part that only settles the other rows, so that what is left may
// prove that there is no minimiser. Each round is a Newton step that undoes their moves. It gains the more,
// the less curvature the rows that run have left.
func (s *system) purify(step []float64) []float64 {
	const mostRounds, clean = 12, certificateError * 1e-4
	step = slices.Clone(step)
	if s.Linear.Cox != nil { // whose proof needs only the order of the moves
		return step
	}
	term, product := s.Linear.Term(), make([]float64, len(step))
	sides, last := Asymptotes(term), math.Inf(1)
	for range mostRounds {
		move := s.margins(step)
		relativeToOwnClass(term, move)
		for i, side := range sides {
			if side*move[i] > short/2 {
				move[i] = 0
			}
		}
		left := []float64{kernel.Dot(move, move)}
		if s.Linear.Reduce(left); !(left[0] > clean*clean && left[0] < last/4) {
			break
		}
		s.Linear.Curvature.MultiplyMove(product, move)
		s.addSplitProduct(product, step)
		kernel.Scale(product, -1, product)
		s.addSolution(step, product)
		last, s.passes = left[0], s.passes+0.5
	}
	return step
}

// runs reports whether a Newton step in some weights still moves a margin far, under a loss with an
// asymptote. A short step proves that there is a minimiser, since such a loss's slope then keeps its
// sign in every row.
func (s *system) runs(step []float64) bool {
	if kernel.MaxAbs(step[:s.Weights]) == 0 || s.Linear.Loss.Traits().Residual {
		return false
	}
	if cox := s.Linear.Cox; cox != nil {
		s.passes += 0.5
		return cox.At.Fall(s.Linear.Margins(step)) > short
	}
	move, far := s.margins(step), [1]float64{}
	if 2*kernel.MaxAbs(move) > short { // else no two classes' margins part by so much either
		term := s.Linear.Term()
		relativeToOwnClass(term, move)
		for i, side := range Asymptotes(term) {
			if side*move[i] > short && term.Share[i/term.Cols] > 0 {
				far[0]++
			}
		}
	}
	s.Linear.Reduce(far[:])
	return far[0] > 0
}

// margins gives the change in every margin that a step in the entries makes.
func (s *system) margins(step []float64) []float64 {
	if s.few == nil {
		s.passes += 0.5
		return s.Linear.Margins(step)
	}
	move := make([]float64, s.Linear.Held)
	s.few.Margins(move, step)
	return move
}
