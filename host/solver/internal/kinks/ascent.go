package kinks

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/certify"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/rowdual"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// ascent is dual coordinate ascent, for one output and separable penalties with a ridge on every weight.
// An epoch sweeps a shrinking set of rows, and ends with a pass that finds the gap and the next set.
type ascent struct {
	*solve
	sweeper
	penalties *instance.Penalties
	// gap is the last epoch's, with the coordinates' sum not quite 0, and least is the least so far.
	gap, least float64
	work       float64
	// The least gap was markedGap after markedWork.
	markedWork, markedGap float64
	stalled               bool
}

// newAscent is nil where the method does not suit the problem. It starts from the solve's slopes and intercept.
func newAscent(s *solve) *ascent {
	f, p := s.Linear, instance.SortWithoutEntries(s.Instance)
	if p == nil || p.Split != nil || slices.ContainsFunc(p.Separable, func(t prox.Scalar) bool { return t.L2 == 0 || t.Lower > t.Upper }) {
		return nil
	}
	if s.Cols > 1 || f.Tasks != nil || f.Peers != nil || f.IsSignal() || s.OnDisk() || !s.HasRoomFor(80*float64(f.Held)) {
		return nil
	}
	a := &ascent{solve: s, penalties: p, gap: math.Inf(1), least: math.Inf(1), markedGap: math.Inf(1)}
	a.sweeper = sweeper{coordinates: make([]coordinate, f.Held), rows: make([]int32, 0, f.Held), clearance: math.Inf(1), large: math.Inf(1)}
	a.Dual = rowdual.New(f.Design, p.Separable, func(i int) *rowdual.Row { return &a.coordinates[i].Row })
	kinked := s.Loss.(loss.Kinked)
	for i, y := range f.Targets() {
		c, share := &a.coordinates[i], a.shareOf(i)
		least, most := kinked.Slopes(y)
		if c.least, c.most, c.corner = share*least, share*most, y; f.Offsets != nil {
			c.corner -= f.Offsets[i]
		}
		if share > 0 {
			a.rows = append(a.rows, int32(i))
		}
		if s.slopes != nil && s.slopes[i] != 0 {
			index, values := a.Entries(i)
			a.Move(&c.Row, c.clamp(share*s.slopes[i]), index, values)
		}
	}
	if f.Intercept {
		a.SetIntercept(s.current.Point.X2[s.Weights])
	}
	return a
}

func (a *ascent) shareOf(row int) float64 { return a.Linear.WeightOf(row) / float64(a.Linear.Count) }

// meanSlopes returns the coordinates without the rows' shares.
func (a *ascent) meanSlopes() []float64 {
	slopes := make([]float64, len(a.coordinates))
	for i := range slopes {
		if value := a.coordinates[i].Value; value != 0 {
			slopes[i] = value / a.shareOf(i)
		}
	}
	return slopes
}

func (a *ascent) advance() {
	v, random := &a.current, rand.NewPCG(a.Seed, uint64(a.Epoch))
	if a.Linear.Intercept {
		a.Penalty = max(penaltyShare*a.MeanCurvature, penaltyFloor*a.value)
	}
	// The set's gap need only be a little under the goal, since the rows outside it seldom add any.
	enough := max(0.7*a.Goal(v.Objective), epochGain*min(a.gap, math.Abs(v.Objective)))
	work, budget := 0.0, max(epochPasses*a.Fit.Work(), a.work/4)
	for gap := math.Inf(1); gap > enough && work < budget && !a.Stopped(); {
		var spent float64
		gap, spent = a.step(random)
		work += spent
	}
	a.work, a.Passes, a.Steps = a.work+work+a.Fit.Work()/2, a.Passes+work/a.Fit.Work(), a.Steps+1
	a.WritePoint(v.Point.X2)
	a.evaluate()
	a.gap = a.choose(a.margins, a.Linear.Targets())
	if v.Gap, v.Bounded = a.gap, false; a.gap <= a.Goal(v.Objective) {
		a.raiseBound(a.prove())
		a.findGap()
	}
	a.watch()
}

// watch looks at the progress each time the work has doubled.
func (a *ascent) watch() {
	if a.least = min(a.least, a.current.Gap); a.work < 2*a.markedWork {
		return
	}
	patience := min(max(mostPatience*5*float64(a.Size)/float64(len(a.coordinates)), leastPatience), mostPatience)
	a.stalled = a.work > patience*a.Fit.Work() && !(a.least < slowGain*a.markedGap)
	a.markedWork, a.markedGap = a.work, a.least
}

// prove evaluates the dual afresh, at coordinates whose sum is 0 if there is an intercept.
func (a *ascent) prove() certify.Bound {
	u, x := make([]float64, len(a.coordinates)), a.current.Point.X2
	for i := range u {
		u[i] = a.coordinates[i].Value
	}
	if a.Linear.Intercept {
		a.balance(u)
	}
	residual := make([]float64, a.Size)
	a.products.SumRows(residual, u)
	kernel.Scale(residual, -1, residual)
	a.Passes += 0.5
	conjugate := a.penalties.Separable.Conjugate(1, residual[:a.Weights])
	a.penalties.ShareResidual(a.current.Point, residual[:a.Weights])

	var lower, size, lengths, furthest float64
	for i, y := range a.Linear.Targets() {
		c := &a.coordinates[i]
		lower, size = lower-u[i]*c.corner, size+math.Abs(u[i]*c.corner)
		lengths, furthest = lengths+u[i]*u[i]*(c.Curvature+a.CentresSquare), max(furthest, math.Abs(a.margins[i]-y))
	}
	// The rows' products with the weights are bounded by their lengths in the ridge's metric.
	products := 2 * math.Sqrt(float64(len(u))*lengths*a.current.Penalties)
	lower -= conjugate + rounding*(size+math.Abs(conjugate)+products)
	if a.Linear.Intercept { // some best intercept puts a row at its corner
		lower -= math.Abs(residual[a.Weights]) * (math.Abs(x[a.Weights]) + 2*furthest)
	}
	return certify.Bound{Lower: lower, Proven: true}
}

// balance shares the coordinates' sum among the set's rows, by the room that each has. Their residuals
// are small, so that costs little.
func (a *ascent) balance(u []float64) {
	sum, room := kernel.Sum(u), 0.0
	end := func(i int32) float64 { return a.coordinates[i].clamp(math.Copysign(math.Inf(1), -sum)) }
	for _, i := range a.rows {
		room += math.Abs(end(i) - u[i])
	}
	for k := 0; k < len(a.rows) && room > 0; k++ {
		i := a.rows[k]
		u[i] = a.coordinates[i].clamp(u[i] + math.Abs(sum)/room*(end(i)-u[i]))
	}
}

func (a *ascent) persist(archive *state.Archive) {
	archive.Floats("ascent.numbers", &a.gap, &a.least, &a.work, &a.markedWork, &a.markedGap, &a.clearance, &a.streak, &a.large, &a.Sum, &a.Base)
	archive.Flags("ascent.flags", &a.stalled)
	archive.Indices("ascent.rows", &a.rows, len(a.coordinates))
	a.Dual.Persist(archive, "ascent.")
	pairs := make([]float64, 0, 2*len(a.coordinates))
	for i := range a.coordinates {
		pairs = append(pairs, a.coordinates[i].Value, a.coordinates[i].before)
	}
	archive.Vector("ascent.coordinates", pairs)
	for i := range a.coordinates {
		a.coordinates[i].Value, a.coordinates[i].before = pairs[2*i], pairs[2*i+1]
	}
}
