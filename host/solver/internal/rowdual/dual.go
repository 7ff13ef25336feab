// Package rowdual holds the dual of a linear model with one output and a ridge on every weight, which has a
// variable for each row, and maximises it a row at a time for a smooth loss.
package rowdual

import (
	"cmp"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Row is one row's dual variable.
type Row struct {
	Value     float64 // its slope times its share of the mean
	Curvature float64 // a bound on that of the penalty's conjugate along it
	centred   float64 // the row's product with the centres, in the metric
}

// Dual is a point of the dual problem, with the weights that it implies. It keeps each margin as
//
//	row·folded + Sum·centred + Base
//
// so that a move in one coordinate reads only its row's stored entries, although the columns are centred.
type Dual struct {
	design  *matrix.Design
	x       kernel.Matrix
	scratch []float64
	// terms are the penalty's. Unless they are plain ridges, weights are no linear function of the
	// coordinates: the columns are then not centred, and raw is minus their products with the coordinates.
	terms subproblem.Scalars
	raw   []float64

	metric        []float64 // each column's squared scale over its ridge
	uniform       bool      // it is the same for all
	centres       []float64
	CentresSquare float64 // in the metric
	MeanCurvature float64

	folded    []float64
	Sum, Base float64
	// An intercept holds the coordinates to a sum of 0, as the multiplier in an augmented Lagrangian with this penalty.
	Penalty float64
}

// New returns the point 0, and measures the Row that the caller keeps for each of the design's.
func New(design *matrix.Design, terms subproblem.Scalars, row func(i int) *Row) *Dual {
	vector := func() []float64 { return make([]float64, design.Features) }
	d := &Dual{
		design: design, x: design.Rows(), scratch: vector(),
		terms: terms, metric: vector(), centres: design.Centres(), folded: vector(),
	}
	if !terms.RidgeOnly() {
		d.raw, d.centres = vector(), vector()
	}
	for j := range d.metric {
		if d.metric[j] = design.ScaleOf(j) * design.ScaleOf(j) / terms.At(j).L2; d.raw != nil {
			d.fold(j)
		}
	}
	d.uniform = len(d.metric) > 0 && slices.Min(d.metric) == slices.Max(d.metric)
	d.measure(row)
	return d
}

// measure finds each row's curvature.
func (d *Dual) measure(row func(i int) *Row) {
	metric, centres := d.metric, d.scratch
	kernel.Mul(centres, d.centres, metric)
	d.CentresSquare = kernel.Dot(centres, d.centres)
	var total [1]float64
	d.design.Pass(total[:], func(w *matrix.Worker, total []float64, from, to int) {
		for i := from; i < to; i++ {
			var square, centred float64
			index, values := d.design.Row(w, i)
			if index == nil {
				square, centred = kernel.Dot3(values, values, metric), kernel.Dot(values, centres)
			}
			for k, j := range index {
				square, centred = square+values[k]*values[k]*metric[j], centred+values[k]*centres[j]
			}
			c := row(i)
			c.centred, c.Curvature = centred, max(square-2*centred+d.CentresSquare, 0)
			total[0] += c.Curvature
		}
	})
	d.MeanCurvature = cmp.Or(total[0]/float64(d.design.Held), 1)
}

// Entries returns those of row i, until the next call.
func (d *Dual) Entries(i int) (index []int32, values []float64) { return d.x.Row(i, d.scratch) }

// Margin is a row's product with the weights, and the intercept.
func (d *Dual) Margin(c *Row, index []int32, values []float64) float64 {
	rest := d.Sum*c.centred + d.Base
	if index == nil {
		return kernel.Dot(values, d.folded) + rest
	}
	return kernel.SparseDot(index, values, d.folded) + rest
}

// Move gives a row's coordinate a new value.
func (d *Dual) Move(c *Row, value float64, index []int32, values []float64) {
	by := value - c.Value
	c.Value, d.Sum, d.Base = value, d.Sum+by, d.Base+by*(c.centred-d.CentresSquare-d.Penalty)
	switch {
	case d.raw != nil:
		for k, entry := range values {
			j := matrix.ColumnAt(index, k)
			d.raw[j] -= by * entry
			d.fold(j)
		}
	case index == nil:
		kernel.AxpyMul(-by, values, d.metric, d.folded)
	case d.uniform:
		kernel.SparseAxpy(-by*d.metric[0], index, values, d.folded)
	default:
		folded, metric, values := d.folded, d.metric[:len(d.folded)], values[:len(index)]
		for k, j := range index {
			folded[j] -= by * values[k] * metric[j]
		}
	}
}

// weight is the one that column j's raw product implies.
func (d *Dual) weight(j int) float64 { return d.terms.At(j).Minimize(0, d.design.ScaleOf(j)*d.raw[j]) }

func (d *Dual) fold(j int) { d.folded[j] = d.design.ScaleOf(j) * d.weight(j) }

// WritePoint writes the weights and the intercept that the coordinates imply.
func (d *Dual) WritePoint(x []float64) {
	for j, folded := range d.folded {
		switch {
		case d.raw != nil:
			x[j] = d.weight(j)
		case d.metric[j] > 0:
			x[j] = (folded + d.Sum*d.metric[j]*d.centres[j]) / d.design.ScaleOf(j)
		default:
			x[j] = 0
		}
	}
	if d.design.Intercept {
		x[len(d.folded)] = d.Base + kernel.Dot(d.design.Centres(), d.folded) + d.Sum*d.CentresSquare
	}
}

// SetIntercept is the inverse of that for the intercept alone.
func (d *Dual) SetIntercept(intercept float64) {
	d.Base = intercept - kernel.Dot(d.design.Centres(), d.folded) - d.Sum*d.CentresSquare
}

// Persist saves or restores the weights. Sum, Base and the rows are the caller's to keep.
func (d *Dual) Persist(a *state.Archive, prefix string) {
	a.Vector(prefix+"folded", d.folded)
	a.Vector(prefix+"raw", d.raw)
}
