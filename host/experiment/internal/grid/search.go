package grid

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/kernel"
)

const (
	precision = 1.01 // of the value found
	decade    = 10.0
	// mostDecades bounds the search on each side of its guess.
	mostDecades = 15
	// faint is the share of the objective below which a term cannot be told from the solver's error.
	faint = 1e-5
	// faded is the part of its largest share at which a smooth penalty has all but emptied the model.
	faded = 1e-2
)

// searcher finds by trial solves the value from which a parameter's terms have their least value,
// which is 0 unless the constraints forbid that. Their share of the objective is small for small
// values too, so it first looks for one where they matter.
type searcher struct {
	*planner
	*effect
	trials *fitting.Fitter
	last   *solver.Point
	zeros  bool // the excess is known to be exactly 0 somewhere, so any other counts
	// vanishes says that the terms are 0 but for rounding somewhere, which a larger value would only multiply.
	vanishes bool
	// limit is the solution for the largest values, once the terms are known to stay above 0 there.
	limit    *solver.Point
	nullLoss float64 // see nullSize
	err      error
}

// attempt is one trial solve.
type attempt struct {
	value float64
	point *solver.Point
	// terms and rest are the sizes of the objective's parts that do and do not grow with the parameter.
	terms, rest float64
	// excess is the terms less their least value, and share is its part of excess and rest together.
	excess, share float64
}

func (p *planner) search(e *effect, guess, firstStep float64) (top, error) {
	s := &searcher{planner: p, effect: e, trials: p.fitter, nullLoss: math.NaN()}
	live, end, ok := s.findLive(guess, firstStep)
	switch {
	case !ok, s.fitsForFree(live):
		return e.idle(), s.err
	case !e.kinked:
		live, end = s.fade(live)
	case end.value == 0:
		live, end = s.climb(live)
	}
	var first top
	switch {
	case s.swamps(end):
		first = s.searchAboveFloor(end)
	case e.kinked:
		first = s.pastKink(s.narrow(live, end))
	default:
		first = fadedAt(live, end)
	}
	return first, s.err
}

// pastKink goes one step further, since just below a kink the solver's tolerance hides what is left.
func (s *searcher) pastKink(dead attempt) top {
	s.last = dead.point
	dead = s.try(dead.value * precision)
	return top{value: dead.value, basis: Search, start: dead.point, inner: dead.value / 2}
}

func fadedAt(peak, end attempt) top {
	return top{value: end.value, basis: Search, start: end.point, inner: peak.value, smooth: true}
}

// try gives a share of 0 once there has been an error, which ends every loop.
func (s *searcher) try(value float64) attempt {
	a := attempt{value: clamp(s.param, value)}
	if s.err != nil {
		return a
	}
	tasks, err := s.define(s.param, a.value, clamp(s.param, a.value/2))
	if s.err = err; err != nil {
		return a
	}
	result, err := s.trials.Adopt(tasks[0]).SolveFrom(s.ctx, s.last)
	if s.err = cmp.Or(err, context.Cause(s.ctx)); s.err != nil || !sameShape(tasks[0], tasks[1]) || result.Status == solver.Infeasible {
		return a
	}
	a.point, s.last = &result.Point, &result.Point
	a.terms = 2 * growth(tasks[0], tasks[1], result.Point)
	a.rest = math.Abs(result.Objective - varied(tasks[0], tasks[1], result.Point))
	a.excess = a.terms
	if s.limit != nil {
		if a.excess -= 2 * growth(tasks[0], tasks[1], *s.limit); a.excess < a.noise() {
			a.excess = 0
		}
	}
	switch {
	case a.excess <= 0:
		s.zeros = s.zeros || result.Status == solver.Converged
	case 2*growth(tasks[0], tasks[1], jittered(result.Point)) > 2*a.terms: // which are then only rounding
		s.vanishes = true
	default:
		a.share = a.excess / (a.excess + a.rest)
	}
	return a
}

// jittered changes the last few digits of the weights.
func jittered(at solver.Point) solver.Point {
	const share = 1e-12
	random := rand.New(rand.NewPCG(1, 2))
	at.Weights = slices.Clone(at.Weights)
	for i := range at.Weights {
		at.Weights[i] *= 1 + share*random.NormFloat64()
	}
	return at
}

func (s *searcher) isLive(a attempt) bool { return a.share > faint || s.zeros && a.share > 0 }

// nullSize is the size of the loss with no weights. It is found once, and only if needed.
func (s *searcher) nullSize() float64 {
	if math.IsNaN(s.nullLoss) && s.err == nil {
		s.nullLoss, s.err = s.lossWithoutWeights(s.tasks[0])
	}
	return s.nullLoss
}

// fitsForFree reports weights that fit the data perfectly and that the terms do not see. They solve
// every value, and the terms' share is then one rounding error over another.
func (s *searcher) fitsForFree(a attempt) bool {
	const negligible = 1e-12                          // where the solver too takes an objective for 0
	if len(a.point.Weights) != len(s.trial.Weights) { // the parameter changes the shape
		return false
	}
	typical := trialPoint(s.tasks[0], kernel.MaxAbs(a.point.Weights))
	unseen := growth(s.tasks[0], s.tasks[1], *a.point) < negligible*growth(s.tasks[0], s.tasks[1], typical)
	return unseen && a.rest < negligible*s.nullSize()
}

// findLive looks ever further from the guess. Dead is a value above live, or has the value 0.
func (s *searcher) findLive(guess, step float64) (live, dead attempt, ok bool) {
	if dead = s.try(guess); s.isLive(dead) {
		return dead, attempt{}, true
	}
	above := dead.value
	for range mostDecades {
		if live = s.try(dead.value / step); s.isLive(live) {
			return live, dead, true
		}
		dead, step = live, min(math.Pow(step, 4), decade)
		if s.zeros || s.vanishes {
			continue
		}
		if above *= step; s.err == nil {
			if live = s.try(above); s.isLive(live) {
				return live, attempt{}, true
			}
		}
	}
	return live, dead, false
}

// climb goes up until the terms vanish or swamp the loss, or the parameter's range ends.
func (s *searcher) climb(from attempt) (live, end attempt) {
	live, end = from, from
	for i := 0; i < 2*mostDecades && s.isLive(end) && !s.swamps(end); i++ {
		if live, end = end, s.try(end.value*decade); end.value == live.value {
			break
		}
	}
	return live, end
}

// narrow halves a bracket of the value at which the terms reach their least.
func (s *searcher) narrow(live, dead attempt) attempt {
	for dead.value > live.value*precision*(1+1e-9) && s.err == nil {
		switch middle := s.try(math.Sqrt(live.value * dead.value)); {
		case middle.value == live.value || middle.value == dead.value: // a whole number
			return dead
		case s.isLive(middle):
			live = middle
		default:
			dead = middle
		}
	}
	return dead
}

// fade serves a penalty that only approaches its least value. It finds the peak of its share, and goes up from there.
func (s *searcher) fade(at attempt) (peak, end attempt) {
	for range mostDecades {
		below := s.try(at.value / decade)
		if below.share <= at.share {
			break
		}
		at = below
	}
	peak = at
	for i := 0; i < 2*mostDecades && at.share > faded*peak.share && !s.swamps(at); i++ {
		if at = s.try(at.value * decade); at.share > peak.share {
			peak = at
		}
	}
	return peak, at
}
