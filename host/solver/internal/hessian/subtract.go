package hessian

import "github.com/admmhost/admmhost/internal/kernel"

// Subtract takes QᵀQ from a new matrix with one output, which must stay positive definite. Q is dense,
// with depth rows, no more than the data have; fill writes its column i.
func (h *Columns) Subtract(depth int, fill func(i int, dst []float64)) {
	h.depths, h.coupling = kernel.RowNumbers(depth), kernel.Sized(h.coupling, depth*len(h.columns))
	h.layOut(depth)
	for i := range h.columns {
		column := h.couplingOf(i).Value
		fill(i, column)
		h.diagonal[i] -= kernel.Dot(column, column)
	}
}
