package certify

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/kernel"
)

// findForms lists the linear forms along which the multipliers have room on both sides.
func (s *system) findForms() {
	first := 0
	for _, split := range s.Split {
		flat := kernel.NewCSR(0, 0)
		flat.AppendKronecker(split.Entries, s.Cols, kernel.RowNumbers(s.Weights))
		for index, values := range openForms(split, s.dualOf(split), s.Cols) {
			row := map[int32]float64{}
			for k, i := range index {
				s.forms.Put(first+int(i), values[k])
				columns, entries := flat.Row(int(i), nil)
				for at, j := range columns {
					row[j] += values[k] * entries[at]
				}
			}
			for _, j := range slices.Sorted(maps.Keys(row)) {
				s.rows.Put(int(j), row[j])
			}
			s.forms.EndRow()
			s.rows.EndRow()
		}
		first += split.Dual.Len()
	}
	s.forms.Cols = first
}

func openForms(split instance.Penalty, dual []float64, cols int) iter.Seq2[[]int32, []float64] {
	return func(yield func([]int32, []float64) bool) {
		one := func(i int32) { yield([]int32{i}, []float64{1}) }
		if takesAny(split, cols) && split.Terms == nil {
			for i := range dual {
				one(int32(i))
			}
			return
		}
		f, ok := split.H1.(cone.Function)
		if !ok {
			return
		}
		p := cmp.Or(f.Program(split.Dual.Len(), cols), &cone.Program{})
		for k, h := range p.Hinges {
			index, values := p.Forms.Row(k, nil)
			if int(slices.Max(index)) < split.Dual.Len() && (h.Least < 0 && h.Most > 0 || dual[index[0]]*(h.Least+h.Most) > 0) {
				yield(index, values)
			}
		}
		for _, norm := range p.Norms {
			for _, i := range norm.Entries {
				one(i)
			}
		}
	}
}

// weighForms gives each form a share of the loss's curvature along it, and returns the forms with
// a column for each of the entries.
func (s *system) weighForms(curvature []float64, share float64) *kernel.CSR {
	onEntries := kernel.NewCSR(len(s.entries), 0)
	if s.rows.Rows == 0 {
		return onEntries
	}
	onEntries.AppendKronecker(s.rows, 1, kernel.Places(s.entries, len(s.x())))
	typical := cmp.Or(kernel.Sum(curvature)/float64(len(curvature)), 1)
	for row := range onEntries.Rows {
		give := 0.0
		index, values := onEntries.Row(row, nil)
		for k, at := range index {
			own := curvature[at]
			if s.Linear.Sizes.Magnitudes()[int(s.entries[at])/s.Linear.Width] == 0 || own == 0 {
				own = typical
			}
			give += values[k] * values[k] / own
		}
		s.weights = append(s.weights, share/cmp.Or(give, math.Inf(1)))
	}
	return onEntries
}

// splitChanges returns the change that a step makes in each split term's multiplier, or nil for none.
func (s *system) splitChanges(step []float64) (changes [][]float64) {
	if s.rows.Rows == 0 {
		return nil
	}
	along, all := make([]float64, s.rows.Rows), make([]float64, s.forms.Cols)
	s.rows.Multiply(along, step, 1)
	kernel.Mul(along, along, s.weights)
	s.forms.Accumulate(all, along, 1, kernel.RowNumbers(s.forms.Rows))
	for _, split := range s.Split {
		changes, all = append(changes, all[:split.Dual.Len()]), all[split.Dual.Len():]
	}
	return changes
}
