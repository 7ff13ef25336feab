package hessian

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Columns is a Hessian Xᵀ·C·X that is never formed: it follows the margins. It suits working sets
// on sparse or wide data.
type Columns struct {
	columns        []matrix.Column
	curvature      [][]float64 // for each output and row, with the row's weight
	even           float64     // the curvature if every row has the same, and else 0
	weighted       []float64
	weightedIs     int // the column in weighted, or -1
	weightedSquare float64
	outdated       []bool  // the entry of the diagonal is for an earlier curvature
	start          []int   // of each column in coupling
	work           float64 // of reading every column
	// followed holds slopes, mixed and moved. The sum of its squares times metric is ΔᵀHΔ.
	followed, metric []float64
	slopes           [][]float64 // curvature times the change in the margins
	inverse          [][]float64 // of the curvature: the slopes' part of metric
	// With coupled outputs, H has a term -QᵀQ. Q has X's pattern, and mixed follows QΔ.
	coupling, mixed []float64
	depths          []int32 // numbers the rows of a Q that is dense instead, or is nil

	diagonal, ridge, moved []float64
	ends                   []int
	gram                   ColumnGram
	batch                  matrix.Batch
	spread                 []float64 // storage for Row; all 0
}

// NewColumns takes each output's weighted curvature by row. Where the outputs are coupled as in
// softmax, root holds the square root of each row's weight over that weight; it is nil otherwise.
// It may take the memory of old.
func NewColumns(columns []matrix.Column, curvature [][]float64, root []float64, team *kernel.Team, old Matrix) *Columns {
	h := &Columns{}
	if old, ok := old.(*Columns); ok && old != nil {
		*h = *old
	}
	h.columns, h.curvature, h.start, h.ends, h.work = columns, curvature, append(h.start[:0], 0), nil, 0
	h.batch.Team = team
	for i, column := range columns {
		h.start, h.work = append(h.start, h.start[i]+len(column.Index)), h.work+column.Work(curvature[0])
		if i+1 == len(columns) || root == nil && columns[i+1].Output != column.Output {
			h.ends = append(h.ends, i+1)
		}
	}
	h.diagonal, h.outdated, h.weightedIs = kernel.Sized(h.diagonal, len(columns)), kernel.Sized(h.outdated, len(columns)), -1
	clear(h.outdated)
	h.coupling = kernel.Sized(h.coupling, min(len(root), 1)*h.stored())
	if h.even, h.depths = commonValue(curvature), nil; root != nil {
		h.even = 0
	}
	for i := range columns {
		if twin := i - h.ends[0]; h.even > 0 && twin >= 0 && sameValues(columns[i].Value, columns[twin].Value) {
			h.diagonal[i] = h.diagonal[twin] // the same feature's, in the output before
		} else if h.diagonal[i] = h.square(i); root != nil {
			(&matrix.Column{Index: columns[i].Index, Value: h.weigh(i)}).Weigh(h.couplingOf(i).Value, root)
		}
	}
	h.ridge = Ridge(h.diagonal, 1e-12)
	h.layOut(len(root))
	for i := 0; i < len(columns) && root != nil; i++ {
		h.diagonal[i] -= kernel.Dot(h.couplingOf(i).Value, h.couplingOf(i).Value)
	}
	kernel.Axpy(1, h.ridge, h.diagonal)
	return h
}

// Short reports whether column i has so few entries that it shares a row with few others.
func (h *Columns) Short(i int) bool {
	const most = 16
	return h.start[i+1]-h.start[i] <= min(most, len(h.curvature[0])/100)
}

func (h *Columns) stored() int { return h.start[len(h.columns)] }

// commonValue is that of all the entries, or 0 if they differ.
func commonValue(vectors [][]float64) float64 {
	for _, v := range vectors {
		if slices.ContainsFunc(v, func(entry float64) bool { return entry != vectors[0][0] }) {
			return 0
		}
	}
	return vectors[0][0]
}

func (h *Columns) couplingOf(i int) matrix.Column {
	if depth := len(h.depths); depth > 0 {
		return matrix.Column{Index: h.depths, Value: h.coupling[i*depth:][:depth]}
	}
	return matrix.Column{Index: h.columns[i].Index, Value: h.coupling[h.start[i]:h.start[i+1]]}
}

// square is the product of column i of C·X with that of X.
func (h *Columns) square(i int) float64 {
	c := &h.columns[i]
	curvature := h.curvature[c.Output]
	switch {
	case h.even > 0:
		return h.even * kernel.Dot(c.Value, c.Value)
	case len(c.Value) == len(curvature):
		return kernel.Dot3(c.Value, curvature, c.Value)
	}
	h.weigh(i)
	return h.weightedSquare
}

// weigh returns the values of column i of C·X. Two loops that each look up one vector by row are
// faster than one that looks up both.
func (h *Columns) weigh(i int) []float64 {
	if c := &h.columns[i]; h.weightedIs != i {
		h.weighted, h.weightedIs = kernel.Sized(h.weighted, len(h.curvature[0]))[:len(c.Value)], i
		h.weightedSquare = c.Weigh(h.weighted, h.curvature[c.Output])
	}
	return h.weighted
}

func (h *Columns) layOut(mixed int) {
	rows, extra := len(h.curvature[0]), mixed+len(h.columns)
	h.slopes, h.followed = kernel.Lines(h.followed, len(h.curvature), rows, extra)
	h.inverse, h.metric = kernel.Lines(h.metric, len(h.curvature), rows, extra)
	clear(h.metric)
	margins := len(h.followed) - extra
	h.mixed, h.moved = h.followed[margins:][:mixed], h.followed[margins+mixed:]
	h.invertCurvature()
	for row := range mixed {
		h.metric[margins+row] = -1
	}
	copy(h.metric[margins+mixed:], h.ridge)
}

