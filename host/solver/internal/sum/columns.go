package sum

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/qp"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Coordinates returns the Hessian on the requested entries, as columns of the data.
func (l *Linear) Coordinates(r Request) Estimate {
	if l.columns == nil {
		l.columns = l.explicit().Transpose()
	}
	columns := make([]qp.Column, len(r.Set))
	for at, entry := range r.Set {
		index, values := l.columns.Row(int(entry)/l.width, nil)
		columns[at] = qp.Column{Index: index, Value: values, Output: int(entry) % l.width}
	}
	var root []float64
	if l.coupled {
		root = make([]float64, l.n)
		for i := range root {
			if weight := l.weightOf(i); weight > 0 {
				root[i] = math.Sqrt(float64(l.n) / weight)
			}
		}
	}
	return Estimate{H: qp.NewColumns(columns, l.byOutput(l.RowWeights(r.Damping), &l.turned), root), Exact: true}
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
