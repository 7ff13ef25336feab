package factor

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// factor builds each front in dense, eliminates its pivots, and stacks what is left for its parent.
func (m *multifrontal) factor(d []float64, c [][]float64) bool {
	m.stack, m.waiting = m.stack[:0], m.waiting[:0]
	for at := range m.fronts {
		f := &m.fronts[at]
		k, size := f.pivots, f.size
		dense := resized(&m.dense, size*size)
		clear(dense)
		for i, unknown := range m.order[f.first:][:k] {
			dense[i*size+i] = d[unknown]
		}
		m.addRows(dense, f, c)
		for range f.children {
			m.addLastWaiting(dense, size)
		}
		if !kernel.CholeskyRows(dense, k, size, nil) {
			return false
		}
		copy(m.valuesOf(f), dense)
		if rest := size - k; rest > 0 {
			kernel.GramRows(dense[k*size+k:], size, rest, rest, -1, dense[k:], size, k, 1)
			for i := k; i < size; i++ {
				m.stack = append(m.stack, dense[i*size:][i:size]...)
			}
			m.waiting = append(m.waiting, int32(at))
		}
	}
	return true
}

// addLastWaiting pops the packed upper triangle that a child left, and adds it to its parent.
func (m *multifrontal) addLastWaiting(dense []float64, size int) {
	places := m.placesOf(&m.fronts[m.waiting[len(m.waiting)-1]])
	bottom := len(m.stack) - trapezoid(len(places), 0)
	update := m.stack[bottom:]
	for i, place := range places {
		kernel.SparseAxpy(1, places[i:], update, dense[int(place)*size:])
		update = update[len(places)-i:]
	}
	m.stack, m.waiting = m.stack[:bottom], m.waiting[:len(m.waiting)-1]
}

func (m *multifrontal) addRows(dense []float64, f *front, c [][]float64) {
	const panelRows = 256
	var panel []float64
	if f.crowded {
		panel = resized(&m.panel, panelRows*f.size)
	}
	filled := 0
	for r := f.firstRow; r < f.endRow; r++ {
		weight := m.source[r].weight(c)
		if weight == 0 {
			continue
		}
		index, values := m.local.Row(r, nil)
		if !f.crowded {
			kernel.SparseOuter(dense, f.size, index, values, weight)
			continue
		}
		row := panel[filled*f.size:][:f.size]
		clear(row)
		kernel.SparseAxpy(math.Sqrt(weight), index, values, row)
		if filled++; filled == panelRows {
			kernel.Gram(dense, f.size, panel, filled)
			filled = 0
		}
	}
	if filled > 0 {
		kernel.Gram(dense, f.size, panel, filled)
	}
}
