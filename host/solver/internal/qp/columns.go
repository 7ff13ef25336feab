package qp

import (
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// Column is an entry's column of the data, and the output whose margins it moves.
type Column struct {
	Index  []int32
	Value  []float64
	Output int
}

// Columns is a Hessian Xᵀ·C·X that is never formed: it follows the margins. It suits working sets
// too large for a Dense, on sparse data.
type Columns struct {
	columns   []Column
	curvature [][]float64 // for each output and row, with the row's weight
	// followed holds pull, mixed and moved. The sum of its squares times metric is ΔᵀHΔ.
	followed, metric []float64
	pull             [][]float64 // curvature times the change in the margins
	// With coupled outputs, H has a term -QᵀQ. Q has X's pattern, and mixed follows QΔ.
	coupling [][]float64
	mixed    []float64

	diagonal, ridge, moved []float64
	scratch, couplings     []float64
	stored                 int
}

// NewColumns takes each output's weighted curvature by row. Where the outputs are coupled as in
// softmax, root holds the square root of each row's weight over that weight; it is nil otherwise.
// It may take the memory of old.
func NewColumns(columns []Column, curvature [][]float64, root []float64, old Hessian) *Columns {
	h := &Columns{columns: columns, curvature: curvature, diagonal: make([]float64, len(columns))}
	if old, ok := old.(*Columns); ok {
		h.followed, h.metric, h.scratch, h.couplings = old.followed, old.metric, old.scratch, old.couplings
	}
	for i, column := range columns {
		h.scratch = kernel.Sized(h.scratch, len(column.Value))
		kernel.Mul(h.scratch, column.Value, column.Value)
		h.diagonal[i] = kernel.SparseDot(column.Index, h.scratch, curvature[column.Output])
		h.stored += len(column.Index)
	}
	h.ridge = Ridge(h.diagonal, 1e-12)
	h.layOut(len(root))
	if root != nil {
		h.couple(root)
	}
	kernel.Axpy(1, h.ridge, h.diagonal)
	return h
}

func (h *Columns) layOut(mixed int) {
	rows := len(h.curvature[0])
	margins := rows * len(h.curvature)
	size := margins + mixed + len(h.columns)
	h.followed, h.metric, h.scratch = kernel.Sized(h.followed, size), kernel.Sized(h.metric, size), kernel.Sized(h.scratch, size)
	h.pull = slices.Collect(slices.Chunk(h.followed[:margins], rows))
	h.mixed, h.moved = h.followed[margins:][:mixed], h.followed[margins+mixed:]
	for output, curvature := range h.curvature {
		metric := h.metric[output*rows:][:len(curvature)]
		for row, c := range curvature {
			metric[row] = 1 / (c + 0x1p-1000) // the pull is 0 where the curvature is
		}
	}
	for row := range mixed {
		h.metric[margins+row] = -1
	}
	copy(h.metric[margins+mixed:], h.ridge)
}

func (h *Columns) couple(root []float64) {
	h.couplings = kernel.Sized(h.couplings, h.stored)
	storage := h.couplings
	for i, column := range h.columns {
		c, q := h.curvature[column.Output], storage[:len(column.Index)]
		for k, row := range column.Index {
			q[k] = column.Value[k] * c[row] * root[row]
		}
		h.diagonal[i] -= kernel.Dot(q, q)
		h.coupling, storage = append(h.coupling, q), storage[len(q):]
	}
}

// Diagonal implements Hessian.
func (h *Columns) Diagonal() []float64 { return h.diagonal }

// Mul implements Hessian.
func (h *Columns) Mul(dst, v []float64) {
	h.Reset()
	for i, by := range v {
		if by != 0 {
			h.Move(i, by)
		}
	}
	for i := range dst {
		dst[i] = h.Slope(i)
	}
}

// Length is ΔᵀHΔ for the Δ that it follows, at much less than the cost of Mul.
func (h *Columns) Length() float64 { return h.Inner(nil, h.followed, h.followed) }

// Followed implements Coordinates.
func (h *Columns) Followed() []float64 { return h.followed }

// Inner implements Coordinates.
func (h *Columns) Inner(_, ofU, ofV []float64) float64 {
	kernel.Mul(h.scratch, ofU, h.metric)
	return kernel.Dot(h.scratch, ofV)
}

// Reset implements Coordinates.
func (h *Columns) Reset() { clear(h.followed) }

// Slope implements Coordinates.
func (h *Columns) Slope(i int) float64 {
	c := &h.columns[i]
	slope := kernel.SparseDot(c.Index, c.Value, h.pull[c.Output]) + h.ridge[i]*h.moved[i]
	if h.coupling != nil {
		slope -= kernel.SparseDot(c.Index, h.coupling[i], h.mixed)
	}
	return slope
}

// Move implements Coordinates.
func (h *Columns) Move(i int, by float64) {
	c := &h.columns[i]
	h.moved[i] += by
	kernel.SparseAxpyScaled(by, c.Index, c.Value, h.curvature[c.Output], h.pull[c.Output])
	if h.coupling != nil {
		kernel.SparseAxpy(by, c.Index, h.coupling[i], h.mixed)
	}
}

// MoveWork implements Coordinates.
func (h *Columns) MoveWork() float64 {
	work := 40 + 2.5*float64(h.stored)/float64(len(h.columns))
	if h.coupling != nil {
		work *= 2
	}
	return work
}
