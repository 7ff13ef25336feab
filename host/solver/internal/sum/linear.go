package sum

import (
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// Linear is the Sum of a loss on the margins of a Design's rows.
type Linear struct {
	*Design
	loss    loss.Loss
	coupled bool // a row's Hessian is diag(c) - ccᵀ, not diag(c)

	total    []float64 // a raw gradient, then a value
	snapshot []float64 // every row's slopes at the last Snapshot
	targets  []float64 // of one batch
	rows     []int32   // this peer's part of one batch
	z        []float64 // every row's margins at the last Expand
	curve    []float64 // every row's curvature there, once it is asked for
	curved   bool
	damping  float64 // in curve

	turned, shares []float64 // storage for each Hessian in turn
}

// NewLinear returns the weighted mean of the loss over the design's rows.
func NewLinear(d *Design, l loss.Loss) *Linear {
	return &Linear{Design: d, loss: l, coupled: l.Traits().Coupling == loss.Simplex, total: make([]float64, d.Size()+1)}
}

// Value implements Sum.
func (l *Linear) Value(x []float64) float64 { return l.evaluate(nil, x, nil, nil) }

// Snapshot implements Sum. It keeps each row's slopes, so that a step reads a row only once.
func (l *Linear) Snapshot(gradient, x []float64) float64 {
	l.snapshot = kernel.Sized(l.snapshot, l.n*l.width)
	return l.evaluate(gradient, x, nil, l.snapshot)
}

// Expand implements Curved.
func (l *Linear) Expand(gradient, x []float64) float64 {
	l.z, l.curved = kernel.Sized(l.z, l.n*l.width), false
	return l.evaluate(gradient, x, l.z, nil)
}

// evaluate makes one pass. Any of gradient, margins and slopes may be nil.
func (l *Linear) evaluate(gradient, x, margins, slopes []float64) float64 {
	l.fold(x)
	l.findSupport()
	total := l.total[l.Size()-len(gradient):]
	l.pass(total, func(w *worker, total []float64, from, to int) {
		rows, z, slope := l.all[from:to], w.z, w.slope
		if margins != nil {
			z = l.span(margins, from, to)
		}
		if slopes != nil {
			slope = l.span(slopes, from, to)
		} else if gradient == nil {
			slope = nil
		}
		l.margins(z, rows)
		l.loss.Eval(w.value, slope, z, l.span(l.y, from, to), l.width)
		l.weigh(w.value, rows)
		total[len(gradient)] += kernel.Sum(w.value)
		if gradient != nil {
			l.weigh(slope, rows)
			l.accumulate(total, slope, rows)
		}
	})
	if gradient != nil {
		l.unfold(gradient, total, 1/float64(l.count))
	}
	return total[len(gradient)] / float64(l.count)
}

// span cuts rows from to to out of an array with an entry a margin.
func (d *Design) span(entries []float64, from, to int) []float64 {
	return entries[from*d.width : to*d.width]
}

// Batch implements Sum.
func (l *Linear) Batch(gradient, x []float64, terms []int32) {
	rows := l.own(terms)
	l.meanRows(gradient, l.batchSlopes(x, rows), rows, len(terms))
}

// Correction implements Sum.
func (l *Linear) Correction(gradient, x []float64, terms []int32) {
	rows := l.own(terms)
	slope := l.batchSlopes(x, rows)
	before := l.workers[0].z
	l.gather(before, l.snapshot, rows)
	kernel.Axpy(-1, before, slope)
	l.meanRows(gradient, slope, rows, len(terms))
}

// own picks this peer's rows out of a batch.
func (l *Linear) own(terms []int32) []int32 {
	if l.peers == nil {
		return terms
	}
	l.rows = l.rows[:0]
	for _, term := range terms {
		if row := int(term) - l.before; row >= 0 && row < l.n {
			l.rows = append(l.rows, int32(row))
		}
	}
	return l.rows
}

func (l *Linear) batchSlopes(x []float64, rows []int32) []float64 {
	w := &l.workers[0]
	w.reserve(len(rows), l.width)
	l.targets = kernel.Sized(l.targets, len(w.z))
	l.gather(l.targets, l.y, rows)
	l.fold(x)
	l.margins(w.z, rows)
	if len(rows) > 0 {
		l.loss.Eval(nil, w.slope, w.z, l.targets, l.width)
	}
	l.weigh(w.slope, rows)
	return w.slope
}

func (l *Linear) meanRows(gradient, slope []float64, rows []int32, batch int) {
	clear(gradient)
	l.accumulate(gradient, slope, rows)
	l.reduce(gradient)
	l.unfold(gradient, gradient, 1/float64(batch))
}

func (d *Design) gather(dst, entries []float64, rows []int32) {
	if d.width == 1 {
		for i, row := range rows {
			dst[i] = entries[row]
		}
		return
	}
	for i, row := range rows {
		copy(d.span(dst, i, i+1), d.span(entries, int(row), int(row)+1))
	}
}
