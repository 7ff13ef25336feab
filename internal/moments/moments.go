// Package moments finds the weighted means and variances of a matrix's columns, in one pass.
package moments

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// A column is constant if no entry is further from the others than this share of its mean. Scaling
// such a column to unit variance would turn its rounding errors into a feature.
const (
	// rounding64 is 1.4e-14. It covers a chain of operations, or a file of 15 digits, and is 24 µs of a Unix time.
	rounding64 = 64 * 0x1p-52
	// rounding32 covers only a few units in the last place, since single precision has no digits to spare.
	rounding32 = 2 * 0x1p-23
)

// Rows are a matrix, or one process's share of its rows.
type Rows struct {
	X       kernel.Matrix
	Weights []float64 // nil for equal ones
	// Sum adds up a vector over the Ranks processes, which all make the same calls. It is nil for one.
	Sum         func(v []float64)
	Rank, Ranks int
	Team        *kernel.Team
}

// Columns returns the means and variances. They are taken about a row of the data, so that an offset
// costs no digits. The variance of a column that is constant up to rounding is exactly 0.
func (r Rows) Columns() (mean, variance []float64) {
	origin := r.heaviestRow()
	sums, cols := r.deviations(origin), len(origin)
	return r.moments(origin, sums[:cols:cols], sums[cols:2*cols:2*cols], sums[2*cols])
}

// Quantize is Columns for a whole kernel.Dense, and makes its quantized copy in the same pass.
func (r Rows) Quantize() (mean, variance []float64, copied *kernel.Quantized) {
	x, total := r.X.(*kernel.Dense), 0.0
	for i := range x.Rows {
		total += weightOf(r.Weights, i)
	}
	origin := r.heaviest()
	copied, sums, squares := kernel.Quantize(x, r.Team, origin, r.Weights)
	mean, variance = r.moments(x.Data[origin*x.Cols:][:x.Cols], sums, squares, total)
	return mean, variance, copied
}

// moments takes the sums that deviations gives, and overwrites them.
func (r Rows) moments(origin, first, second []float64, total float64) (mean, variance []float64) {
	rounding := rounding64
	if _, single := r.X.(*kernel.Dense32); single {
		rounding = rounding32
	}
	mean, variance = first, second
	var doubtful []int
	for j := range mean {
		shift := first[j] / total
		mean[j], variance[j] = origin[j]+shift, max(second[j]/total-shift*shift, 0)
		if variance[j] > 0 && math.Sqrt(variance[j]) <= rounding*math.Abs(mean[j]) {
			doubtful = append(doubtful, j)
		}
	}
	for k, apart := range r.countApart(doubtful, origin, rounding) {
		if apart == 0 {
			variance[doubtful[k]] = 0
		}
	}
	return mean, variance
}

func (r Rows) sum(v []float64) {
	if r.Sum != nil {
		r.Sum(v)
	}
}

func weightOf(weights []float64, row int) float64 {
	if weights == nil {
		return 1
	}
	return weights[row]
}

// heaviest numbers this rank's first row of the greatest weight.
func (r Rows) heaviest() int {
	if len(r.Weights) == 0 {
		return 0
	}
	return slices.Index(r.Weights, slices.Max(r.Weights))
}

// heaviestRow is the same on every rank. Its weight keeps it from lying far outside the spread.
func (r Rows) heaviestRow() []float64 {
	rows, cols := r.X.Dims()
	at, weights := r.heaviest(), make([]float64, max(r.Ranks, 1))
	if rows > 0 {
		weights[r.Rank] = weightOf(r.Weights, at)
	}
	r.sum(weights)
	row := make([]float64, cols)
	if rows > 0 && slices.Index(weights, slices.Max(weights)) == r.Rank {
		if index, values := r.X.Row(at, row); index == nil {
			copy(row, values)
		} else {
			kernel.SparseAxpy(1, index, values, row)
		}
	}
	r.sum(row)
	return row
}

// deviations returns the weighted sums of the differences from origin, then of their squares, and
// last of the weights.
func (r Rows) deviations(origin []float64) []float64 {
	rows, cols := r.X.Dims()
	weights := r.Weights
	parts := make([][]float64, r.Team.Size())
	r.Team.Run(func(id int) {
		parts[id] = make([]float64, 2*cols+1)
		from, to := rows*id/len(parts), rows*(id+1)/len(parts)
		for i := from; i < to; i++ {
			parts[id][2*cols] += weightOf(weights, i)
		}
		if x, dense := r.X.(kernel.DenseMatrix); dense {
			addDense(parts[id], x, origin, weights, from, to)
		} else {
			addSparse(parts[id], r.X, origin, weights, from, to)
		}
	})
	for _, part := range parts[1:] {
		kernel.Axpy(1, part, parts[0])
	}
	r.sum(parts[0])
	return parts[0]
}

func addDense(sums []float64, x kernel.DenseMatrix, origin, weights []float64, from, to int) {
	const chunk = 1024
	rows, ones := make([]int32, chunk), slices.Repeat([]float64{1}, chunk)
	for ; from < to; from += chunk {
		rows = rows[:min(chunk, to-from)]
		for k := range rows {
			rows[k] = int32(from + k)
		}
		shares := ones
		if weights != nil {
			shares = weights[from:]
		}
		x.Deviations(sums, sums[len(origin):], origin, shares, rows)
	}
}

// addSparse goes through the stored entries, and then adds each column's zeros at once.
func addSparse(sums []float64, x kernel.Matrix, origin, weights []float64, from, to int) {
	type column struct{ origin, weight, first, second float64 }
	columns := make([]column, len(origin))
	for j := range columns {
		columns[j].origin = origin[j]
	}
	add := func(c *column, weight, value float64) {
		if d := value - c.origin; weight > 0 {
			c.weight, c.first, c.second = c.weight+weight, c.first+weight*d, c.second+weight*d*d
		}
	}
	if byColumns, ok := x.(*kernel.CSC); ok {
		for j := range columns {
			index, values := byColumns.Between(j, int32(from), int32(to-1))
			for k, i := range index {
				add(&columns[j], weightOf(weights, int(i)), values[k])
			}
		}
	} else {
		for i := from; i < to; i++ {
			index, values := x.Row(i, nil)
			weight := weightOf(weights, i)
			for k, j := range index {
				add(&columns[j], weight, values[k])
			}
		}
	}
	for j, c := range columns {
		zeros := sums[2*len(origin)] - c.weight // exactly 0 in a full column, whose weights add up in the same order
		sums[j], sums[len(origin)+j] = c.first-zeros*c.origin, c.second+zeros*c.origin*c.origin
	}
}

// countApart counts, in each listed column, the entries that differ from origin by more than
// rounding. One such row, however light, is a real spread.
func (r Rows) countApart(columns []int, origin []float64, rounding float64) []float64 {
	if columns == nil {
		return nil
	}
	rows, cols := r.X.Dims()
	counts, scratch := make([]float64, len(columns)), make([]float64, cols)
	for i := range rows {
		index, values := r.X.Row(i, scratch)
		for k, j := range columns {
			at, stored := j, true
			if index != nil {
				at, stored = slices.BinarySearch(index, int32(j))
			}
			if weightOf(r.Weights, i) > 0 && (!stored || math.Abs(values[at]-origin[j]) > 2*rounding*math.Abs(origin[j])) {
				counts[k]++
			}
		}
	}
	r.sum(counts)
	return counts
}
