package datafit

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// gramScratch is one thread's space for Gram matrices.
type gramScratch struct {
	all     terms // of an exact Hessian
	index   []int32
	value   []float64
	panel   []float64
	panel32 []float32
}

// layout says where a group's terms take their entries from.
type layout struct {
	features     []int32
	leading      int // features that are the data's first, in order
	centre, unit []float64
	// places holds, for each part of a group on sparse data, each column's place in the term,
	// counted back from its end. The columns that are left out share the place past the end, 0.
	places [][]int32
}

func (s *sampler) layOut(g group) *layout {
	l := &layout{}
	for id, p := range g {
		var places []int32
		if s.Sparse && len(p.features) > 0 && int(p.features[0]) < s.Features {
			s.h.places[id] = kernel.Sized(s.h.places[id], s.Height())
			places = s.h.places[id]
			l.places = append(l.places, places)
		}
		for _, j := range p.features {
			if places != nil {
				places[j] = int32(len(l.features) - g.size())
			}
			l.features, l.centre, l.unit = append(l.features, j), append(l.centre, s.CentreOf(int(j))), append(l.unit, s.unitOf(int(j), p.output))
		}
	}
	for l.leading < len(l.features) && int(l.features[l.leading]) == l.leading {
		l.leading++
	}
	return l
}

// outerSum writes the upper triangle of the weighted sum of the outer products of a group's terms,
// with every part taken positive.
func (s *sampler) outerSum(h []float64, groups []group, id int) {
	l, count := s.layOut(groups[id]), len(groups[id][0].rows)
	if !s.exact {
		count = len(s.drawn[id].rows)
	}
	s.Divide(count, h, func(w *matrix.Worker, h []float64, from, to int) {
		t, scratch := s.share(w, groups, id, from, to), &s.h.scratch[w.ID].gram
		switch {
		case s.outer:
			addOuter(s.Design, scratch, h, l, t)
		case s.single:
			addPanels(s.Design, w, scratch, h, l, t, precision[float32]{&scratch.panel32, kernel.Standardize32, kernel.Gram32})
		default:
			addPanels(s.Design, w, scratch, h, l, t, precision[float64]{&scratch.panel, kernel.Standardize, kernel.Gram})
		}
	})
	for _, places := range l.places {
		for _, j := range l.features {
			places[j] = 0
		}
	}
	scale := l.unit
	for a, j := range l.features {
		scale[a] = s.ScaleOf(int(j)) / l.unit[a]
	}
	if !slices.ContainsFunc(scale, func(by float64) bool { return by != 1 }) {
		return
	}
	for a := range scale {
		row := h[a*len(scale):][a:len(scale)]
		kernel.Mul(row, row, scale[a:])
		kernel.Scale(row, scale[a], row)
	}
}

// unitOf brings a column to about 1, so that single precision has the range for it.
func (s *sampler) unitOf(j, output int) float64 {
	switch {
	case !s.single || s.outer:
	case s.exact && s.Sizes.Squares()[j] > 0:
		return s.ScaleOf(j) / math.Sqrt(s.Sizes.Squares()[j])
	case !s.exact && s.h.leverage.diagonal[j*s.outputs()+output] > 0:
		return math.Sqrt(float64(s.Count) / s.h.leverage.diagonal[j*s.outputs()+output])
	}
	return 1
}

// precision is a panel's storage, with the kernels that fill and multiply it.
type precision[T float32 | float64] struct {
	panel       *[]T
	standardize func(dst []T, a float64, x, centre, unit []float64)
	multiply    func(h []float64, size int, panel []T, rows int)
}

// addPanels gathers the chosen terms into dense panels, centred, and multiplies those.
func addPanels[T float32 | float64](d *matrix.Design, w *matrix.Worker, scratch *gramScratch, h []float64, l *layout, t terms, p precision[T]) {
	const ahead = 4 // rows, that cover the latency of memory
	size := len(l.features)
	*p.panel = kernel.Sized(*p.panel, min(panelRows, len(t.rows))*size)
	scratch.value = kernel.Sized(scratch.value, size+1)
	x, sparse := d.Rows().(*kernel.CSR)
	dense, _ := d.Rows().(*kernel.Dense)
	for done := 0; done < len(t.rows); done += panelRows {
		rows := t.rows[done:min(done+panelRows, len(t.rows))]
		for r, i := range rows {
			if sparse {
				readSparse(scratch.value, x, l, int(i))
			} else {
				if later := done + r + ahead; dense != nil && later < len(t.rows) && 4*size > d.Features {
					kernel.Prefetch(dense.Data[int(t.rows[later])*d.Features:][:d.Features])
				}
				_, values := d.Row(w, int(i))
				readDense(scratch.value, values, l)
			}
			p.standardize((*p.panel)[r*size:][:size], math.Sqrt(t.weights[done+r]), scratch.value, l.centre, l.unit)
		}
		p.multiply(h, size, (*p.panel)[:len(rows)*size], len(rows))
	}
}

// readDense writes a row's entries in the layout's columns. The intercept's is 0.
func readDense(term, row []float64, l *layout) {
	term = term[:len(l.features)]
	copied := copy(term[:l.leading], row)
	for a, j := range l.features[copied:] {
		value := 0.0
		if uint(j) < uint(len(row)) {
			value = row[j]
		}
		term[copied+a] = value
	}
}

// readSparse writes row i's stored entries in the layout's columns. term has a place to spare.
func readSparse(term []float64, x *kernel.CSR, l *layout, i int) {
	clear(term)
	size := len(l.features)
	index, values := x.Row(i, nil)
	for _, places := range l.places {
		for k, j := range index {
			term[size+int(places[j])] = values[k]
		}
	}
}

// addOuter adds the chosen terms as sparse outer products, and centres their sum afterwards.
func addOuter(d *matrix.Design, scratch *gramScratch, h []float64, l *layout, t terms) {
	centre, size, x := l.centre, len(l.centre), d.Rows().(*kernel.CSR)
	index, value := kernel.Sized(scratch.index, size+1), kernel.Sized(scratch.value, size+1)
	scratch.index, scratch.value = index, value
	sums := make([]float64, size)
	for r, i := range t.rows {
		count, from, to := 0, x.Start[i], x.Start[i+1]
		for _, places := range l.places {
			values := x.Value[from:to]
			for k, j := range x.Index[from:to] {
				place := places[j]
				index[count], value[count] = place+int32(size), values[k]
				count += int(uint32(place) >> 31) // no branch to mispredict
			}
		}
		kernel.SparseOuter(h, size, index[:count], value[:count], t.weights[r])
		if d.Intercept {
			kernel.SparseAxpy(t.weights[r], index[:count], value[:count], sums)
		}
	}
	if !d.Intercept {
		return
	}
	total := kernel.Sum(t.weights)
	for a := range size {
		row := h[a*size:][a:size]
		kernel.Combine3(row, 1, row, total*centre[a]-sums[a], centre[a:], -centre[a], sums[a:])
	}
}

// share returns a thread's part of the terms of a group.
func (s *sampler) share(w *matrix.Worker, groups []group, id, from, to int) terms {
	if !s.exact {
		return terms{s.drawn[id].rows[from:to], s.drawn[id].weights[from:to]}
	}
	all := &s.h.scratch[w.ID].gram.all
	all.rows, all.weights = slices.Grow(all.rows[:0], to-from), slices.Grow(all.weights[:0], to-from)
	for _, row := range groups[id][0].rows[from:to] {
		if weight := s.weightIn(groups[id], int(row)); weight > 0 {
			all.add(int(row), weight/float64(s.Count))
		}
	}
	return *all
}