// ByRow returns, for a matrix with one output, each row's change in slope, its curvature, and the
// inverse of that. The caller may change the first two, and must then call Recurve.
func (h *Columns) ByRow() (slopes, curvature, inverse []float64) {
	return h.slopes[0], h.curvature[0], h.inverse[0]
}

// Recurve takes the new Δ, and returns the work that it causes. An entry of the diagonal is found
// anew only if it moves, when a sweep has its column in the cache.
func (h *Columns) Recurve(x, origin []float64) float64 {
	h.weightedIs, h.even = -1, 0
	for i := range h.outdated {
		h.outdated[i] = true
	}
	h.invertCurvature()
	kernel.Combine(h.moved, 1, x, -1, origin)
	return h.work
}

func (h *Columns) invertCurvature() {
	for output, curvature := range h.curvature {
		// A slope's change is 0 where the curvature is.
		kernel.Reciprocal(h.inverse[output], curvature, 0x1p-1000)
	}
}

func (h *Columns) coupled() bool { return len(h.mixed) > 0 }

// Diagonal implements Matrix.
func (h *Columns) Diagonal() []float64 { return h.diagonal }

// Mul implements Matrix.
func (h *Columns) Mul(dst, v []float64) {
	h.Reset()
	h.MoveAll(v)
	for i := range dst {
		dst[i] = h.Slope(i)
	}
}

// Followed implements Coordinates.
func (h *Columns) Followed() []float64 { return h.followed }

// Inner implements Coordinates.
func (h *Columns) Inner(_, ofU, ofV []float64) float64 { return kernel.Dot3(ofU, h.metric, ofV) }

// Reset implements Coordinates.
func (h *Columns) Reset() { clear(h.followed) }

// Curvature implements Coordinates.
func (h *Columns) Curvature(i int) float64 {
	if h.outdated[i] {
		h.diagonal[i], h.outdated[i] = h.square(i)+h.ridge[i], false
	}
	return h.diagonal[i]
}

// Slope implements Coordinates.
func (h *Columns) Slope(i int) float64 {
	c := &h.columns[i]
	slope := c.Dot(h.slopes[c.Output]) + h.ridge[i]*h.moved[i]
	if h.coupled() {
		coupling := h.couplingOf(i)
		slope -= coupling.Dot(h.mixed)
	}
	return slope
}

// Move implements Coordinates.
func (h *Columns) Move(i int, by float64) {
	c := &h.columns[i]
	slopes := h.slopes[c.Output]
	switch h.moved[i] += by; {
	case h.even > 0:
		c.AddTo(by*h.even, slopes)
	case len(c.Value) == len(slopes):
		kernel.AxpyMul(by, c.Value, h.curvature[c.Output], slopes)
	default:
		kernel.SparseAxpy(by, c.Index, h.weigh(i), slopes)
	}
	if h.coupled() {
		coupling := h.couplingOf(i)
		coupling.AddTo(by, h.mixed)
	}
}

// MoveAll adds to the whole of Δ. With one output, it adds up the change in the margins before it weighs that.
func (h *Columns) MoveAll(by []float64) {
	if len(h.slopes) > 1 || h.coupled() {
		for i, by := range by {
			if by != 0 {
				h.Move(i, by)
			}
		}
		return
	}
	h.weighted, h.weightedIs = kernel.Sized(h.weighted, len(h.slopes[0])), -1
	clear(h.weighted)
	h.batch.AddTo([][]float64{h.weighted}, h.columns, by)
	kernel.MulAdd(h.slopes[0], h.curvature[0], h.weighted)
	kernel.Axpy(1, by, h.moved)
}

// shared returns the column that the entries have in common, if they are one dense feature's in every output.
func (h *Columns) shared(entries []int32) []float64 {
	if len(entries) != len(h.slopes) || len(entries) == 1 || h.coupled() {
		return nil
	}
	first := h.columns[entries[0]].Value
	if last := h.columns[entries[len(entries)-1]].Value; len(first) == len(h.slopes[0]) && len(last) > 0 && &first[0] == &last[0] {
		return first
	}
	return nil
}

// Slopes implements Coordinates.
func (h *Columns) Slopes(dst []float64, entries []int32) {
	column := h.shared(entries)
	if column == nil {
		for k, i := range entries {
			dst[k] = h.Slope(int(i))
		}
		return
	}
	kernel.RowDots(dst, column, h.followed, h.stride())
	for k, i := range entries {
		dst[k] += h.ridge[i] * h.moved[i]
	}
}

// Moves implements Coordinates.
func (h *Columns) Moves(entries []int32, by []float64) {
	column := h.shared(entries)
	for k, i := range entries {
		if column == nil || h.even == 0 {
			h.Move(int(i), by[k])
		} else {
			h.moved[i] += by[k]
			kernel.Axpy(by[k]*h.even, column, h.slopes[k])
		}
	}
}

// stride is the distance between the slopes of outputs that are not coupled.
func (h *Columns) stride() int { return (len(h.followed) - len(h.moved)) / len(h.slopes) }

// MoveWork implements Coordinates.
func (h *Columns) MoveWork() float64 {
	work := 40 + 2.5*h.work/float64(len(h.columns))
	if h.coupled() {
		work *= 2
	}
	return work
}

// Ends implements Coordinates.
func (h *Columns) Ends() []int { return h.ends }
