package factor

import "github.com/admmhost/admmhost/internal/kernel"

// Between forward and backward, a vector is in the order of the factor.

// Fronts with up to this many pivots are applied a row at a time, without gathering their unknowns.
const fewPivots = 3

// lookAhead is how many values ahead the sweeps prefetch: the processor cannot foresee small fronts.
const lookAhead = 1024

func (m *multifrontal) prefetch(from, count int) {
	const cached = 1 << 18
	if from >= 0 && from+count <= len(m.values) && len(m.values) > cached {
		kernel.Prefetch(m.values[from:][:min(count, 8*lookAhead)])
	}
}

func (m *multifrontal) forward(x []float64, width int) {
	original := resized(&m.permuted, len(x))
	copy(original, x)
	gather(x, original, m.order, width)
	for at := range m.fronts {
		f := &m.fronts[at]
		columns, u := m.columnsOf(f), m.valuesOf(f)
		m.prefetch(f.values+lookAhead, len(u))
		if width == 1 && f.pivots <= fewPivots {
			for i := range f.pivots {
				row := u[i*f.size:][i:f.size]
				x[f.first+i] /= row[0]
				kernel.SparseAxpy(-x[f.first+i], columns[i+1:], row[1:], x)
			}
			continue
		}
		local := resized(&m.gathered, f.size*width)
		gather(local, x, columns, width)
		kernel.Forward(u, f.pivots, f.size, local, width)
		scatter(x, local, columns, width)
	}
}

func (m *multifrontal) backward(x []float64, width int) {
	for at := len(m.fronts) - 1; at >= 0; at-- {
		f := &m.fronts[at]
		columns, u := m.columnsOf(f), m.valuesOf(f)
		m.prefetch(f.values-lookAhead, len(u))
		if width == 1 && f.pivots <= fewPivots {
			for i := f.pivots - 1; i >= 0; i-- {
				row := u[i*f.size:][i:f.size]
				x[f.first+i] = (x[f.first+i] - kernel.SparseDot(columns[i+1:], row[1:], x)) / row[0]
			}
			continue
		}
		local := resized(&m.gathered, f.size*width)
		gather(local, x, columns, width)
		kernel.Backward(u, f.pivots, f.size, local, width)
		copy(x[f.first*width:], local[:f.pivots*width])
	}
	solution := resized(&m.permuted, len(x))
	copy(solution, x)
	scatter(x, solution, m.order, width)
}

func gather(dst, x []float64, rows []int32, width int) {
	if width == 1 {
		for i, row := range rows {
			dst[i] = x[row]
		}
		return
	}
	for i, row := range rows {
		copy(dst[i*width:][:width], x[int(row)*width:])
	}
}

func scatter(x, src []float64, rows []int32, width int) {
	if width == 1 {
		for i, row := range rows {
			x[row] = src[i]
		}
		return
	}
	for i, row := range rows {
		copy(x[int(row)*width:][:width], src[i*width:])
	}
}
