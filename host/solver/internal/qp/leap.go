package qp

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// leapRidge keeps six digits in the corrections where the free columns are dependent.
const leapRidge = 1e-10

// leap minimises the model over a block's free entries. An entry that reaches a kink or a bound on
// the way stays there, and the rest go on with the same factor, corrected for it.
func (d *descent) leap(b *Block, team *kernel.Team) {
	free := d.appendFree(nil, b.From, b.From+b.Size)
	size := len(free)
	if size == 0 || !d.factorFree(b, free, team) {
		return
	}
	x, step := make([]float64, size), make([]float64, size)
	lower, upper := make([]float64, size), make([]float64, size)
	for k, i := range free {
		own, _ := d.Own[i].Slopes(d.x[i])
		x[k], step[k] = d.x[i], -d.slope(int(i))-own
		lower[k], upper[k] = piece(d.Own[i], d.x[i])
	}
	kernel.CholeskySolve(b.factor, size, step, 1)

	// Each held entry's column of the inverse, made 0 at the entries held before it and 1 at its own.
	var held []int
	var columns [][]float64
	for len(held) < size {
		length, stop, at := reach(x, step, lower, upper)
		kernel.Axpy(length, step, x)
		if stop < 0 {
			break
		}
		x[stop] = at
		column := make([]float64, size)
		column[stop] = 1
		kernel.CholeskySolve(b.factor, size, column, 1)
		for k, earlier := range columns {
			kernel.Axpy(-column[held[k]], earlier, column)
		}
		if !(column[stop] > 0) {
			break
		}
		kernel.Scale(column, 1/column[stop], column)
		kernel.Combine(step, 1-length, step, -(1-length)*step[stop], column)
		held, columns = append(held, stop), append(columns, column)
		for _, k := range held {
			step[k] = 0
		}
	}
	target := make([]float64, len(d.x))
	for k, i := range free {
		target[i] = x[k]
	}
	d.try(target, free)
	d.work += choleskyWork(size) + float64(len(held)*size*size)/3
}

// factorFree factors the model's Hessian on the free entries into the block's factor.
func (d *descent) factorFree(b *Block, free []int32, team *kernel.Team) bool {
	size := len(free)
	b.factor = square(b.factor, size)
	return definite(func(ridge float64) bool {
		for k, i := range free {
			from, to := b.row(int(i)-b.From), b.factor[k*size:(k+1)*size]
			for l := k; l < size; l++ {
				to[l] = from[int(free[l])-b.From]
			}
			to[k] += d.Own[i].L2
			d.addSplit(to, free, k)
		}
		return cholesky(b.factor, size, ridge+leapRidge, team)
	})
}

// addSplit adds the split's term to the upper triangle's row for free entry k.
func (d *descent) addSplit(row []float64, free []int32, k int) {
	if d.split == nil {
		return
	}
	rows, values := d.split.transposed.Row(int(free[k]), nil)
	for r, at := range rows {
		index, others := d.split.a.Row(int(at), nil)
		for o, entry := range index {
			if l, found := slices.BinarySearch(free, entry); found && l >= k {
				row[l] += d.split.rho[at] * values[r] * others[o]
			}
		}
	}
}

// reach returns how much of the step, at most all, keeps x within its limits, and which entry then
// stops it and where. The entry is -1 if none does.
func reach(x, step, lower, upper []float64) (length float64, stop int, at float64) {
	length, stop = 1, -1
	for k, by := range step {
		limit := upper[k]
		if by < 0 {
			limit = lower[k]
		}
		if room := math.Abs(limit - x[k]); room < length*math.Abs(by) {
			length, stop, at = room/math.Abs(by), k, limit
		}
	}
	return length, stop, at
}
