package grid

import (
	"cmp"
	"context"
	"math"

	"github.com/admmhost/admmhost/host/solver"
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

// searcher finds by trial solves the value from which a parameter's terms vanish. Their share of
// the objective is small for small values too, so it first looks for one where they matter.
type searcher struct {
	*planner
	*effect
	last  *solver.Point
	zeros bool // the terms have been seen to be exactly 0
	err   error
}

// attempt is one trial solve.
type attempt struct {
	value, share float64
	point        *solver.Point
}

func (p *planner) search(e *effect, guess, firstStep float64) (top, error) {
	s := &searcher{planner: p, effect: e}
	live, dead, ok := s.findLive(guess, firstStep)
	switch {
	case !ok:
		return e.around(), s.err
	case e.kinked:
		dead = s.narrow(live, dead)
		return top{dead.value, Search, dead.point, dead.value / 2}, s.err
	}
	peak, dead := s.fade(live)
	return top{dead.value, Search, dead.point, peak.value}, s.err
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
	result, err := tasks[0].SolveFrom(s.ctx, s.last)
	if s.err = cmp.Or(err, context.Cause(s.ctx)); s.err != nil || !sameShape(tasks[0], tasks[1]) {
		return a
	}
	a.point, s.last = &result.Point, &result.Point
	if size := growth(tasks[0], tasks[1], result.Point); size > 0 {
		a.share = 2 * size / math.Abs(result.Objective)
	} else if result.Status == solver.Converged {
		s.zeros = true
	}
	return a
}

func (s *searcher) isLive(a attempt) bool { return a.share > faint || s.zeros && a.share > 0 }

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
		if s.zeros {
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

// narrow brackets the value at which the terms vanish, and halves the bracket.
func (s *searcher) narrow(live, dead attempt) attempt {
	for climbed := 0; dead.value == 0; climbed++ {
		next := s.try(live.value * decade)
		switch {
		case next.value == live.value || climbed == mostDecades:
			return next
		case s.isLive(next):
			live = next
		default:
			dead = next
		}
	}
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

// fade serves a penalty that never reaches 0. It finds the peak of its share, and goes up from there.
func (s *searcher) fade(at attempt) (peak, end attempt) {
	for range mostDecades {
		below := s.try(at.value / decade)
		if below.share <= at.share {
			break
		}
		at = below
	}
	peak = at
	for i := 0; i < 2*mostDecades && at.share > faded*peak.share; i++ {
		if at = s.try(at.value * decade); at.share > peak.share {
			peak = at
		}
	}
	return peak, at
}
