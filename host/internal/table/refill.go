package table

import (
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// Refill is FilledWith without the copy, where the matrix allows that. It writes the means into t's own
// gaps, so nobody else may read t's matrix until restore has been called.
func (t *Table) Refill(means []float64) (filled *Table, restore func()) {
	values, places := t.gapPlaces(means)
	if places == nil {
		return t.FilledWith(means), func() {}
	}
	write := func(means []float64) {
		for k, place := range places {
			values[place] = means[t.gaps.cells[k]%t.Schema.Features]
		}
	}
	write(means)
	shared := *t
	shared.gaps, shared.Schema.Means = &gaps{cells: t.gaps.cells, means: means}, means
	shared.borrowed, shared.held = true, resources{}
	return &shared, func() { write(t.gaps.means) }
}

// gapPlaces finds the gaps among the matrix's values. It gives nil unless writing the means there makes
// the very matrix that FilledWith would.
func (t *Table) gapPlaces(means []float64) (values []float64, places []int) {
	if t.gaps == nil || t.borrowed || t.Mapped || t.Schema.Normalized {
		return nil, nil
	}
	switch x := t.X.(type) {
	case *kernel.Dense:
		return x.Data, t.gaps.cells
	case *kernel.CSR:
		for _, cell := range t.gaps.cells {
			i, j := cell/x.Cols, cell%x.Cols
			k, stored := slices.BinarySearch(x.Index[x.Start[i]:x.Start[i+1]], int32(j))
			if !stored || means[j] == 0 {
				return nil, nil
			}
			places = append(places, x.Start[i]+k)
		}
		return x.Value, places
	}
	return nil, nil
}
