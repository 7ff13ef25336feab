package kinks

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/rowdual"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
)

// coordinate is one row's dual variable, with its bounds.
type coordinate struct {
	rowdual.Row
	least, most float64
	before      float64 // the value before the last extrapolation
	corner      float64 // the product with the weights at which the row's loss turns
}

// gap is that in Fenchel's inequality, at the residual r.
func (c *coordinate) gap(r float64) float64 { return max((c.least-c.Value)*r, (c.most-c.Value)*r) }

func (c *coordinate) clamp(value float64) float64 { return min(max(value, c.least), c.most) }

// sweeper maximises the dual over a working set of rows, one row at a time (Hsieh, Chang, Lin, Keerthi and
// Sundararajan 2008). Between sweeps it extrapolates as Nesterov's method does, which is what carries it
// along the flat directions that come of more rows at their corners than there are columns.
type sweeper struct {
	*rowdual.Dual
	coordinates []coordinate
	rows        []int32 // rising
	// clearance is the residual past which a row that rests on a bound leaves the set.
	clearance float64
	// streak counts the sweeps since one last undid part of the extrapolation.
	streak float64
	// worst lists the rows that a sweep left off their bounds after a large residual.
	worst []int32
	large float64
	runs  []int32 // storage for each sweep's order
}

// residual is the row's margin less its corner, which is the dual's slope along its coordinate.
func (s *sweeper) residual(c *coordinate, index []int32, values []float64) float64 {
	return s.Margin(&c.Row, index, values) - c.corner
}

// tally adds up the rows that are not optimal.
type tally struct{ gap, residuals, count float64 }

func (t *tally) add(c *coordinate, r float64) {
	t.gap, t.residuals, t.count = t.gap+c.gap(r), t.residuals+math.Abs(r), t.count+1
}

// conclude sets the clearance for a set of about the given size, and returns the gap.
// The fewer the rows, the less it costs to keep them, beside the pass that would bring one back.
func (s *sweeper) conclude(t tally, size float64) (gap float64) {
	drift := s.Penalty * math.Abs(s.Sum) // of the intercept, in its next step
	s.clearance = clearanceShare*math.Cbrt(float64(len(s.coordinates))/(size+1))*t.residuals/max(t.count, 1) + 2*drift
	return t.gap + drift*math.Abs(s.Sum)
}

// step extrapolates and sweeps. It returns the gap on the set, with each row's share taken before its move.
func (s *sweeper) step(random *rand.PCG) (gap, work float64) {
	s.Base -= s.Penalty * s.Sum
	work = s.extrapolate(s.streak / (s.streak + 3))
	s.worst = s.worst[:0]
	var seen tally
	var along, squares float64 // the sweep's moves times the whole change since the last sweep, and times themselves
	length := min(max(len(s.rows)/leastRuns, 1), longestRun)
	least := s.Penalty + 1e-12*s.MeanCurvature // with which an empty row goes straight to a bound
	for _, first := range s.shuffle(length, random) {
		run := s.rows[first:min(int(first)+length, len(s.rows))]
		for k, i := range run {
			c := &s.coordinates[i]
			index, values := s.Entries(int(i))
			r := s.residual(c, index, values)
			work += float64(len(values) + rowWork)
			if value := c.clamp(c.Value + r*(1/(c.Curvature+least))); value != c.Value {
				if seen.add(c, r); math.Abs(r) > s.large && c.least < value && value < c.most {
					s.worst = append(s.worst, i)
				}
				squares += (value - c.Value) * (value - c.Value) * c.Curvature
				along, work = along+(value-c.Value)*(value-c.before)*c.Curvature, work+float64(len(values))
				s.Move(&c.Row, value, index, values)
			} else if math.Abs(r) > s.clearance {
				run[k] = -1
			}
		}
	}
	work += s.revisit(revisitShare*seen.count, least)
	s.large = largeResidual * seen.residuals / max(seen.count, 1)
	s.rows = slices.DeleteFunc(s.rows, func(i int32) bool { return i < 0 })
	if s.streak++; along < restartShare*squares {
		s.streak = 0
	}
	if gap = s.conclude(seen, float64(len(s.rows))); seen.count == 0 {
		gap = 0 // only rows outside the set can help
	}
	return gap, work
}

