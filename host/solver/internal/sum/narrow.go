package sum

import "github.com/admmhost/admmhost/internal/kernel"

// WorkOn estimates the multiplications in ExpandOn and GradientOn.
func (d *Design) WorkOn(set []int32) float64 {
	return 2*(d.StoredIn(set)+10*float64(len(set))) + 8*float64(d.n*d.width)
}

// ExpandOn is Expand for an x that is 0 outside the set, and reads only the set's columns. It
// leaves the gradient to GradientOn or Complete.
func (l *Linear) ExpandOn(x []float64, set []int32) float64 {
	l.hold(set)
	l.anchor.skipped = nil
	l.z, l.curved = kernel.Sized(l.z, l.n*l.width), false
	margins := l.z
	if l.width > 1 {
		l.flipped = kernel.Sized(l.flipped, len(l.z))
		margins = l.flipped
	}
	clear(margins)
	for _, entry := range set {
		if x[entry] != 0 {
			c := l.column(entry)
			kernel.SparseAxpy(x[entry], c.Index, c.Value, margins[c.Output*l.n:])
		}
	}
	return l.evaluateMargins(margins)
}

// evaluateMargins returns the mean at the margins, which lie output by output, and keeps the slopes.
func (l *Linear) evaluateMargins(margins []float64) float64 {
	l.slopes, l.sloped = kernel.Sized(l.slopes, len(l.z)), true
	var total [1]float64
	l.pass(total[:], func(w *worker, total []float64, from, to int) {
		z, slope := l.span(l.z, from, to), l.span(l.slopes, from, to)
		for c := 0; c < l.width && l.width > 1; c++ {
			for i, margin := range margins[c*l.n:][from:to] {
				z[i*l.width+c] = margin
			}
		}
		l.loss.Eval(w.value, slope, z, l.span(l.y, from, to), l.width)
		l.weigh(w.value, l.all[from:to])
		l.weigh(slope, l.all[from:to])
		kernel.Scale(slope, 1/float64(l.n), slope)
		total[0] += kernel.Sum(w.value)
	})
	return total[0] / float64(l.n)
}

// GradientOn writes the set's entries of the gradient at the last ExpandOn.
func (l *Linear) GradientOn(gradient []float64, set []int32) {
	slopes := l.byOutput(l.slopes, &l.flipped)
	for _, entry := range set {
		c := l.column(entry)
		gradient[entry] = kernel.SparseDot(c.Index, c.Value, slopes[c.Output])
	}
}

// Complete writes the whole gradient at the last ExpandOn.
func (l *Linear) Complete(gradient []float64) {
	l.pass(gradient, func(w *worker, total []float64, from, to int) {
		l.accumulate(l.inOrder(w, l.x, from, to), total, l.span(l.slopes, from, to), l.all[from:to])
	})
	l.unfold(gradient, gradient, 1)
}
