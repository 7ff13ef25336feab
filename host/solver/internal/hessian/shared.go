package hessian

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Shared returns one output's columns and curvature, if the columns are dense and every output has the same of both
// and no tie to another. It returns nil otherwise.
func (h *Columns) Shared() (columns []matrix.Column, curvature []float64) {
	columns, curvature = h.columns[:h.ends[0]], h.curvature[0]
	if len(h.ends) != len(h.curvature) || len(h.columns) != len(h.ends)*len(columns) {
		return nil, nil
	}
	for output, own := range h.curvature {
		if !slices.Equal(own, curvature) {
			return nil, nil
		}
		for k := range columns {
			c := &h.columns[output*len(columns)+k]
			if c.Output != output || len(c.Value) != len(own) || !sameValues(c.Value, columns[k].Value) {
				return nil, nil
			}
		}
	}
	return columns, curvature
}

// OneBlockServesAll reports whether every block is the first one's twin.
func (d *Dense) OneBlockServesAll() bool {
	return !slices.ContainsFunc(d.Blocks[1:], func(b Block) bool { return !b.Twin })
}

// Shared is that of Columns, if one block serves all. The columns are those of its Cholesky factor.
func (d *Dense) Shared() (columns []matrix.Column, curvature []float64) {
	b := &d.Blocks[0]
	if !d.OneBlockServesAll() {
		return nil, nil
	}
	if b.factor = append(b.factor[:0], b.H...); !kernel.Cholesky(b.factor, b.Size, d.team) {
		return nil, nil
	}
	kernel.Mirror(b.factor, b.Size)
	for j := range b.Size {
		column := b.factor[j*b.Size:][:b.Size]
		clear(column[j+1:])
		columns = append(columns, matrix.Column{Value: column})
	}
	return columns, slices.Repeat([]float64{1}, b.Size)
}

// sameValues reports whether two columns are one copy.
func sameValues(a, b []float64) bool { return len(a) > 0 && len(a) == len(b) && &a[0] == &b[0] }
