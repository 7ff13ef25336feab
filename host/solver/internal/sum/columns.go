package sum

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/qp"
	"github.com/admmhost/admmhost/internal/kernel"
)

// column returns an entry's column as the variable sees it. The first call copies the matrix.
func (d *Design) column(entry int32) qp.Column {
	if d.columns == nil {
		d.columns = d.explicit().Transpose()
	}
	index, values := d.columns.Row(int(entry)/d.width, nil)
	return qp.Column{Index: index, Value: values, Output: int(entry) % d.width}
}

// WideAndSparse reports whether a copy of the matrix by columns is as sparse as the matrix.
func (d *Design) WideAndSparse() bool {
	_, sparse := d.x.(*kernel.CSR)
	return sparse && d.features > fewFeatures
}

// WorkOn estimates the multiplications in ExpandOn.
func (d *Design) WorkOn(set []int32) float64 {
	stored := 0
	for _, entry := range set {
		stored += len(d.column(entry).Index) + 10
	}
	return 2*float64(stored) + 8*float64(d.n*d.width)
}

// ExpandOn is Expand for an x that is 0 outside the set, and reads only the set's columns. It
// leaves the rest of the gradient to Complete.
func (l *Linear) ExpandOn(gradient, x []float64, set []int32) float64 {
	size := l.n * l.width
	l.z, l.slopes, l.curved = kernel.Sized(l.z, size), kernel.Sized(l.slopes, size), false
	margins := l.z
	if l.width > 1 {
		l.flipped = kernel.Sized(l.flipped, size)
		margins = l.flipped
	}
	clear(margins)
	for _, entry := range set {
		if c := l.column(entry); x[entry] != 0 {
			kernel.SparseAxpy(x[entry], c.Index, c.Value, margins[c.Output*l.n:])
		}
	}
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
	slopes := l.byOutput(l.slopes, &l.flipped)
	for _, entry := range set {
		c := l.column(entry)
		gradient[entry] = kernel.SparseDot(c.Index, c.Value, slopes[c.Output])
	}
	return total[0] / float64(l.n)
}

// Complete writes the whole gradient at the last ExpandOn.
func (l *Linear) Complete(gradient []float64) {
	x, threads := l.columns, l.team.Size()
	boundary := func(id int) int {
		if id == threads {
			return x.Rows
		}
		j, _ := slices.BinarySearch(x.Start, x.Stored()*id/threads)
		return j
	}
	l.team.Run(func(id int) {
		from, to := boundary(id), boundary(id+1)
		part := kernel.CSR{Rows: to - from, Cols: x.Cols, Start: x.Start[from : to+1], Index: x.Index, Value: x.Value}
		part.Multiply(gradient[from*l.width:], l.slopes, l.width)
	})
}

// Peak is the largest magnitude in an entry's column.
func (d *Design) Peak(entry int32) float64 {
	d.peaks = kernel.Sized(d.peaks, d.height())
	peak := &d.peaks[int(entry)/d.width]
	if *peak == 0 {
		*peak = kernel.MaxAbs(d.column(entry).Value)
	}
	return *peak
}

// StoredIn estimates the number of entries in the columns of a working set, from a few rows.
func (d *Design) StoredIn(set []int32) float64 {
	x, sparse := d.x.(*kernel.CSR)
	if !sparse {
		return float64(d.n) * float64(len(set))
	}
	const looks = 64
	uses, stored := make([]int32, d.height()), 0.0
	for _, entry := range set {
		uses[int(entry)/d.width]++
	}
	for look := range looks {
		index, _ := x.Row(look*d.n/looks, nil)
		for _, j := range index {
			stored += float64(uses[j])
		}
	}
	return stored * float64(d.n) / looks
}