// revisit spends about so many visits on the worst rows. Late in a solve those are a few nearly equal
// rows that trade their values slowly, and would each need a whole sweep for every small step.
func (s *sweeper) revisit(visits, least float64) (work float64) {
	if len(s.worst) < 2 {
		return 0
	}
	for range int(visits) / len(s.worst) {
		for _, i := range s.worst {
			c := &s.coordinates[i]
			index, values := s.Entries(int(i))
			s.Move(&c.Row, c.clamp(c.Value+s.residual(c, index, values)/(c.Curvature+least)), index, values)
			work += float64(2*len(values) + rowWork)
		}
	}
	return work
}

// shuffle returns the places in the set at which runs of the given length start, in a random order.
func (s *sweeper) shuffle(length int, random *rand.PCG) []int32 {
	s.runs = kernel.Sized(s.runs, (len(s.rows)+length-1)/length)
	for k := range s.runs {
		other, _ := bits.Mul64(random.Uint64(), uint64(k+1))
		s.runs[k] = s.runs[other]
		s.runs[other] = int32(k * length)
	}
	return s.runs
}

// extrapolate carries each row further by a share of its last change, within its bounds.
func (s *sweeper) extrapolate(share float64) (work float64) {
	for _, i := range s.rows {
		c := &s.coordinates[i]
		value := c.clamp(c.Value + share*(c.Value-c.before))
		if c.before = c.Value; value != c.Value {
			index, values := s.Entries(int(i))
			s.Move(&c.Row, value, index, values)
			work += float64(len(values) + rowWork)
		}
	}
	return work
}

// choose makes the set anew from every row's margin and target, and returns the gap over all rows.
func (s *sweeper) choose(margins, targets []float64) (gap float64) {
	var seen tally
	for i, y := range targets {
		if c, r := &s.coordinates[i], margins[i]-y; c.gap(r) > 0 {
			seen.add(c, r)
		}
	}
	gap, s.rows = s.conclude(seen, seen.count), s.rows[:0]
	for i, y := range targets {
		if c, r := &s.coordinates[i], margins[i]-y; c.gap(r) > 0 || math.Abs(r) <= s.clearance && c.least < c.most {
			s.rows = append(s.rows, int32(i))
		}
	}
	return gap
}

// values lists the coordinates. To balance them is to share their sum among the set's rows, by the room that
// each has. Their residuals are small, so that costs little.
func (s *sweeper) values(balanced bool) []float64 {
	u := make([]float64, len(s.coordinates))
	for i := range u {
		u[i] = s.coordinates[i].Value
	}
	if !balanced {
		return u
	}
	sum, room := kernel.Sum(u), 0.0
	end := func(i int32) float64 { return s.coordinates[i].clamp(math.Copysign(math.Inf(1), -sum)) }
	for _, i := range s.rows {
		room += math.Abs(end(i) - u[i])
	}
	for k := 0; k < len(s.rows) && room > 0; k++ {
		i := s.rows[k]
		u[i] = s.coordinates[i].clamp(u[i] + math.Abs(sum)/room*(end(i)-u[i]))
	}
	return u
}

func (s *sweeper) persist(archive *state.Archive, prefix string) {
	archive.Floats(prefix+"numbers", &s.clearance, &s.streak, &s.large, &s.Sum, &s.Base)
	archive.Indices(prefix+"rows", &s.rows, len(s.coordinates))
	s.Persist(archive, prefix)
	pairs := make([]float64, 0, 2*len(s.coordinates))
	for i := range s.coordinates {
		pairs = append(pairs, s.coordinates[i].Value, s.coordinates[i].before)
	}
	archive.Vector(prefix+"coordinates", pairs)
	for i := range s.coordinates {
		s.coordinates[i].Value, s.coordinates[i].before = pairs[2*i], pairs[2*i+1]
	}
}
