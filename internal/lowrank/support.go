package lowrank

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
)

// gather copies the rows and columns of x that are not zero into tall. Weights under an l1 penalty
// have many zero rows, which then cost nothing.
func (d *decomposition) gather(x []float64, cols int) {
	d.findSupport(x, cols)
	d.stride, d.wide = cols, len(d.rows) < len(d.cols)
	d.long, d.short = max(len(d.rows), len(d.cols)), min(len(d.rows), len(d.cols))
	d.store = scratch.Get(d.short * (d.long + d.short + 1))
	d.sigma, d.vectors, d.tall = d.store.Data[:d.short], d.store.Data[d.short:][:d.short*d.short], d.store.Data[d.short*(d.short+1):]
	d.exchange(x, d.tall, true)

	d.unit = 1
	if size := kernel.MaxAbs(d.tall); size > 1e100 || size < 1e-100 {
		_, exponent := math.Frexp(size)
		d.unit = math.Ldexp(1, min(max(exponent, -1000), 1000))
		kernel.Scale(d.tall, 1/d.unit, d.tall)
	}
}

func (d *decomposition) findSupport(x []float64, cols int) {
	d.rows, d.cols = d.rows[:0], d.cols[:0]
	for i := 0; i*cols < len(x); i++ {
		if row := x[i*cols:][:cols]; row[0] != 0 || kernel.SumAbs(row) != 0 {
			d.rows = append(d.rows, i)
		}
	}
	for j := range cols {
		if slices.ContainsFunc(d.rows, func(i int) bool { return x[i*cols+j] != 0 }) {
			d.cols = append(d.cols, j)
		}
	}
}

// scatter undoes gather, for a matrix of tall's shape.
func (d *decomposition) scatter(dst, tall []float64) {
	if len(tall) < len(dst) {
		clear(dst)
	}
	d.exchange(dst, tall, false)
}

// exchange copies the support from x into tall, or back.
func (d *decomposition) exchange(x, tall []float64, inward bool) {
	move := func(outer, inner []float64) {
		if inward {
			copy(inner, outer)
		} else {
			copy(outer, inner)
		}
	}
	if !d.wide && len(tall) == len(x) {
		move(x, tall)
		return
	}
	down, across := d.short, 1
	if d.wide {
		down, across = 1, d.short
	}
	for k, i := range d.rows {
		row := x[i*d.stride:][:d.stride]
		if !d.wide && d.short == d.stride {
			move(row, tall[k*down:][:d.short])
			continue
		}
		for l, j := range d.cols {
			if at := k*down + l*across; inward {
				tall[at] = row[j]
			} else {
				row[j] = tall[at]
			}
		}
	}
}
