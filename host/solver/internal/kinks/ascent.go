package kinks

import (
	"fmt"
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

// ascent is dual coordinate ascent, for separable penalties with a ridge on every weight. Each output is then a
// problem by itself. An epoch sweeps a shrinking set of rows, and ends with a pass that finds the gap and the next set.
type ascent struct {
	*solve
	outputs   []sweeper
	penalties *instance.Penalties
	// gap is the last epoch's, with the coordinates' sum not quite 0, and least is the least so far.
	gap, least float64
	work       float64 // of the output that has had most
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
	if f.Tasks != nil || f.Peers != nil || f.IsSignal() || s.OnDisk() || !s.HasRoomFor(80*float64(len(s.margins))) {
		return nil
	}
	a := &ascent{solve: s, outputs: make([]sweeper, f.Width), penalties: p, gap: math.Inf(1), least: math.Inf(1), markedGap: math.Inf(1)}
	for k := range a.outputs {
		a.startOutput(k)
	}
	return a
}

func (a *ascent) startOutput(k int) {
	f, o, terms := a.Linear, &a.outputs[k], a.penalties.Separable
	if len(terms) > 1 {
		terms = column(terms, k, f.Width)
	}
	*o = sweeper{coordinates: make([]coordinate, f.Held), rows: make([]int32, 0, f.Held), clearance: math.Inf(1), large: math.Inf(1)}
	o.Dual = rowdual.New(f.Design, terms, func(i int) *rowdual.Row { return &o.coordinates[i].Row })
	kinked := a.Loss.(loss.Kinked)
	for i, y := range column(f.Targets(), k, f.Width) {
		c, share, margin := &o.coordinates[i], a.shareOf(i), i*f.Width+k
		least, most := kinked.Slopes(y)
		if c.least, c.most, c.corner = share*least, share*most, y; f.Offsets != nil {
			c.corner -= f.Offsets[margin]
		}
		if share > 0 {
			o.rows = append(o.rows, int32(i))
		}
		if a.slopes != nil && a.slopes[margin] != 0 {
			index, values := o.Entries(i)
			o.Move(&c.Row, c.clamp(share*a.slopes[margin]), index, values)
		}
	}
	if f.Intercept {
		o.SetIntercept(a.current.Point.X2[a.Weights+k])
	}
}

// column gives one of a row-major matrix, and copies it unless it is the only one.
func column[S ~[]T, T any](entries S, k, width int) S {
	if width == 1 {
		return entries
	}
	own := make(S, len(entries)/width)
	for i := range own {
		own[i] = entries[i*width+k]
	}
	return own
}

func setColumn(entries []float64, k, width int, own []float64) {
	for i, entry := range own {
		entries[i*width+k] = entry
	}
}

func (a *ascent) shareOf(row int) float64 { return a.Linear.WeightOf(row) / float64(a.Linear.Count) }

// meanSlopes returns the coordinates without the rows' shares.
func (a *ascent) meanSlopes() []float64 {
	slopes := make([]float64, len(a.margins))
	for k, o := range a.outputs {
		for i := range o.coordinates {
			if value := o.coordinates[i].Value; value != 0 {
				slopes[i*len(a.outputs)+k] = value / a.shareOf(i)
			}
		}
	}
	return slopes
}

// passWork is that of a pass for one output.
func (a *ascent) passWork() float64 { return a.Fit.Work() / (1 + float64(len(a.outputs)-1)/4) }

func (a *ascent) advance() {
	v, width := &a.current, len(a.outputs)
	// A set's gap need only be a little under its share of the goal, since the rows outside it seldom add any.
	enough := max(0.7*a.Goal(v.Objective), epochGain*min(a.gap, math.Abs(v.Objective))) / float64(width)
	works, budget := make([]float64, width), max(epochPasses*a.passWork(), a.work/4)
	a.Team.Each(width, func(k int) {
		o, random := &a.outputs[k], rand.NewPCG(a.Seed+uint64(k), uint64(a.Epoch))
		if a.Linear.Intercept {
			o.Penalty = max(penaltyShare*o.MeanCurvature, penaltyFloor*a.value/float64(width))
		}
		for gap := math.Inf(1); gap > enough && works[k] < budget && !a.Stopped(); {
			var spent float64
			gap, spent = o.step(random)
			works[k] += spent
		}
	})
	a.work, a.Passes, a.Steps = a.work+slices.Max(works)+a.passWork()/2, a.Passes+kernel.Sum(works)/a.Fit.Work(), a.Steps+1
	for k := range a.outputs {
		own := column(v.Point.X2, k, width)
		a.outputs[k].WritePoint(own)
		setColumn(v.Point.X2, k, width, own)
	}
	a.evaluate()
	a.gap = 0
	for k := range a.outputs {
		a.gap += a.outputs[k].choose(column(a.margins, k, width), column(a.Linear.Targets(), k, width))
	}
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
	patience := min(max(mostPatience*5*float64(a.Size)/float64(len(a.margins)), leastPatience), mostPatience)
	a.stalled = a.work > patience*a.passWork() && !(a.least < slowGain*a.markedGap)
	a.markedWork, a.markedGap = a.work, a.least
}

// prove evaluates the dual afresh, at coordinates whose sums are 0 if there is an intercept.
func (a *ascent) prove() certify.Bound {
	u, x, width := make([]float64, len(a.margins)), a.current.Point.X2, len(a.outputs)
	for k := range a.outputs {
		setColumn(u, k, width, a.outputs[k].values(a.Linear.Intercept))
	}
	residual := make([]float64, a.Size)
	a.products.SumRows(residual, u)
	kernel.Scale(residual, -1, residual)
	a.Passes += 0.5
	conjugate := a.penalties.Separable.Conjugate(1, residual[:a.Weights])
	a.penalties.ShareResidual(a.current.Point, residual[:a.Weights])

	var lower, size, lengths, furthest float64
	targets := a.Linear.Targets()
	for k, o := range a.outputs {
		for i := range o.coordinates {
			c, m := &o.coordinates[i], i*width+k
			lower, size = lower-u[m]*c.corner, size+math.Abs(u[m]*c.corner)
			lengths, furthest = lengths+u[m]*u[m]*(c.Curvature+o.CentresSquare), max(furthest, math.Abs(a.margins[m]-targets[m]))
		}
	}
	// The rows' products with the weights are bounded by their lengths in the ridge's metric.
	products := 2 * math.Sqrt(float64(len(u))*lengths*a.current.Penalties)
	lower -= conjugate + rounding*(size+math.Abs(conjugate)+products)
	for j := a.Weights; j < a.Size; j++ { // some best intercept puts a row at its corner
		lower -= math.Abs(residual[j]) * (math.Abs(x[j]) + 2*furthest)
	}
	return certify.Bound{Lower: lower, Proven: true}
}

func (a *ascent) persist(archive *state.Archive) {
	archive.Floats("ascent.numbers", &a.gap, &a.least, &a.work, &a.markedWork, &a.markedGap)
	archive.Flags("ascent.flags", &a.stalled)
	for k := range a.outputs {
		a.outputs[k].persist(archive, fmt.Sprintf("ascent.%d.", k))
	}
}
