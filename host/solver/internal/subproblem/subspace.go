package subproblem

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// motion is a descent's x, or a change in it, with the vectors that follow it linearly.
type motion struct{ x, followed, stretch []float64 }

func (m *motion) shapeLike(u motion) {
	m.x, m.followed, m.stretch = kernel.Sized(m.x, len(u.x)), kernel.Sized(m.followed, len(u.followed)), kernel.Sized(m.stretch, len(u.stretch))
}

func (m *motion) set(u motion) {
	m.shapeLike(u)
	copy(m.x, u.x)
	copy(m.followed, u.followed)
	copy(m.stretch, u.stretch)
}

// combine sets m to a·u + b·v.
func (m *motion) combine(a float64, u motion, b float64, v motion) {
	m.shapeLike(u)
	kernel.Combine(m.x, a, u.x, b, v.x)
	kernel.Combine(m.followed, a, u.followed, b, v.followed)
	kernel.Combine(m.stretch, a, u.stretch, b, v.stretch)
}

// subspace accelerates a descent from what it remembers of its way.
type subspace struct {
	d      *descent
	before motion // the point before the last sweep
	swept  motion // that sweep's change
	last   motion // the change by the sweep and step before it
	moving bool   // last is known
	start  []float64
	slopes []float64 // the separable terms' at start
}

// work is the cost of a step.
func (s *subspace) work() float64 {
	return float64(len(s.d.h.Followed())+len(s.d.stretch)) + 20*float64(len(s.d.x))
}

// pays reports whether a sweep costs so much more than a step that steps are worth taking.
func (s *subspace) pays() bool { return 3*s.work() < float64(len(s.d.x))*s.d.h.MoveWork() }

// step minimises the model over the plane of the last two changes, as conjugate gradients do.
// It reads only the columns of entries that meet a kink or a bound.
func (s *subspace) step() {
	d := s.d
	now := d.now()
	s.swept.combine(1, now, -1, s.before)
	if !s.moving {
		s.last.combine(0, s.swept, 0, s.swept)
	}
	if a, b, change := s.bestInPlane(); change < 0 {
		s.start = append(s.start[:0], d.x...)
		s.last.combine(a, s.swept, b, s.last)
		now.combine(1, now, 1, s.last)
		if change += s.keepToPieces(); !(change < 0) {
			now.combine(1, s.before, 1, s.swept)
			copy(d.x, s.start)
		}
	}
	s.last.combine(1, now, -1, s.before)
	s.before.set(now)
	s.moving = true
	d.work += s.work()
}

// bestInPlane returns the best multiples of the two changes, and what they do to the model while
// every separable term keeps to its smooth piece.
func (s *subspace) bestInPlane() (a, b, change float64) {
	d := s.d
	u, v := s.swept, s.last
	uu, uv, vv := d.inner(u, u), d.inner(u, v), d.inner(v, v)
	alongU, alongV := d.inner(u, d.now()), d.inner(v, d.now())
	s.slopes = kernel.Sized(s.slopes, len(d.x))
	for i, x := range d.x {
		ui, vi := u.x[i], v.x[i]
		if ui == 0 && vi == 0 {
			continue
		}
		term := &d.Separable[i]
		if s.slopes[i] = term.L2*x + math.Copysign(term.L1, x); !d.isFree(i) {
			s.slopes[i] = -d.slope(i) // it has come to rest, and has no slope either way
		}
		slope, l2 := d.Gradient[i]+s.slopes[i], term.L2
		alongU, alongV = alongU+slope*ui, alongV+slope*vi
		uu, uv, vv = uu+l2*ui*ui, uv+l2*ui*vi, vv+l2*vi*vi
	}
	if area := uu*vv - uv*uv; area > 1e-6*uu*vv {
		a, b = (uv*alongV-vv*alongU)/area, (uv*alongU-uu*alongV)/area
	} else if uu > 0 {
		a = -alongU / uu
	}
	return a, b, (a*alongU + b*alongV) / 2
}

// keepToPieces brings back the entries that a step took off their pieces, and returns what that
// adds to the model.
func (s *subspace) keepToPieces() (change float64) {
	d := s.d
	for i, start := range s.start {
		x := d.x[i]
		term := &d.Separable[i]
		if x == start || x*start > 0 && min(x, start) > term.Lower && max(x, start) < term.Upper {
			continue
		}
		lower, upper := piece(term, start)
		if x >= lower && x <= upper {
			continue
		}
		to, l2 := min(max(x, lower), upper), d.Separable[i].L2
		slope, curvature := d.slope(i)+s.slopes[i]+l2*(x-start), d.h.Curvature(i)+d.extra[i]+l2
		change += (to - x) * (slope + curvature*(to-x)/2)
		d.set(i, to)
	}
	return change
}
