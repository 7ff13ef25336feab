package datafit

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Rounded is a Linear whose Value, Snapshot, Batch and Correction multiply in lower precisions.
//
// A correction multiplies only differences from the snapshot: that of the weights, and that of the slopes. Its
// rounding is therefore a small share of its sampling noise, and vanishes with that at the optimum.
type Rounded struct {
	*Linear
	// Passes is the precision of Value, Snapshot and Batch, and Corrections that of Correction.
	Passes, Corrections kernel.Precision

	products        *matrix.Rounded
	point, snapshot matrix.RoundedPoint
	origin          matrix.Origin
	// margins are every row's at the snapshot. Where they are nil for lack of room, each correction finds its own.
	margins []float32
	common  []float32 // takes their place if all rows have the same
	hasRoom bool
	found   struct {
		rows    []int32 // rising
		margins []float32
	}
	gradient []float64 // of SnapshotTangent
	z        []float64
	values   []float64 // one for each worker
}

// The products take about productBytes of each column at a time, and the loss lossMargins margins. Both stay in a cache.
const productBytes, lossMargins = 2048, 8192

// Rounded returns nil unless the data suit it. The snapshot's margins may take so many bytes. Peers all call it.
func (f *Linear) Rounded(room float64) *Rounded {
	const least, most = 1e-8, 1e8 // of targets whose slopes lie well within a factor's range
	products := matrix.NewRounded(f.Design)
	if products == nil || !f.RowByRow() {
		return nil
	}
	if size := f.OverPeers(kernel.MaxAbs(f.y)); size > most || 0 < size && size < least {
		return nil
	}
	return &Rounded{Linear: f, products: products, values: make([]float64, len(f.Workers)), hasRoom: 4*float64(f.Held*f.Width) <= room}
}

// KeepRows lets passes in 8 bits keep so many bytes of rounded rows for the next. That changes no result.
func (r *Rounded) KeepRows(room float64) { r.products.Room = room }

// Value implements Datafit. It turns to single precision if rounding the margins may have raised it by mostRise of itself.
func (r *Rounded) Value(x []float64) float64 {
	const mostRise = 1e-6
	r.products.Expect(r.Held)
	if r.products.Round(&r.point, r.Passes, x, nil, 0); r.point.IsZero { // which reads no data
		return r.Linear.Value(x)
	}
	value, rise := r.pass(nil, &r.point, nil), r.point.Variance()
	if r.Coupled { // a row's curvatures add up to at most 1
		rise /= float64(r.Width)
	}
	if rise > mostRise*math.Abs(value) {
		r.products.Round(&r.point, kernel.Single, x, nil, 0)
		return r.pass(nil, &r.point, nil)
	}
	return value
}

// Snapshot implements Datafit.
func (r *Rounded) Snapshot(gradient, x []float64) float64 {
	r.products.Expect(r.Held)
	if r.hasRoom {
		r.margins = kernel.Sized(r.margins, r.Held*r.Width)
	}
	r.products.SetOrigin(&r.origin, x)
	r.products.Round(&r.snapshot, r.Passes, x, nil, 0)
	if r.common = nil; r.snapshot.IsZero && r.IsPlainSoftmax() {
		return r.snapshotAtZero(gradient)
	}
	return r.pass(gradient, &r.snapshot, r.margins)
}

// snapshotAtZero needs no product: with weights of 0, every row has the same margins.
func (r *Rounded) snapshotAtZero(gradient []float64) float64 {
	z, probabilities, logSum := make([]float64, r.Width), make([]float64, r.Width), []float64{0}
	r.snapshot.AddOffset(z)
	kernel.Softmax(logSum, probabilities, z, r.Width)
	r.common = make([]float32, r.Width)
	kernel.Narrow(r.common, z)
	shares := r.ClassSums(gradient)
	r.Team.Each(r.Height(), func(j int) {
		row := r.Span(gradient, j, j+1)
		kernel.Combine(row, kernel.Sum(row), probabilities, -1, row)
	})
	return logSum[0] - kernel.Dot(shares, z)
}

// pass finds the value at a point and, unless they are nil, the gradient and the margins.
func (r *Rounded) pass(gradient []float64, at *matrix.RoundedPoint, margins []float32) float64 {
	clear(r.values)
	r.sum(gradient, at.Precision, r.All, r.Count, func(rows []int32) {
		r.eachPart(at, rows, func(w *matrix.Worker, z []float64, part []int32) {
			from, to := int(part[0]), int(part[0])+len(part)
			if r.addOffsets(z, from, to); margins != nil {
				kernel.Narrow(margins[from*r.Width:to*r.Width], z)
			}
			if gradient == nil {
				r.values[w.ID] += r.evaluateRows(w, nil, z, from, to)
				return
			}
			r.values[w.ID] += r.evaluateRows(w, w.Slope, z, from, to)
			copy(z, w.Slope)
		})
	})
	return r.OverPeers(kernel.Sum(r.values)) / float64(r.Count)
}

