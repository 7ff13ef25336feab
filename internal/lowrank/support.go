package lowrank

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
)

// gather makes tall of the rows and columns of x that findSupport has kept. Weights under an l1 penalty
// have many zero rows, which then cost nothing.
func (d *decomposition) gather(x []float64) {
	d.unit = 1
	if size := d.maxAbs(x); size > 1e100 || size < 1e-100 {
		_, exponent := math.Frexp(size)
		d.unit = math.Ldexp(1, min(max(exponent, -1000), 1000))
	}

	copied := d.long * d.short
	if copied == len(x) && !d.wide && d.unit == 1 {
		copied = 0
	}
	d.store = scratch.Get(d.short*(d.short+1) + copied)
	d.sigma, d.vectors, d.tall = d.store.Data[:d.short], d.store.Data[d.short:][:d.short*d.short], x
	if copied > 0 {
		d.tall = d.store.Data[d.short*(d.short+1):]
		d.exchange(x, d.tall, 0, true)
	}
	if d.unit != 1 && copied > 0 {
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
	d.stride, d.wide = cols, len(d.rows) < len(d.cols)
	d.long, d.short = max(len(d.rows), len(d.cols)), min(len(d.rows), len(d.cols))
}

// maxAbs is kernel.MaxAbs on the team.
func (d *decomposition) maxAbs(x []float64) float64 {
	threads := d.team.Size()
	if threads == 1 {
		return kernel.MaxAbs(x)
	}
	sizes := make([]float64, threads)
	d.team.Run(func(id int) { sizes[id] = kernel.MaxAbs(x[len(x)*id/threads : len(x)*(id+1)/threads]) })
	return kernel.MaxAbs(sizes)
}

// exchange copies from x into a panel of tall's rows, which starts at row first, or back.
func (d *decomposition) exchange(x, panel []float64, first int, inward bool) {
	long, short, down, across := d.rows, d.cols, d.stride, 1
	if d.wide {
		long, short, down, across = d.cols, d.rows, 1, d.stride
	}
	for k := range len(panel) / d.short {
		inner, outer := panel[k*d.short:][:d.short], x[long[first+k]*down:]
		switch whole := !d.wide && d.short == d.stride; {
		case whole && inward:
			copy(inner, outer)
		case whole:
			copy(outer, inner)
		case inward:
			for l, j := range short {
				inner[l] = outer[j*across]
			}
		default:
			for l, j := range short {
				outer[j*across] = inner[l]
			}
		}
	}
}
