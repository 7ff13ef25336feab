package matrix

import (
	"cmp"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/moments"
)

// MomentsOf returns the weighted means and variances of a matrix with the design's rows.
func MomentsOf(d *Design, x kernel.Matrix) (mean, variance []float64) {
	if x == d.Source.X && d.Source.Mean != nil {
		return slices.Clone(d.Source.Mean), slices.Clone(d.Source.Variance)
	}
	rows := moments.Rows{X: x, Weights: d.weight, Team: d.Team}
	if d.Peers != nil {
		rows.Sum, rows.Rank, rows.Ranks = d.Peers.Sum, d.Peers.Rank(), d.Peers.Size()
	}
	return rows.Columns()
}

// centre chooses the design's centres, and with them finds the columns' mean squares.
func centre(d *Design) {
	mean, variance := MomentsOf(d, d.Source.X)
	squares, heavy := append(variance, 1), []float64(nil)
	d.centre, d.Removed = mean, make([]float64, d.Features)
	var constant []int
	for j, mean := range mean {
		switch {
		case variance[j] == 0 && mean != 0:
			constant = append(constant, j)
		case mean*mean > HeavyOffset*variance[j]:
			heavy = kernel.Sized(heavy, d.Features)
			heavy[j] = mean
		case d.SparseColumns && mean*mean < variance[j]:
			d.centre[j], squares[j] = 0, variance[j]+mean*mean
		}
		squares[j] *= d.ScaleOf(j) * d.ScaleOf(j)
		d.Removed[j] = d.centre[j] * d.ScaleOf(j)
	}
	if d.Sizes.squares = squares; constant != nil { // which become exactly 0; the intercept does their work
		scale := make([]float64, d.Features)
		for j := range scale {
			scale[j] = d.ScaleOf(j)
		}
		for _, j := range constant {
			scale[j], d.centre[j] = 0, 0
		}
		d.scale = scale
	}
	if heavy != nil && !d.Source.OnDisk {
		subtractOffsets(d, heavy)
	}
}

// subtractOffsets takes a shift out of a copy of the values. Single-precision data has no digits
// for such offsets and is left alone, as is a sparse column with a zero in it.
func subtractOffsets(d *Design, shift []float64) {
	switch x := ByRows(d.x).(type) {
	case *kernel.Dense:
		shifted := &kernel.Dense{Rows: x.Rows, Cols: x.Cols, Data: slices.Clone(x.Data)}
		for row := range slices.Chunk(shifted.Data, x.Cols) {
			kernel.Axpy(-1, shift, row)
		}
		d.x = shifted
	case *kernel.CSR:
		count, shifted := make([]float64, x.Cols), *x
		for _, j := range x.Index {
			count[j]++
		}
		d.Reduce(count)
		for j := range shift {
			if count[j] < float64(d.Count) {
				shift[j] = 0
			}
		}
		shifted.Value = make([]float64, len(x.Value))
		for k, j := range x.Index {
			shifted.Value[k] = x.Value[k] - shift[j]
		}
		d.x = &shifted
	default:
		return
	}
	kernel.Axpy(-1, shift, d.centre)
}

// CentreGradient turns a gradient with an intercept into the one along exactly centred columns. Each
// task has its own means.
func (d *Design) CentreGradient(gradient []float64) {
	shares, sums := slices.Repeat([]float64{1}, d.Held), make([]float64, d.Features)
	d.Weigh(shares, d.All)
	d.x.Accumulate(sums, shares, 1, d.All)
	d.Reduce(sums)
	weights, outputs := len(gradient)-d.Outputs(), d.Outputs()
	for i := range weights {
		j, intercept, total := i/d.Width, weights+i%outputs, float64(d.Count)
		if d.Tasks != nil {
			total = cmp.Or(sums[intercept], 1)
		}
		gradient[i] -= (sums[j]/total - d.CentreOf(j)) * d.ScaleOf(j) * gradient[intercept]
	}
}

// ignoreMeans gives a loss that cannot see a shift of the margins what centring would: constant columns
// vanish, heavy offsets are gone, and a column's size is its spread. No centre need then be taken off.
func ignoreMeans(d *Design) {
	centre(d)
	d.Sizes.squares = d.Sizes.squares[:d.Features] // there is no intercept
	d.Sizes.Magnitudes()
	d.centre, d.Removed = nil, nil
}
