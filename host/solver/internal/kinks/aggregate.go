package kinks

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// sides counts the straight parts of a loss: below and above the corner, for each of two classes.
const sides = 4

// kept marks a row that belongs to no side.
const kept = sides

// aggregation solves a round on the rows near their corners. The others on each side become one row, their
// weighted mean (Portnoy and Koenker 1997). By Jensen's inequality that never raises the loss, so a bound
// on the small problem is one on the round. The two are the same while no row leaves its side.
type aggregation struct {
	*multipliers
	whole   *engine.Run
	targets []float64 // the round's
	// slopeRanges has the least and the most slope for a positive target, and for a negative one.
	slopeRanges [2][2]float64
	// side is each row's, and outside how far its margin is from the rounded corner on that side.
	side    []uint8
	outside []float64
}

// solveAggregated leaves the round's answer as the current point. It is nil where too many rows would have to be kept.
func (m *multipliers) solveAggregated(whole *engine.Run) *engine.Verdict {
	f, v := m.Linear, &m.current
	// The means are rounded, as any long sum is.
	roundingCost := rounding * math.Sqrt(float64(f.Held)) * (matrix.SumScaledRows(v.Point.X2, f.Sizes.Magnitudes()) + m.scale)
	allowed := whole.Goal(v.Objective)
	if f.Width > 1 || f.Tasks != nil || f.Peers != nil || f.IsSignal() || m.OnDisk() || !(roundingCost < allowed/10) ||
		rowsAFeature*float64(f.Features) > mostKept*float64(f.Held) {
		return nil
	}
	a := aggregation{multipliers: m, whole: whole, targets: whole.Linear.Targets(), side: make([]uint8, f.Held), outside: make([]float64, f.Held)}
	a.findSides()
	start := engine.Verdict{Point: m.NewIterate()}
	v.CopyTo(&start)
	for share := a.firstShare(); share <= mostKept; share *= 2 {
		rows := a.keepNearest(share)
		if float64(len(rows)) > mostKept*float64(f.Held) {
			break
		}
		found := a.solveOn(rows)
		if found.Ended != engine.Converged {
			break
		}
		v.Point = found.Point
		m.evaluate()
		excess, strays := a.keepStrays()
		if excess <= allowed/2 {
			found.Objective, found.Gap = found.Objective+excess, found.Gap+excess+roundingCost
			return found
		}
		if strays > len(rows)/10 { // the point is far off
			start.CopyTo(v)
		}
	}
	return nil
}

// distance is how far a row's margin lies below the rounded corner, and how far above. Either may be negative.
func (a *aggregation) distance(i int) (below, above float64) {
	residual, slopes := a.margins[i]-a.targets[i], &a.slopeRanges[math.Float64bits(a.targets[i])>>63]
	return a.width*slopes[0] - residual, residual - a.width*slopes[1]
}

func (a *aggregation) findSides() {
	twoClasses := a.Loss.Traits().Targets == loss.TwoClasses
	for k, y := range [2]float64{1, -1} {
		a.slopeRanges[k][0], a.slopeRanges[k][1] = a.Loss.(loss.Kinked).Slopes(y)
	}
	for i, y := range a.targets {
		below, above := a.distance(i)
		var side uint8
		if above > below {
			side = 1
		}
		if twoClasses {
			side += 2 * uint8(math.Float64bits(y)>>63)
		}
		a.side[i], a.outside[i] = side, max(below, above)
	}
}

// firstShare is that of the rows to keep: those in the corner, and enough beside them to hold each weight.
func (a *aggregation) firstShare() float64 {
	inside := 0
	for _, distance := range a.outside {
		inside += int(math.Float64bits(distance) >> 63)
	}
	rows := float64(len(a.outside))
	return (spareShare*float64(inside) + rowsAFeature*float64(a.Linear.Features) + math.Sqrt(rows*float64(a.Size))) / rows
}

// keepNearest adds about that share of the rows to those kept, and lists them all.
func (a *aggregation) keepNearest(share float64) (rows []int32) {
	const looks = 2000
	var sample []float64
	for i := 0; i < len(a.outside); i += len(a.outside)/looks + 1 {
		sample = append(sample, a.outside[i])
	}
	slices.Sort(sample)
	reach := max(sample[int(share*float64(len(sample)))], 0)
	for i, distance := range a.outside {
		if distance <= reach || a.side[i] == kept {
			a.side[i], rows = kept, append(rows, int32(i))
		}
	}
	return rows
}

