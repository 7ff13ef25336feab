package kernel

import (
	"math"
	"slices"
)

// Quantized is a copy of a dense matrix with a byte for each entry, which says where in its column's range
// the entry lies. A product with it reads an eighth of the memory, and has a known error.
type Quantized struct {
	Of *Dense
	// Errors bounds the Euclidean distance of each column from the true one, with room for a product's rounding.
	Errors []float64

	strips       []int8 // one after another, each row by row
	centre, step []float64
}

// stripColumns makes a strip's rows long enough to be read at the speed of memory, and short enough to stay in
// the caches from the finding of their ranges to their rounding.
const stripColumns = 128

// WorthQuantizing reports whether x is wide, too large for the inner caches, and on a processor that has
// the routines.
func WorthQuantizing(x Matrix) bool {
	a, dense := x.(*Dense)
	return dense && a.Cols >= 2*a.Rows && a.Stored() >= 1<<20 && (active == avx2 || active == avx512)
}

// Quantize copies a matrix of at least 128 columns. The same pass gives what Deviations would over all rows,
// about the row origin. The weights are nil for ones.
func Quantize(a *Dense, team *Team, origin int, weights []float64) (q *Quantized, sums, squares []float64) {
	if weights == nil {
		weights = slices.Repeat([]float64{1}, a.Rows)
	}
	sums, squares = make([]float64, a.Cols), make([]float64, a.Cols)
	q = &Quantized{
		Of: a, strips: make([]int8, a.Rows*roundUp(a.Cols, stripColumns)),
		Errors: make([]float64, a.Cols), centre: make([]float64, a.Cols), step: make([]float64, a.Cols),
	}
	q.eachStrip(team, func(strip []int8, first, from, to int) {
		var totals [5 * stripColumns]float64
		var centre, inverse, left [stripColumns]float64
		low, high, firsts, seconds, about := stripTotals(totals[:])
		data := head(a.Data, a.Stored())[first:]
		copy(low, data)
		copy(high, data)
		copy(about, data[origin*a.Cols:])
		stripMoments(totals[:], head(weights, a.Rows), data, a.Cols, a.Rows)
		copy(sums[from:to], firsts[from-first:])
		copy(squares[from:to], seconds[from-first:])
		for k := range centre {
			centre[k] = low[k] + (high[k]-low[k])/2
			if by := math.MaxInt8 / max(high[k]-centre[k], centre[k]-low[k]); Finite(by) {
				inverse[k] = by
			}
		}
		stripBytes(strip, left[:], centre[:], inverse[:], data, a.Cols, a.Rows)
		rounding := sumRounding(a.Rows)
		for j := from; j < to; j++ {
			k := j - first
			if q.centre[j] = centre[k]; inverse[k] > 0 {
				q.step[j] = 1 / inverse[k]
				q.Errors[j] = q.step[j] * (math.Sqrt(left[k]) + rounding)
			} else if low[k] != high[k] || left[k] != 0 { // a range too small or too large to divide
				q.Errors[j] = math.Inf(1)
			}
		}
	})
	return q, sums, squares
}

// stripTotals names the runs that stripMoments works on.
func stripTotals(t []float64) (low, high, sums, squares, origin []float64) {
	const n = stripColumns
	return t[:n], t[n : 2*n], t[2*n : 3*n], t[3*n : 4*n], t[4*n : 5*n]
}

// eachStrip visits the strips, each with its first column and those that it answers for. The last one
// starts early, so as to be full.
func (q *Quantized) eachStrip(team *Team, visit func(strip []int8, first, from, to int)) {
	cols, size := len(q.step), q.Of.Rows*stripColumns
	count := len(q.strips) / size
	team.Run(func(id int) {
		for k := count * id / team.Size(); k < count*(id+1)/team.Size(); k++ {
			from := k * stripColumns
			visit(q.strips[k*size:][:size], min(from, cols-stripColumns), from, min(from+stripColumns, cols))
		}
	})
}

// SumRows writes the sum of the rows, each times its r. Entry j is off by at most Errors[j] times r's length.
func (q *Quantized) SumRows(g, r []float64, team *Team) {
	r = head(r, q.Of.Rows)
	total, largest, singles := Sum(r), MaxAbs(r), make([]float32, len(r))
	for i, factor := range r {
		if factor /= largest; math.Abs(factor) > 0x1p-60 { // which keeps slow subnormal numbers out
			singles[i] = float32(factor)
		}
	}
	q.eachStrip(team, func(strip []int8, first, from, to int) {
		var sums [stripColumns]float32
		stripSums(sums[:], singles, strip)
		g := g[from:to]
		widen(g, sums[from-first:][:len(g)])
		Mul(g, g, q.step[from:to])
		Combine(g, largest, g, total, q.centre[from:to])
	})
}

// sumRounding bounds the error of a column of bytes' product with a unit vector, in single precision.
func sumRounding(rows int) float64 {
	return math.Expm1(float64(rows+2)*0x1p-24) * math.MaxInt8 * math.Sqrt(float64(rows))
}
