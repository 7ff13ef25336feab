package rowdual

import (
	"math"
	"math/rand/v2"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
)

const (
	// overRelaxation lengthens each move, which saves a tenth to a half of them.
	overRelaxation = 1.3
	// After a whole sweep, the rows that gained more than the mean are swept again while they gain keptShare of it,
	// until that has cost a sweep or brings little.
	keptShare, spentShare = 0.1, 0.02
	// rowAccuracy is the share of its error that a row's move may leave.
	rowAccuracy = 0.1
	// interceptGain is the factor by which a step in the multiplier would cut the sum of the slopes.
	interceptGain = 10
	// rowWork is the cost of a visit, besides the row's entries.
	rowWork = 100
)

// Smooth is dual coordinate ascent on a smooth loss under a ridge (Shalev-Shwartz and Zhang 2013). Sparse
// rows are nearly orthogonal, so a few sweeps fit most of them, however far the loss is from quadratic. The
// rest are small clusters of nearly equal rows, which are swept again by themselves.
type Smooth struct {
	*Dual
	f      *datafit.Linear
	y      []float64
	rows   []smoothRow
	random *rand.Rand
	// Each row's slope and curvature are the loss's at a margin of its own, which ends as the true one.
	margin, slope, curvature []float64
	order, again             []int32
	// Work counts as in package hessian.
	Work float64
}

type smoothRow struct {
	Row
	share float64 // of the mean
	gain  float64 // about twice that of its last move
}

// NewSmooth starts from a multiple of the slopes at the point of expansion, and from its intercept.
// The loss must have a Lipschitz constant.
func NewSmooth(f *datafit.Linear, ridges subproblem.Scalars, multiple float64, x []float64, seed uint64) *Smooth {
	s := &Smooth{
		f: f, y: f.Targets(), rows: make([]smoothRow, f.Held), random: rand.New(rand.NewPCG(seed, 0)),
		margin: f.Point.Margins(), slope: make([]float64, f.Held), curvature: make([]float64, f.Held),
	}
	s.Dual = New(f.Design, ridges, func(i int) *Row { return &s.rows[i].Row })
	f.Loss.Eval(nil, s.slope, s.margin, s.y, 1)
	f.Loss.Curvature(s.curvature, s.margin, s.y, 1)
	for i := range s.rows {
		r := &s.rows[i]
		if r.share = f.WeightOf(i) / float64(f.Count); r.share == 0 {
			continue
		}
		if s.order = append(s.order, int32(i)); multiple > 0 {
			index, values := s.Entries(i)
			s.Move(&r.Row, multiple*r.share*s.slope[i], index, values)
		}
	}
	if f.Intercept {
		s.SetIntercept(x[f.Features])
	}
	return s
}

// Round sweeps every row, and then those that gained most. It returns about the gap that the weights'
// own slopes would have shown during the first sweep.
func (s *Smooth) Round(stopped func() bool) (gap float64) {
	if s.f.Intercept {
		s.Penalty = interceptGain / s.interceptCurvature()
		s.Base -= s.Penalty * s.Sum
	}
	began := s.Work
	first, gap := s.sweep(s.order)
	budget, mean := 2*s.Work-began, first/float64(len(s.order))
	s.again = s.above(s.again[:0], s.order, mean)
	for gain := first; len(s.again) > 1 && s.Work < budget && gain > spentShare*first && !stopped(); {
		gain, _ = s.sweep(s.again)
		s.again = s.above(s.again[:0], s.again, keptShare*mean)
	}
	return gap
}

func (s *Smooth) above(dst, rows []int32, gain float64) []int32 {
	for _, i := range rows {
		if s.rows[i].gain > gain {
			dst = append(dst, i)
		}
	}
	return dst
}

// interceptCurvature is about the objective's, if the weights follow each row by itself.
func (s *Smooth) interceptCurvature() (total float64) {
	least := 1e-4 * s.f.Loss.Traits().Lipschitz
	for i := range s.rows {
		r, c := &s.rows[i], s.curvature[i]+least
		total += r.share * c / (1 + r.share*r.Curvature*c)
	}
	return total
}

func (s *Smooth) sweep(rows []int32) (gain, gap float64) {
	s.random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	for _, i := range rows {
		r := &s.rows[i]
		index, values := s.Entries(int(i))
		z := s.Margin(&r.Row, index, values)
		if s.f.Offsets != nil {
			z += s.f.Offsets[i]
		}
		stiffness, before := r.share*(r.Curvature+s.Penalty), s.margin[i]
		s.solveRow(int(i), z+(r.Curvature+s.Penalty)*r.Value/overRelaxation, stiffness/overRelaxation)
		change := r.share*s.slope[i] - r.Value
		r.gain = math.Abs(change * (z - before))
		stiffness *= s.curvature[i] // over the loss's own
		gain, gap = gain+r.gain, gap+r.gain*stiffness*(1+stiffness)/2
		s.Move(&r.Row, r.Value+change, index, values)
		s.Work += 2*float64(len(values)) + rowWork
	}
	return gain, gap
}

// solveRow moves row i's own margin t towards the root of t + stiffness·slope(t) = free, by Newton's
// method within a bracket.
func (s *Smooth) solveRow(i int, free, stiffness float64) {
	const mostSteps = 50
	t, slope, curvature, y := s.margin[i:i+1], s.slope[i:i+1], s.curvature[i:i+1], s.y[i:i+1]
	excess := t[0] + stiffness*slope[0] - free
	enough := rowAccuracy*math.Abs(excess) + 1e-15*math.Abs(free)
	lower, upper := min(t[0], t[0]-excess), max(t[0], t[0]-excess) // since the slope only rises
	for step := 0; step < mostSteps && math.Abs(excess) > enough; step++ {
		if t[0] -= excess / (1 + stiffness*curvature[0]); t[0] < lower || t[0] > upper || step%4 == 3 {
			t[0] = (lower + upper) / 2
		}
		s.f.Loss.Eval(nil, slope, t, y, 1)
		s.f.Loss.Curvature(curvature, t, y, 1)
		if excess = t[0] + stiffness*slope[0] - free; excess > 0 {
			upper = t[0]
		} else {
			lower = t[0]
		}
	}
}

// Objective is about the dual's value, which is below the optimum.
func (s *Smooth) Objective() (total float64) {
	values := make([]float64, len(s.rows))
	s.f.Loss.Eval(values, nil, s.margin, s.y, 1)
	for _, i := range s.order {
		product := s.margin[i]
		if s.f.Offsets != nil {
			product -= s.f.Offsets[i]
		}
		total += s.rows[i].share*values[i] - s.rows[i].Value*product/2
	}
	return total
}