// keepStrays keeps the rows that have left their sides, and bounds what they add to the mean loss.
func (a *aggregation) keepStrays() (excess float64, strays int) {
	for i, side := range a.side {
		below, above := a.distance(i)
		if depth := -[2]float64{below, above}[side%2]; depth > 0 && side != kept {
			a.side[i], excess, strays = kept, excess+a.Linear.WeightOf(i)*depth*depth, strays+1
		}
	}
	return excess / (2 * a.width * float64(len(a.side))), strays
}

// solveOn solves the small problem from the current point, and gives its answer in the terms of the whole.
func (a *aggregation) solveOn(rows []int32) *engine.Verdict {
	f, small := a.Linear, a.build(rows)
	in, r := *a.whole.Instance, *a.whole
	in.Linear, in.Fit, r.Instance = small, small, &in
	// moveIntercept allows for the two designs' centres.
	moveIntercept := func(it instance.Iterate, sign float64) {
		for j := range small.Removed {
			it.X2[a.Weights] += sign * it.X2[j] * (small.Removed[j] - f.ScaleOf(j)*f.CentreOf(j))
		}
	}
	from := a.NewIterate()
	from.Set(a.current.Point)
	moveIntercept(from, 1)
	r.Warm = true
	found := a.smooth(&r, from)
	a.Passes, a.Steps, a.Work = a.Passes+0.5, a.Steps+r.Steps, a.Work+r.Spent()
	moveIntercept(found.Point, -1)
	return found
}

// build gives the round's loss on the listed rows, and on the mean of each side that has any.
func (a *aggregation) build(rows []int32) *datafit.Linear {
	f, targets, x := a.Linear, a.targets, a.Linear.Rows()
	// A row's weight, target and offset are summed as three more columns.
	sums := make([]float64, (f.Features+3)*sides)
	f.Pass(sums, func(w *matrix.Worker, sums []float64, from, to int) {
		w.Spare = kernel.Sized(w.Spare, (to-from)*sides)
		clear(w.Spare)
		others := sums[f.Features*sides:]
		for i := from; i < to; i++ {
			if side, weight := int(a.side[i]), f.WeightOf(i); side != kept && weight > 0 {
				w.Spare[(i-from)*sides+side] = weight
				others[side] += weight
				others[sides+side] += weight * targets[i]
				others[2*sides+side] += weight * a.offsetOf(i)
			}
		}
		x.Accumulate(sums[:f.Features*sides], w.Spare, sides, f.All[from:to])
	})

	data := matrix.Data{Outputs: 1, Intercept: f.Intercept}
	var offsets []float64
	stack, scratch := newRowStack(f.Design, len(rows)+sides), make([]float64, f.Features)
	add := func(weight, target, offset float64) {
		data.Weights, data.Y, offsets = append(data.Weights, weight), append(data.Y, target), append(offsets, offset)
	}
	for _, i := range rows {
		stack.add(x.Row(int(i), scratch))
		add(f.WeightOf(int(i)), targets[i], a.offsetOf(int(i)))
	}
	for side := range sides {
		weight := sums[f.Features*sides+side]
		if weight == 0 {
			continue
		}
		mean := func(j int) float64 { return sums[j*sides+side] / weight }
		for j := range scratch {
			scratch[j] = mean(j)
		}
		stack.add(nil, scratch)
		add(weight, mean(f.Features+1), mean(f.Features+2))
	}
	for j := range f.Features {
		data.Scale = append(data.Scale, f.ScaleOf(j))
	}
	data.X = stack.matrix()
	small := datafit.NewLinear(datafit.NewDataset(matrix.New(data, a.Team)), a.Loss).WithCorner(a.whole.Loss, data.Y)
	if f.Offsets != nil {
		small.Offsets = offsets
	}
	return small
}

func (a *aggregation) offsetOf(i int) float64 {
	if a.Linear.Offsets == nil {
		return 0
	}
	return a.Linear.Offsets[i]
}

// rowStack builds a matrix that is dense or sparse as a design is.
type rowStack struct {
	dense  *kernel.Dense
	sparse *kernel.CSR
}

func newRowStack(d *matrix.Design, rows int) rowStack {
	if d.Sparse {
		return rowStack{sparse: kernel.NewCSR(d.Features, rows*(d.Stored/d.Count+1))}
	}
	return rowStack{dense: &kernel.Dense{Cols: d.Features, Data: make([]float64, 0, rows*d.Features)}}
}

func (s rowStack) add(index []int32, values []float64) {
	if s.dense != nil {
		s.dense.Rows, s.dense.Data = s.dense.Rows+1, append(s.dense.Data, values...)
		return
	}
	for k, value := range values {
		s.sparse.Put(matrix.ColumnAt(index, k), value)
	}
	s.sparse.EndRow()
}

func (s rowStack) matrix() kernel.Matrix {
	if s.dense != nil {
		return s.dense
	}
	return s.sparse
}
