package matrix

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// Rounded multiplies by a design and its transpose in a lower precision, with the team sharing each product.
// It rounds the columns once they are standardised, and the rows once they are of one size, so that neither an
// offset, a wide column nor an outlying row takes the others' digits.
type Rounded struct {
	Team *kernel.Team // as Expect has chosen
	// Room is the memory left for keeping rows in 8 bits, which pays if the same lists of rows recur.
	Room float64

	d *Design
	x *kernel.Dense32
	// What is rounded is unit·(x - mean). The design's column is size times that, plus shift.
	mean, unit, size, shift []float64

	rows      *roundedRows // those of the last Margins
	passing   roundedRows
	kept      map[int32]*roundedRows // by their first row
	slopes    kernel.Factor
	slopeSums []float64

	ones, shares, parts []float64
	numbers             []int32
}

// RoundedPoint is a variable as Rounded multiplies by it.
type RoundedPoint struct {
	Precision kernel.Precision
	weights   kernel.Factor
	IsZero    bool // of the weights, which are then not packed
	offset    []float64
}

// NewRounded is nil unless the data are large, in single precision, and have many outputs. Peers all call it.
func NewRounded(d *Design) *Rounded {
	x, single := d.x.(*kernel.Dense32)
	if !single || d.Width <= manyOutputs || d.Work() <= roundedWork {
		return nil
	}
	r := &Rounded{d: d, x: x, kept: map[int32]*roundedRows{}, ones: slices.Repeat([]float64{1}, d.Width), slopeSums: make([]float64, d.Width)}
	r.mean, r.unit = MomentsOf(d, x)
	r.size, r.shift = make([]float64, d.Features), make([]float64, d.Features)
	for j, variance := range r.unit {
		if variance > 0 {
			r.unit[j] = 1 / math.Sqrt(variance)
		}
		r.size[j], r.shift[j] = d.ScaleOf(j)*math.Sqrt(variance), d.ScaleOf(j)*(r.mean[j]-d.CentreOf(j))
	}
	return r
}

// offset writes the part of every row's margins at x that the columns' means and the intercept make. It is exact.
func (r *Rounded) offset(dst, x []float64) {
	d := r.d
	clear(dst)
	copy(dst, x[d.Features*d.Width:])
	r.addRows(dst, x, r.shift)
}

// Expect chooses between the team and one thread, for products with so many rows.
func (r *Rounded) Expect(rows int) {
	if r.Team = r.d.Team; rows*r.d.Features*r.d.Width < sharedProduct {
		r.Team = nil
	}
}

// addRows adds the rows of a matrix as wide as the design, each times its weight. The bits do not depend on Expect.
func (r *Rounded) addRows(dst, rows, weights []float64) {
	d, parts := r.d, r.d.Team.Size()
	if r.parts = kernel.Sized(r.parts, parts*d.Width); len(r.numbers) < len(weights) {
		r.numbers = kernel.RowNumbers(len(weights))
	}
	clear(r.parts)
	r.Team.Each(parts, func(k int) {
		from, to, x := len(weights)*k/parts, len(weights)*(k+1)/parts, kernel.Dense{Rows: len(weights), Cols: d.Width, Data: rows}
		x.Accumulate(d.Span(r.parts, k, k+1), weights[from:to], 1, r.numbers[from:to])
	})
	AddRows(dst, r.parts)
}

// Round sets p to x or, unless the origin is nil, to x less that. Rounding is then relative to the difference.
func (r *Rounded) Round(p *RoundedPoint, precision kernel.Precision, x []float64, origin *Origin, seed uint64) {
	d := r.d
	p.Precision, p.offset = precision, kernel.Sized(p.offset, d.Width)
	if r.offset(p.offset, x); origin != nil {
		kernel.Axpy(-1, origin.offset, p.offset)
	}
	if p.IsZero = origin == nil && !slices.ContainsFunc(x[:d.Features*d.Width], func(w float64) bool { return w != 0 }); p.IsZero {
		return
	}
	p.weights.Right(r.Team, precision, func(dst []float32, j, from int) {
		at := j*d.Width + from
		if kernel.PrefetchBelow(x[at:], d.Width, len(dst)); origin == nil {
			kernel.Scale32(dst, r.size[j], x[at:])
		} else {
			kernel.PrefetchBelow(origin.x[at:], d.Width, len(dst))
			kernel.Standardize32(dst, r.size[j], x[at:], origin.x[at:], r.ones)
		}
	}, d.Features, d.Width, seed)
}

// Variance estimates that of the integers' rounding in a row's margins, summed over the outputs.
func (p *RoundedPoint) Variance() float64 {
	rounding := p.weights.Rounding()
	return 1.5 * rounding * rounding // the rows' rounding, which is to the nearest, adds half as much
}

// Origin is a point from which others are measured.
type Origin struct{ x, offset []float64 }

// SetOrigin copies x.
func (r *Rounded) SetOrigin(o *Origin, x []float64) {
	o.x, o.offset = kernel.Sized(o.x, len(x)), kernel.Sized(o.offset, r.d.Width)
	threads := r.Team.Size()
	r.Team.Run(func(id int) { copy(o.x[len(x)*id/threads:len(x)*(id+1)/threads], x[len(x)*id/threads:]) })
	r.offset(o.offset, x)
}

// Margins writes the listed rows' margins. A row's bits do not depend on the others.
func (r *Rounded) Margins(z []float64, p *RoundedPoint, rows []int32) {
	d := r.d
	r.roundRows(p.Precision, rows)
	if p.IsZero {
		clear(z)
	} else {
		kernel.Product(r.Team, z, d.Width, 1, &r.rows.plain, &p.weights, 0)
	}
}

// AddOffset completes the Margins of some rows. It is apart so that it can be done while they are in the cache.
func (p *RoundedPoint) AddOffset(z []float64) {
	for row := range slices.Chunk(z, len(p.offset)) {
		kernel.Axpy(1, p.offset, row)
	}
}

// Accumulate adds the rows of the last Margins, each times its slopes and share, to a sum that Complete makes
// a gradient. The first rows start the sum.
func (r *Rounded) Accumulate(sum []float64, precision kernel.Precision, slopes []float64, share float64, rows []int32, first bool) {
	d, beta, seed := r.d, 1.0, uint64(rows[0])
	if first {
		beta = 0
		clear(r.slopeSums)
	}
	transposed := r.transposedRows(precision, rows, seed)
	r.slopes.Right(r.Team, precision, func(dst []float32, i, from int) {
		kernel.Scale32(dst, r.rows.sizes[i], slopes[i*d.Width+from:])
	}, len(rows), d.Width, seed+1)
	kernel.Product(r.Team, sum, d.Width, share, transposed, &r.slopes, beta)
	r.shares = kernel.Sized(r.shares, len(rows))
	for i := range r.shares {
		r.shares[i] = share
	}
	r.addRows(r.slopeSums, slopes, r.shares)
}

// Complete undoes the standardising of a sum.
func (r *Rounded) Complete(sum []float64) {
	d, threads := r.d, r.Team.Size()
	r.Team.Run(func(id int) {
		for j := d.Features * id / threads; j < d.Features*(id+1)/threads; j++ {
			row := d.Span(sum, j, j+1)
			kernel.Combine(row, r.size[j], row, r.shift[j], r.slopeSums)
		}
	})
	copy(sum[d.Features*d.Width:], r.slopeSums)
}
