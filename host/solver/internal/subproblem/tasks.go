package subproblem

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// taskDescent is blockDescent where each group is one feature's weights in all outputs, and the outputs have the
// same Hessian, as in the multi-task lasso. A panel of features then gets its slopes from one matrix product, and
// moves the margins by another. In between, the panel's own Gram matrix passes each move on to the later features.
type taskDescent struct {
	rows, width int
	features    []taskFeature // in the order of a sweep
	// For each feature: its column times the roots of the curvatures, and its products with the others in its panel.
	columns, gram []float64
	// These have a row of the given width for each feature. It is padded to whole cache lines.
	x, origin, gradient []float64
	margins             []float64 // the change in those, times the same roots
	slopes, moves       []float64 // of a panel
	numbers             []int32   // of its rows
}

type taskFeature struct {
	place                 int // among one output's entries
	weight, ridge, length float64
}

const (
	// panelFeatures is a multiple of the height of a product's tiles.
	panelFeatures = 24
	// leastTasks fill most of a vector register.
	leastTasks = 5
)

// sharing is a Hessian whose outputs may all have the same columns.
type sharing interface {
	hessian.Coordinates
	Shared() (columns []matrix.Column, curvature []float64)
}

// take reports whether the model is of that kind, and if so lays it out for sweeps in the given order.
func (d *taskDescent) take(m Model, order []int) bool {
	h, ok := m.H.(sharing)
	if !ok {
		return false
	}
	outputs := len(h.Ends())
	if outputs < leastTasks || !d.listFeatures(m, order, outputs) {
		return false
	}
	columns, curvature := h.Shared()
	if columns == nil {
		return false
	}
	count := len(columns)
	d.rows, d.width, d.numbers = len(curvature), (outputs+7)/8*8, kernel.RowNumbers(panelFeatures)
	zeros := func(v []float64, rows int) []float64 {
		v = kernel.Sized(v, rows*d.width)
		clear(v)
		return v
	}
	d.origin, d.gradient, d.margins = zeros(d.origin, count), zeros(d.gradient, count), zeros(d.margins, d.rows)
	d.slopes, d.moves = zeros(d.slopes, panelFeatures), zeros(d.moves, panelFeatures)
	d.columns, d.gram = kernel.Sized(d.columns, count*d.rows), kernel.Sized(d.gram, count*panelFeatures)
	root := make([]float64, d.rows)
	for i, c := range curvature {
		root[i] = math.Sqrt(c)
	}
	for k, f := range d.features {
		column, inPanel := d.columns[k*d.rows:][:d.rows], k%panelFeatures
		kernel.Mul(column, columns[f.place].Value, root)
		kernel.RowDots(d.gram[k*panelFeatures:][:inPanel], column, d.columns[(k-inPanel)*d.rows:], d.rows)
		d.gram[k*panelFeatures+inPanel] = h.Curvature(f.place)
		for c := range outputs {
			d.origin[k*d.width+c], d.gradient[k*d.width+c] = m.Origin[c*count+f.place], m.Gradient[c*count+f.place]
		}
		d.features[k].length = kernel.Norm(d.row(d.origin, k))
	}
	d.x = append(d.x[:0], d.origin...)
	return true
}

// listFeatures reports false unless each feature's entries have the same ridge and no other term, and are one group
// or have no weight, as the intercepts do.
func (d *taskDescent) listFeatures(m Model, order []int, outputs int) bool {
	count := len(m.Origin) / outputs
	d.features = d.features[:0]
	for _, k := range order {
		g := &m.Groups[k]
		first := int(g.Entries[0])
		term, free := m.Separable[first%count], len(g.Entries) == 1 && g.Weight == 0
		if !free && (g.Run != 1 || len(g.Entries) != outputs) || !(Scalars{term}).RidgeOnly() {
			return false
		}
		for c, i := range g.Entries {
			if m.Separable[i] != term || int(i) != first+c*count {
				return false
			}
		}
		if first < count {
			d.features = append(d.features, taskFeature{place: first, weight: g.Weight, ridge: term.L2})
		}
	}
	return true
}

// write gives the result to x, the model's entries.
func (d *taskDescent) write(x []float64) {
	for k, f := range d.features {
		for c, i := 0, f.place; i < len(x); c, i = c+1, i+len(d.features) {
			x[i] = d.x[k*d.width+c]
		}
	}
}

func (d *taskDescent) row(v []float64, k int) []float64 { return v[k*d.width:][:d.width] }

func (d *taskDescent) vectors() (x, followed []float64) { return d.x, d.margins }

func (d *taskDescent) admit([]float64) bool { return true }

func (d *taskDescent) value() (value, length float64) {
	length = kernel.Dot(d.margins, d.margins)
	step := d.row(d.moves, 0)
	for k, f := range d.features {
		x, origin := d.row(d.x, k), d.row(d.origin, k)
		kernel.Combine(step, 1, x, -1, origin)
		if apart := kernel.Dot(step, x) + kernel.Dot(step, origin); apart != 0 { // the squares' difference, without cancelling
			value += apart * (f.ridge/2 + f.weight/(kernel.Norm(x)+f.length))
		}
		value += kernel.Dot(step, d.row(d.gradient, k))
	}
	return value + length/2, length
}

func (d *taskDescent) sweep(bool) (progress, work float64) {
	for from := 0; from < len(d.features); from += panelFeatures {
		size := min(panelFeatures, len(d.features)-from)
		panel := d.columns[from*d.rows:]
		copy(d.slopes, d.gradient[from*d.width:][:size*d.width])
		kernel.Gemm(false, false, size, d.width, d.rows, 1, panel, d.rows, d.margins, d.width, 1, d.slopes, d.width)
		before := progress
		for k := range size {
			progress += d.minimise(from+k, k)
		}
		if progress != before {
			kernel.Gemm(true, false, d.rows, d.width, size, 1, panel, d.rows, d.moves, d.width, 1, d.margins, d.width)
		}
	}
	return progress, float64(len(d.x)) * (10 + float64(d.rows)/12)
}

// minimise moves feature k, which has the given place in its panel, and returns the move's square under the Hessian.
func (d *taskDescent) minimise(k, inPanel int) float64 {
	f, gram, x := &d.features[k], d.gram[k*panelFeatures:], d.row(d.x, k)
	target, move, curvature := d.row(d.slopes, inPanel), d.row(d.moves, inPanel), gram[inPanel]
	(&kernel.Dense{Rows: panelFeatures, Cols: d.width, Data: d.moves}).Accumulate(target, gram[:inPanel], 1, d.numbers[:inPanel])
	kernel.Combine(target, curvature, x, -1, target)
	if length := kernel.Norm(target); length <= f.weight {
		clear(target)
	} else {
		kernel.Scale(target, (1-f.weight/length)/(curvature+f.ridge), target)
	}
	kernel.Combine(move, 1, target, -1, x)
	copy(x, target)
	return (curvature + f.ridge) * kernel.Dot(move, move)
}
