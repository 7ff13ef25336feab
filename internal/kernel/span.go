package kernel

import "math"

// Span is the most columns from a row's first entry to its last. A nil matrix, as of a matrix-free
// operator, may span any number.
func (a *CSR) Span() (span int) {
	if a == nil {
		return math.MaxInt32
	}
	for row := range a.Rows {
		if index, _ := a.Row(row, nil); len(index) > 0 {
			span = max(span, int(index[len(index)-1]-index[0])+1)
		}
	}
	return span
}
