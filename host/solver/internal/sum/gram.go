package sum

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// gramScratch is one thread's space for Gram matrices.
type gramScratch struct {
	rows, index         []int32
	weights, row, value []float64
	panel               []float64
	panel32             []float32
}

// panelRows is the number of terms in one call of the dense kernel.
const panelRows = 256

// gram writes the upper triangle of the weighted sum of the outer products of the group's terms,
// with every part taken positive.
func (s *sampler) gram(h []float64, g group) {
	var features []int32
	var unit []float64
	for _, p := range g {
		features = append(features, p.features...)
		for _, j := range p.features {
			unit = append(unit, s.unitOf(int(j), p.output))
		}
	}
	centre := make([]float64, len(features))
	for a, j := range features {
		centre[a] = s.centreOf(int(j))
	}
	phase := s.random.Float64()
	s.divide(s.n, h, func(w *worker, h []float64, from, to int) {
		w.gram.rows, w.gram.weights = s.choose(g, from, to, phase, w.gram.rows[:0], w.gram.weights[:0])
		switch {
		case s.sparse:
			s.addOuter(w, h, g, centre)
		case s.exact:
			addPanels(s.Design, w, h, features, centre, unit, &w.gram.panel, kernel.Gram)
		default:
			addPanels(s.Design, w, h, features, centre, unit, &w.gram.panel32, kernel.Gram32)
		}
	})
	for a, j := range features {
		unit[a] = s.scaleOf(int(j)) / unit[a]
	}
	for a := range features {
		row := h[a*len(features):][a:len(features)]
		kernel.Mul(row, row, unit[a:])
		kernel.Scale(row, unit[a], row)
	}
}

// unitOf brings a column to about 1, so that single precision has the range for it.
func (s *sampler) unitOf(j, output int) float64 {
	if s.exact || s.sparse || s.diagonal[j*s.outputs()+output] <= 0 {
		return 1
	}
	return math.Sqrt(float64(s.n) / s.diagonal[j*s.outputs()+output])
}

// addPanels gathers the chosen terms into dense panels, centred, and multiplies those.
func addPanels[T float32 | float64](d *Design, w *worker, h []float64, features []int32, centre, unit []float64,
	panel *[]T, multiply func(h []float64, m int, panel []T, rows int),
) {
	size := len(features)
	*panel = sized(*panel, min(panelRows, len(w.gram.rows))*size)
	w.gram.row = sized(w.gram.row, d.features) // all zeros between rows
	centre, unit = centre[:size], unit[:size]
	for done := 0; done < len(w.gram.rows); done += panelRows {
		rows := w.gram.rows[done:min(done+panelRows, len(w.gram.rows))]
		for r, i := range rows {
			index, values := d.rowOf(w, int(i))
			if _, sparse := d.x.(*kernel.CSR); sparse {
				for k, j := range index {
					w.gram.row[j] = values[k]
				}
				values = w.gram.row
			}
			line, root := (*panel)[r*size:][:size], math.Sqrt(w.gram.weights[done+r])
			for a, j := range features {
				value := 0.0 // the intercept's
				if uint(j) < uint(len(values)) {
					value = values[j]
				}
				line[a] = T((value - centre[a]) * unit[a] * root)
			}
			for _, j := range index {
				w.gram.row[j] = 0
			}
		}
		multiply(h, size, (*panel)[:len(rows)*size], len(rows))
	}
}

// addOuter adds the chosen terms as sparse outer products, and centres their sum afterwards.
func (d *Design) addOuter(w *worker, h []float64, g group, centre []float64) {
	size, x := len(centre), d.x.(*kernel.CSR)
	places := make([][]int32, len(g)) // 1 + each feature's place in the group, or 0
	at := int32(0)
	for k, p := range g {
		places[k] = make([]int32, d.height())
		for _, j := range p.features {
			at++
			places[k][j] = at
		}
	}
	index, value := sized(w.gram.index, size+1), sized(w.gram.value, size+1)
	w.gram.index, w.gram.value = index, value
	sums := make([]float64, size)
	for r, i := range w.gram.rows {
		count, from, to := 0, x.Start[i], x.Start[i+1]
		for _, place := range places {
			values := x.Value[from:to]
			for k, j := range x.Index[from:to] {
				index[count], value[count] = place[j]-1, values[k]
				count += int(uint32(-place[j]) >> 31) // no branch to mispredict
			}
		}
		kernel.SparseOuter(h, size, index[:count], value[:count], w.gram.weights[r])
		if d.intercept {
			kernel.SparseAxpy(w.gram.weights[r], index[:count], value[:count], sums)
		}
	}
	if !d.intercept {
		return
	}
	total := kernel.Sum(w.gram.weights)
	for a := range size {
		row := h[a*size:][a:size]
		kernel.Combine3(row, 1, row, total*centre[a]-sums[a], centre[a:], -centre[a], sums[a:])
	}
}
