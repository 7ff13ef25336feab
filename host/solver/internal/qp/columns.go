package qp

import "github.com/admmhost/admmhost/internal/kernel"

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
	pull      [][]float64 // curvature times the change in the margins
	// With coupled outputs, H has a term -QᵀQ. Q has X's pattern, and mixed follows QΔ.
	coupling [][]float64
	mixed    []float64

	diagonal, ridge, moved []float64
	scratch                []float64
	stored                 int
}

// NewColumns takes each output's weighted curvature by row. Where the outputs are coupled as in
// softmax, root holds the square root of each row's weight over that weight; it is nil otherwise.
// It may take the memory of old.
func NewColumns(columns []Column, curvature [][]float64, root []float64, old Hessian) *Columns {
	h := &Columns{columns: columns, curvature: curvature, mixed: make([]float64, len(root))}
	h.diagonal, h.moved = make([]float64, len(columns)), make([]float64, len(columns))
	if old, ok := old.(*Columns); ok {
		h.pull, h.scratch = old.pull, old.scratch
	}
	for len(h.pull) < len(curvature) {
		h.pull = append(h.pull, make([]float64, len(curvature[0])))
	}
	for i, column := range columns {
		h.scratch = kernel.Sized(h.scratch, len(column.Value))
		kernel.Mul(h.scratch, column.Value, column.Value)
		h.diagonal[i] = kernel.SparseDot(column.Index, h.scratch, curvature[column.Output])
		h.stored += len(column.Index)
	}
	h.ridge = Ridge(h.diagonal, 1e-12)
	if root != nil {
		h.couple(root)
	}
	kernel.Axpy(1, h.ridge, h.diagonal)
	return h
}

func (h *Columns) couple(root []float64) {
	h.scratch = kernel.Sized(h.scratch, h.stored)
	storage := h.scratch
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

// Peak is the largest magnitude in entry i's column.
func (h *Columns) Peak(i int) float64 { return kernel.MaxAbs(h.columns[i].Value) }

// Length is ΔᵀHΔ for the Δ that it follows, at much less than the cost of Mul.
func (h *Columns) Length() float64 {
	length := -kernel.Dot(h.mixed, h.mixed)
	for output, pull := range h.pull {
		for row, c := range h.curvature[output] {
			if c > 0 {
				length += pull[row] * pull[row] / c
			}
		}
	}
	for i, by := range h.moved {
		length += h.ridge[i] * by * by
	}
	return length
}

// Reset implements Coordinates.
func (h *Columns) Reset() {
	for _, pull := range h.pull {
		clear(pull)
	}
	clear(h.mixed)
	clear(h.moved)
}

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
