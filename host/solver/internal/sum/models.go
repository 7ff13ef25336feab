package sum

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/qp"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Coordinates returns the exact Hessian on the requested entries, as columns of the data.
func (l *Linear) Coordinates(r Request) *qp.Columns {
	x, columns := l.Columns(), make([]qp.Column, len(r.Set))
	for at, entry := range r.Set {
		from, to := x.Start[int(entry)/l.width], x.Start[int(entry)/l.width+1]
		columns[at] = qp.Column{Index: x.Index[from:to], Value: x.Value[from:to], Output: int(entry) % l.width}
	}
	weights := l.RowWeights(r.Damping)
	if l.width == 1 {
		return qp.NewColumns(columns, [][]float64{weights}, nil)
	}
	curvature := make([][]float64, l.width)
	for c := range curvature {
		curvature[c] = make([]float64, l.n)
		for i := range l.n {
			curvature[c][i] = weights[i*l.width+c]
		}
	}
	var root []float64
	if l.coupled() {
		root = make([]float64, l.n)
		for i := range root {
			if weight := l.weightOf(i); weight > 0 {
				root[i] = math.Sqrt(float64(l.n) / weight)
			}
		}
	}
	return qp.NewColumns(columns, curvature, root)
}

// StoredIn counts the entries in the columns of a working set.
func (d *Design) StoredIn(set []int32) int {
	if _, sparse := d.x.(*kernel.CSR); !sparse && !d.IsSignal() {
		return d.n * len(set)
	}
	x, stored := d.Columns(), 0
	for _, entry := range set {
		stored += x.Start[int(entry)/d.width+1] - x.Start[int(entry)/d.width]
	}
	return stored
}

// Flat returns the map from the variable to all margins, as one matrix, or nil for a signal.
func (d *Design) Flat() *kernel.CSR {
	if d.IsSignal() {
		return nil
	}
	if d.width == 1 {
		return d.explicit()
	}
	flat := &kernel.CSR{Cols: d.Size(), Start: []int{0}}
	AppendFlat(flat, d.explicit(), d.width, kernel.RowNumbers(d.Size()))
	return flat
}

// AppendFlat adds to flat the rows of a acting on a row-major matrix of the given width, one for
// each entry of the product. Entry i of that matrix is flat's column place[i], or is left out if
// that is negative.
func AppendFlat(flat, a *kernel.CSR, width int, place []int32) {
	for row := range a.Rows {
		for c := range width {
			for k := a.Start[row]; k < a.Start[row+1]; k++ {
				if at := place[int(a.Index[k])*width+c]; at >= 0 {
					put(flat, int(at), a.Value[k])
				}
			}
			flat.Start = append(flat.Start, len(flat.Index))
		}
	}
	flat.Rows = len(flat.Start) - 1
}
