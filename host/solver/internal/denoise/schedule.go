package denoise

import "math"

// schedule gives the splitting's steps their penalties, an epoch at a time.
//
// No one penalty suits all: a small one settles small pieces, and a large one carries flow across
// large pieces. So it rises by 1 a step, as in accelerated methods for a strongly convex loss, and
// starts again each epoch. Rising faster than that was unstable on irregular graphs. An epoch's last
// step is back at 1, which damps what over-relaxation has left just before the point is judged.
type schedule struct {
	// The steps of the next epoch, and the limits on those of the one after.
	length, least, most float64
	// The gap after an earlier step, by which progress is judged.
	markStep, markGap float64
}

const (
	// stepsADigit is the usual pace on pictures, of any size and strength.
	stepsADigit = 3.3
	// An epoch outweighs its judging, and ends often enough for checkpoints and limits.
	shortest, longestFirst, longest = 4, 20, 200
)

func newSchedule(tol float64) schedule {
	length := min(max(math.Round(-stepsADigit*math.Log10(tol)), shortest), longestFirst)
	return schedule{length: length, least: shortest, most: length}
}

// penalty is that of an epoch's step, counted from 0.
func (s *schedule) penalty(step int) float64 {
	if step+1 >= int(s.length) {
		return 1
	}
	return float64(step + 2)
}

// plan makes the next epoch long enough to reach the goal at the pace so far. Both are shares of the
// objective, as the gap is. The limits grow, since slow problems need larger penalties.
func (s *schedule) plan(steps int, gap, goal float64) {
	const growth = 1.3
	s.most = min(math.Round(growth*s.most), longest)
	s.length = s.most
	if wanted := 2 * float64(steps) * math.Log(gap/goal) / -math.Log(gap); gap < 1 && wanted < s.most {
		s.length = min(s.least+math.Round(max(wanted, 0)), s.most)
	}
	s.least = min(2*s.least, longest)
}

// stuck reports whether twice the steps have failed to halve the gap.
func (s *schedule) stuck(steps int, gap float64) bool {
	const patience = 100
	if float64(steps) < max(2*s.markStep, patience) {
		return false
	}
	stuck := s.markStep > 0 && !(gap < s.markGap/2)
	s.markStep, s.markGap = float64(steps), gap
	return stuck
}
