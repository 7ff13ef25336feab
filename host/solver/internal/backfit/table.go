package backfit

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

const (
	// leastCover is the share of the rows that a run of indicators must cover, for its codes to be read
	// faster than its columns.
	leastCover = 0.25
	// sampleRows are enough to tell most other sparse data from a table, without a pass.
	sampleRows = 256
)

// factor is a run of the design's columns that are indicators, of which each row has at most one.
type factor struct {
	from, to int
	// codes gives each row's column, counted from 1, or 0 for none.
	codes []uint16
	// slot is where its numbers begin in an array by slot, which has one for each code of each factor.
	slot int
}

func (f *factor) of(bySlot []float64) []float64 { return bySlot[f.slot:][:1+f.to-f.from] }

// table is a design that is mostly factors. A code takes a sixth of the memory of a sparse entry.
type table struct {
	*matrix.Design
	factors []factor
	slots   int
	others  []int32 // the columns that are in no factor
	centred []int   // those in one that the design centres
}

// readTable is nil unless most of the design's entries lie in factors.
func readTable(d *matrix.Design) *table {
	x, ok := d.Rows().(*kernel.CSR)
	if !ok || findFactors(x, min(sampleRows, x.Rows)) == nil {
		return nil
	}
	t := &table{Design: d, factors: findFactors(x, x.Rows)}
	if t.factors == nil {
		return nil
	}
	owner, codes := slices.Repeat([]int32{-1}, x.Cols), make([]uint16, len(t.factors)*x.Rows)
	for k := range t.factors {
		f := &t.factors[k]
		f.codes, f.slot, t.slots = codes[k*x.Rows:][:x.Rows], t.slots, t.slots+1+f.to-f.from
		for j := f.from; j < f.to; j++ {
			owner[j] = int32(k)
		}
	}
	d.Pass(nil, func(_ *matrix.Worker, _ []float64, from, to int) {
		for i := from; i < to; i++ {
			for _, j := range x.Index[x.Start[i]:x.Start[i+1]] {
				if k := owner[j]; k >= 0 {
					t.factors[k].codes[i] = uint16(1 + int(j) - t.factors[k].from)
				}
			}
		}
	})
	for j, k := range owner {
		if k < 0 {
			t.others = append(t.others, int32(j))
		} else if d.CentreOf(j) != 0 {
			t.centred = append(t.centred, j)
		}
	}
	d.Columns.Hold(t.others)
	return t
}

// findFactors reads the first rows, and is nil unless half of their entries lie in factors.
func findFactors(x *kernel.CSR, rows int) (factors []factor) {
	// ends is, for each column, the first that cannot be in a run with it: itself, if it is no indicator.
	ends, counts := slices.Repeat([]int32{int32(x.Cols)}, x.Cols), make([]int32, x.Cols)
	for i := range rows {
		index, values := x.Row(i, nil)
		next := int32(x.Cols)
		for k, j := range slices.Backward(index) {
			if counts[j]++; values[k] != 1 {
				next = j
			}
			ends[j], next = min(ends[j], next), j
		}
	}
	covered := 0
	for from := 0; from < x.Cols; {
		to, end, entries := from, min(x.Cols, from+math.MaxUint16), 0
		for ; to < end && int(ends[to]) > to; to++ {
			end, entries = min(end, int(ends[to])), entries+int(counts[to])
		}
		if float64(entries) >= leastCover*float64(rows) {
			factors, covered = append(factors, factor{from: from, to: to}), covered+entries
		}
		from = max(to, from+1)
	}
	if 2*covered < x.Start[rows] {
		return nil
	}
	return factors
}

// centring is what the design's centres take from every margin through the factors.
func (t *table) centring(x []float64) (total float64) {
	for _, j := range t.centred {
		total += t.CentreOf(j) * t.ScaleOf(j) * x[j]
	}
	return total
}

// margins writes every row's at x, without the offsets. It overwrites bySlot.
func (t *table) margins(z, x, bySlot []float64) {
	common := -t.centring(x)
	if t.Intercept {
		common += x[t.Features]
	}
	for _, f := range t.factors {
		effects := f.of(bySlot)
		effects[0] = common
		for j := f.from; j < f.to; j++ {
			effects[1+j-f.from] = common + t.ScaleOf(j)*x[j]
		}
		common = 0
	}
	t.addUpEffects(z, bySlot)
	for _, j := range t.others {
		if c := t.Columns.Of(j); x[j] != 0 {
			c.AddTo(x[j], z)
		}
	}
}

// addUpEffects writes, for each row, the sum of its slots' numbers.
func (t *table) addUpEffects(z, bySlot []float64) {
	t.Pass(nil, func(_ *matrix.Worker, _ []float64, from, to int) {
		clear(z[from:to])
		for group := range slices.Chunk(t.factors, together) {
			addEffects(z[from:to], group, bySlot, from)
		}
	})
}

// addUp writes the sum of v over the rows of each slot.
func (t *table) addUp(bySlot, v []float64) {
	t.Pass(bySlot, func(_ *matrix.Worker, bySlot []float64, from, to int) {
		for group := range slices.Chunk(t.factors, together) {
			addToSums(bySlot, group, v[from:to], from)
		}
	})
}

// gradient writes the sum of the rows, each times its slope. It leaves the slopes' sums in bySlot.
func (t *table) gradient(dst, slopes, bySlot []float64) {
	total := kernel.Sum(slopes)
	t.addUp(bySlot, slopes)
	for _, f := range t.factors {
		for code, sum := range f.of(bySlot)[1:] {
			j := f.from + code
			dst[j] = t.ScaleOf(j) * (sum - t.CentreOf(j)*total)
		}
	}
	for _, j := range t.others {
		c := t.Columns.Of(j)
		dst[j] = c.Dot(slopes)
	}
	if t.Intercept {
		dst[t.Features] = total
	}
}
