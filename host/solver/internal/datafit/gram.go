package datafit

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// gramScratch is one thread's space for Gram matrices.
type gramScratch struct {
	all   terms // of an exact Hessian
	index []int32
	value []float64
	panel []float64
}

// layout says where a group's terms take their entries from.
type layout struct {
	features     []int32
	leading      int   // features that are the data's first, in order
	runs         []run // of the other features that are stored: all but the intercept
	centre, unit []float64
	// places holds, for each part of a group on sparse data, each column's place in the term,
	// counted back from its end. The columns that are left out share the place past the end, 0.
	places [][]int32
}

type run struct{ from, to int }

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
	for l.leading < min(len(l.features), s.Features) && int(l.features[l.leading]) == l.leading {
		l.leading++
	}
	first := 0
	for _, p := range g {
		if stored, _ := slices.BinarySearch(p.features, int32(s.Features)); first+stored > l.leading {
			l.runs = append(l.runs, run{max(first, l.leading), first + stored})
		}
		first += len(p.features)
	}
	return l
}

// outerSum writes the upper triangle of the weighted sum of the outer products of a group's terms,
// with every part taken positive. h may have only the first rows, unless the products are sparse.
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
			newTermReader(s.Design, w, scratch, l, t).addRounded(h)
		default:
			newTermReader(s.Design, w, scratch, l, t).addPanels(h)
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
	for a := range len(h) / len(scale) {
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

// termReader gives some terms as dense rows in a layout's columns, centred.
type termReader struct {
	*layout
	terms
	d       *matrix.Design
	w       *matrix.Worker
	scratch *gramScratch
}

func newTermReader(d *matrix.Design, w *matrix.Worker, scratch *gramScratch, l *layout, t terms) *termReader {
	scratch.value = kernel.Sized(scratch.value, len(l.features)+1)
	clear(scratch.value) // the intercept's entry stays 0
	return &termReader{l, t, d, w, scratch}
}

// addPanels adds the terms' outer products to h.
func (r *termReader) addPanels(h []float64) {
	size := len(r.features)
	r.scratch.panel = kernel.Sized(r.scratch.panel, min(panelRows, len(r.rows))*size)
	for done := 0; done < len(r.rows); done += panelRows {
		count := min(panelRows, len(r.rows)-done)
		for k := range count {
			readTerm(r, r.scratch.panel[k*size:][:size], done+k, kernel.Standardize)
		}
		kernel.GramRows(h, size, len(h)/size, size, 1, r.scratch.panel, size, count, 1)
	}
}

// addRounded is addPanels in a lower precision.
func (r *termReader) addRounded(h []float64) {
	source := func(dst []float32, k, _ int) { readTerm(r, dst, k, kernel.Standardize32) }
	kernel.RoundedGram(h, len(h)/len(r.features), len(r.features), len(r.rows), source)
}

// readTerm writes the k-th term, times the root of its weight.
func readTerm[T float32 | float64](r *termReader, dst []T, k int, standardize func(dst []T, a float64, x, centre, unit []float64)) {
	const ahead = 3 // rows, that cover the latency of memory
	i, next := int(r.rows[k]), int(r.rows[min(k+ahead, len(r.rows)-1)])
	root, picked := math.Sqrt(r.weights[k]), r.scratch.value
	if x, sparse := r.d.Rows().(*kernel.CSR); sparse {
		x.Prefetch(next)
		readSparse(picked, x, r.layout, i)
		standardize(dst, root, picked, r.centre, r.unit)
		return
	}
	_, row := r.d.Row(r.w, i)
	later := row
	if x, stored := r.d.Rows().(*kernel.Dense); stored {
		_, later = x.Row(next, nil)
	}
	kernel.Prefetch(later[:r.leading])
	standardize(dst[:r.leading], root, row, r.centre, r.unit)
	for _, run := range r.runs {
		kernel.Take(picked[run.from:], row, later, r.features[run.from:run.to])
	}
	standardize(dst[r.leading:], root, picked[r.leading:], r.centre[r.leading:], r.unit[r.leading:])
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
