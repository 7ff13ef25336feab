package sum

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/qp"
	"github.com/admmhost/admmhost/internal/kernel"
)

// flatShare of the mean curvature is what a row needs to count in a long column.
const flatShare = 0.05

// curvedColumns returns the request's columns, and each output's weighted curvature by row.
func (l *Linear) curvedColumns(r Request) (columns []qp.Column, curvature [][]float64, exact bool) {
	l.weighted = l.rowWeights(l.weighted, r.Damping)
	curvature = l.byOutput(l.weighted, &l.turned)
	columns = make([]qp.Column, len(r.Set))
	for at, entry := range r.Set {
		columns[at] = l.column(entry)
	}
	return columns, curvature, r.Care == 0 || l.loss.Traits().Quadratic || !l.thin(columns, curvature, flatShare/r.Care)
}

// DenseFromColumns is Dense for a sparse matrix with one output, and reads only the set's columns.
func (l *Linear) DenseFromColumns(r Request) Estimate {
	columns, curvature, exact := l.curvedColumns(r)
	rows, size := &l.setRows, len(columns)
	rows.SetColumns(l.n, size, func(j int) ([]int32, []float64) { return columns[j].Index, columns[j].Value })
	block := qp.NewBlock(0, size, r.Old, 0)
	h, work := block.H, float64(8*rows.Stored()+size*size)
	clear(h)
	for i, weight := range curvature[0] {
		if index, values := rows.Row(i, nil); len(index) > 0 {
			kernel.SparseOuter(h, size, index, values, weight)
			work += 30 + 0.7*float64(len(index)*len(index))
		}
	}
	kernel.Mirror(h, size)
	return Estimate{H: qp.NewDense([]qp.Block{block}, 1e-13, l.team), Exact: exact, Work: work}
}

// Coordinates returns the Hessian on the requested entries, as columns of the data.
func (l *Linear) Coordinates(r Request) Estimate {
	columns, curvature, exact := l.curvedColumns(r)
	var root []float64
	if l.coupled {
		root = make([]float64, l.n)
		for i := range root {
			if weight := l.weightOf(i); weight > 0 {
				root[i] = math.Sqrt(float64(l.n) / weight)
			}
		}
	}
	return Estimate{H: qp.NewColumns(columns, curvature, root, r.Old), Exact: exact}
}

// thin leaves out of each long column the rows whose curvature is below a share of its mean. Once
// most rows are well fitted, that is most of the entries and almost none of the Hessian. It reports
// false, and does nothing, until then.
func (l *Linear) thin(columns []qp.Column, curvature [][]float64, share float64) bool {
	const short = 32
	flat, least := 0, share*kernel.Sum(l.weighted)/float64(len(l.weighted))
	for _, c := range l.weighted {
		if c < least {
			flat++
		}
	}
	if 3*flat < len(l.weighted) || l.IsSignal() {
		return false
	}
	if l.ones == nil {
		l.ones = slices.Repeat([]float64{1}, l.n)
		l.thinned = qp.Column{Index: make([]int32, l.stored), Value: make([]float64, l.stored)}
	}
	index, value := l.thinned.Index, l.thinned.Value
	for at, c := range columns {
		if size := len(c.Index); size > short && size <= len(index) {
			own := curvature[c.Output]
			kept := keepAbove(index, value, c, own, share*kernel.SparseDot(c.Index, l.ones, own)/float64(size))
			columns[at].Index, columns[at].Value, index, value = index[:kept], value[:kept], index[kept:], value[kept:]
		}
	}
	return true
}

func keepAbove(index []int32, value []float64, c qp.Column, curvature []float64, least float64) (kept int) {
	values, value := c.Value[:len(c.Index)], value[:len(index)]
	for k, row := range c.Index {
		index[kept], value[kept] = row, values[k]
		kept += int(math.Float64bits(least-curvature[row]) >> 63) // no branch to mispredict
	}
	return kept
}