// Batch implements Datafit.
func (r *Rounded) Batch(gradient, x []float64, terms []int32) {
	r.products.Expect(len(terms))
	r.products.Round(&r.point, r.Passes, x, nil, uint64(terms[0]))
	r.sum(gradient, r.Passes, r.OwnRows(terms), len(terms), func(rows []int32) {
		r.eachPart(&r.point, rows, func(w *matrix.Worker, z []float64, part []int32) {
			r.addOffsetsOf(z, part, w.Slope)
			r.Loss.Eval(nil, w.Slope, z, r.targetsOf(w, part), r.Width)
			r.Weigh(w.Slope, part)
			copy(z, w.Slope)
		})
	})
}

// Correction implements Datafit.
func (r *Rounded) Correction(gradient, x []float64, terms []int32) {
	r.products.Expect(len(terms))
	r.products.Round(&r.point, r.Corrections, x, &r.origin, uint64(terms[0]))
	r.sum(gradient, r.Corrections, r.OwnRows(terms), len(terms), func(rows []int32) {
		before := r.snapshotMargins(rows)
		r.eachPart(&r.point, rows, func(w *matrix.Worker, z []float64, part []int32) {
			for i, row := range part {
				kernel.Widen(r.Span(w.Z, i, i+1), before(row))
			}
			y := r.targetsOf(w, part)
			r.Loss.Eval(nil, w.Slope, w.Z, y, r.Width)
			kernel.Axpy(1, z, w.Z)
			r.Loss.Eval(nil, z, w.Z, y, r.Width)
			kernel.Axpy(-1, w.Slope, z)
			r.Weigh(z, part)
		})
	})
}

// snapshotMargins gives each of the listed rows its margins, with the same bits whether or not they were kept.
func (r *Rounded) snapshotMargins(rows []int32) func(row int32) []float32 {
	if r.common != nil {
		return func(int32) []float32 { return r.common }
	}
	margins, place := r.margins, func(row int32) int { return int(row) }
	if margins == nil {
		r.found.rows = append(r.found.rows[:0], rows...)
		slices.Sort(r.found.rows)
		r.found.rows = slices.Compact(r.found.rows)
		r.found.margins = kernel.Sized(r.found.margins, len(r.found.rows)*r.Width)
		margins, place = r.found.margins, func(row int32) int {
			i, _ := slices.BinarySearch(r.found.rows, row)
			return i
		}
		r.eachPart(&r.snapshot, r.found.rows, func(w *matrix.Worker, z []float64, part []int32) {
			r.addOffsetsOf(z, part, w.Slope)
			kernel.Narrow(margins[place(part[0])*r.Width:][:len(z)], z)
		})
	}
	return func(row int32) []float32 { return margins[place(row)*r.Width:] }
}

// sum writes the mean over count terms of the listed rows times their slopes, which find leaves in z for some
// rows at a time. The gradient may be nil.
func (r *Rounded) sum(gradient []float64, precision kernel.Precision, all []int32, count int, find func(rows []int32)) {
	step := productBytes / precision.Bytes()
	for from := 0; from < len(all); from += step {
		rows := all[from:min(from+step, len(all))]
		r.ReadAhead(all[from+len(rows) : min(from+2*step, len(all))])
		if find(rows); gradient != nil {
			r.products.Accumulate(gradient, precision, r.z, 1/float64(count), rows, from == 0)
		}
	}
	if len(all) == 0 {
		clear(gradient)
	} else if gradient != nil {
		r.products.Complete(gradient)
	}
	r.Reduce(gradient)
}

// eachPart writes the rows' margins at a point to z, and has the workers visit them a few rows at a time.
func (r *Rounded) eachPart(at *matrix.RoundedPoint, rows []int32, visit func(w *matrix.Worker, z []float64, part []int32)) {
	r.z = kernel.Sized(r.z, len(rows)*r.Width)
	r.products.Margins(r.z, at, rows)
	threads, step := r.products.Team.Size(), max(lossMargins/r.Width, 8)
	r.products.Team.Run(func(id int) {
		w, end := &r.Workers[id], len(rows)*(id+1)/threads
		for from := len(rows) * id / threads; from < end; from += step {
			to := min(from+step, end)
			w.Reserve(to-from, r.Width)
			at.AddOffset(r.Span(r.z, from, to))
			visit(w, r.Span(r.z, from, to), rows[from:to])
		}
	})
}

func (r *Rounded) targetsOf(w *matrix.Worker, rows []int32) []float64 {
	w.Targets = kernel.Sized(w.Targets, len(rows)*r.Width)
	r.gatherTargets(w.Targets, rows)
	return w.Targets
}
