package kinks

import (
	"cmp"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
)

// coordinate is one row's dual variable: its slope times its share of the mean.
type coordinate struct {
	value, least, most float64
	before             float64 // the value before the last extrapolation
	corner             float64 // the product with the weights at which the row's loss turns
	curvature          float64 // a bound on that of the dual along it
	centred            float64 // the row's product with the centres, in the metric
}

// gap is that in Fenchel's inequality, at the residual r.
func (c *coordinate) gap(r float64) float64 { return max((c.least-c.value)*r, (c.most-c.value)*r) }

func (c *coordinate) clamp(value float64) float64 { return min(max(value, c.least), c.most) }

// dual is a point of the dual problem, with the weights that it implies. It keeps each margin as
//
//	row·folded + sum·centred + base
//
// so that a move in one coordinate reads only its row's stored entries, although the columns are centred.
type dual struct {
	design      *matrix.Design
	x           kernel.Matrix
	scratch     []float64
	coordinates []coordinate
	// terms are the penalty's. Unless they are plain ridges, weights are no linear function of the
	// coordinates: the columns are then not centred, and raw is minus their products with the coordinates.
	terms subproblem.Scalars
	raw   []float64

	metric        []float64 // each column's squared scale over its ridge
	uniform       bool      // it is the same for all
	centres       []float64
	centresSquare float64 // in the metric
	meanCurvature float64

	folded    []float64
	sum, base float64
	// An intercept holds the coordinates to a sum of 0, as the multiplier in an augmented Lagrangian with this penalty.
	penalty float64
}

// newDual returns coordinates of 0, with their curvatures and no bounds yet.
func newDual(design *matrix.Design, terms subproblem.Scalars) *dual {
	vector := func() []float64 { return make([]float64, design.Features) }
	d := &dual{
		design: design, x: design.Rows(), scratch: vector(), coordinates: make([]coordinate, design.Held),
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
	d.measure()
	return d
}

// measure finds each row's curvature.
func (d *dual) measure() {
	metric, centres := d.metric, d.scratch
	kernel.Mul(centres, d.centres, metric)
	d.centresSquare = kernel.Dot(centres, d.centres)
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
			c := &d.coordinates[i]
			c.centred, c.curvature = centred, max(square-2*centred+d.centresSquare, 0)
			total[0] += c.curvature
		}
	})
	d.meanCurvature = cmp.Or(total[0]/float64(len(d.coordinates)), 1)
}

// residual is the row's margin less its corner, which is the dual's slope along its coordinate.
func (d *dual) residual(c *coordinate, index []int32, values []float64) float64 {
	rest := d.sum*c.centred + d.base - c.corner
	if index == nil {
		return kernel.Dot(values, d.folded) + rest
	}
	return kernel.SparseDot(index, values, d.folded) + rest
}

// move gives a row's coordinate a new value.
func (d *dual) move(c *coordinate, value float64, index []int32, values []float64) {
	by := value - c.value
	c.value, d.sum, d.base = value, d.sum+by, d.base+by*(c.centred-d.centresSquare-d.penalty)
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
func (d *dual) weight(j int) float64 { return d.terms.At(j).Minimize(0, d.design.ScaleOf(j)*d.raw[j]) }

func (d *dual) fold(j int) { d.folded[j] = d.design.ScaleOf(j) * d.weight(j) }

// writePoint writes the weights and the intercept that the coordinates imply.
func (d *dual) writePoint(x []float64) {
	for j, folded := range d.folded {
		switch {
		case d.raw != nil:
			x[j] = d.weight(j)
		case d.metric[j] > 0:
			x[j] = (folded + d.sum*d.metric[j]*d.centres[j]) / d.design.ScaleOf(j)
		default:
			x[j] = 0
		}
	}
	if d.design.Intercept {
		x[len(d.folded)] = d.base + kernel.Dot(d.design.Centres(), d.folded) + d.sum*d.centresSquare
	}
}

// setIntercept is the inverse of that for the intercept alone.
func (d *dual) setIntercept(intercept float64) {
	d.base = intercept - kernel.Dot(d.design.Centres(), d.folded) - d.sum*d.centresSquare
}
