package hessian

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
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

// sameValues reports whether two columns are one copy.
func sameValues(a, b []float64) bool { return len(a) > 0 && len(a) == len(b) && &a[0] == &b[0] }
