package answer

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/internal/taut"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/prox"
)

// findBreaks records the knots or the pieces of a penalty on differences, and passes over any other.
func (a *Answer) findBreaks(s *report.Structure, t term) {
	order, positions := differences(t.operator)
	if _, plain := linop.Multiple(t.operator); plain {
		if _, isVariation := t.Function.(taut.Penalty); !isVariation {
			return
		}
		order = 1
	} else if !a.zeroes(t.Function) {
		return
	}
	switch {
	case order == 1:
		s.Jumps = a.breaks(a.jumps(positions))
		s.Pieces = new(len(s.Jumps.Rows) + 1)
	case order > 1:
		s.Knots = a.breaks(a.knots(t, order, positions))
	default:
		if edges := edgesOf(t.operator); edges != nil {
			s.Pieces, s.Jumps = new(a.countPieces(edges)), nil
		}
	}
}

// zeroes reports whether a function brings entries to 0 exactly, as a ridge penalty does not.
func (a *Answer) zeroes(h prox.Function) bool {
	separable, ok := h.(prox.Separable)
	return !ok || h.Traits().Constraint || separable.Entry(0, a.Model.Outputs).L1 > 0
}

// differences gives the order of an operator that takes them along a line, or 0, and the positions if those are uneven.
func differences(op linop.Operator) (order int, positions []float64) {
	switch atom := unscaled(op); atom.Name {
	case "chain":
		return 1, nil
	case "diff":
		return atom.Ints[0][1], nil
	case "diff-at":
		return atom.Ints[0][0], atom.Floats[0]
	}
	return 0, nil
}

func unscaled(op linop.Operator) spec.Atom {
	atom := op.Spec()
	for atom.Name == "scaled" {
		atom = atom.Parts[0]
	}
	return atom
}

// Rising lists so many rows by their positions, which may be nil.
func Rising(positions []float64, rows int) []int32 {
	rising := kernel.RowNumbers(rows)
	if positions != nil {
		slices.SortStableFunc(rising, func(i, j int32) int { return cmp.Compare(positions[i], positions[j]) })
	}
	return rising
}

// tied needs no tolerance, since the solver's finishing step makes tied weights equal.
func (a *Answer) tied(i, j int) bool {
	w, cols := a.Point.Weights, a.Model.Outputs
	return slices.Equal(w[i*cols:][:cols], w[j*cols:][:cols])
}

// jumps lists the first row of each piece but the first.
func (a *Answer) jumps(positions []float64) (rows []int) {
	rising := Rising(positions, a.Model.Rows)
	for k := 1; k < len(rising); k++ {
		if !a.tied(int(rising[k-1]), int(rising[k])) {
			rows = append(rows, int(rising[k]))
		}
	}
	return rows
}

// knots lists the middle row of each difference that is not 0.
func (a *Answer) knots(t term, order int, positions []float64) (rows []int) {
	floor := max(a.negligible(t, t.at), rounding*t.operator.Norm()*kernel.MaxAbs(a.Point.Weights))
	rising, cols := Rising(positions, a.Model.Rows), a.Model.Outputs
	largest := kernel.MaxAbs(t.at)
	for k := range len(t.at) / cols {
		for i := k * cols; i < (k+1)*cols; i++ {
			if size := math.Abs(t.at[i]); size > floor && size > largest*t.room(i, cols) {
				rows = append(rows, int(rising[k+(order+1)/2]))
				break
			}
		}
	}
	return rows
}

// room is the share of an l1 penalty's strength that an entry's multiplier leaves unused, or 0 under
// another penalty. At the optimum either it or the entry is 0, so near there the smaller is taken to be.
func (t term) room(i, cols int) float64 {
	separable, ok := t.Function.(prox.Separable)
	if !ok || t.Traits().Constraint {
		return 0
	}
	return 1 - math.Abs(t.dual[i])/separable.Entry(i, cols).L1
}

func (a *Answer) breaks(rows []int) *report.Breaks {
	const mostListed = 1000
	b := &report.Breaks{Count: len(rows), Rows: rows, Axis: cmp.Or(a.TimeName, "row")}
	if a.Model.Kind == model.Linear {
		b.Axis = "feature"
	}
	for _, row := range rows[:min(len(rows), mostListed)] {
		b.At = append(b.At, report.Float(a.Time(row)))
	}
	return b
}

// edgesOf gives the pairs of rows that an operator subtracts, or nil if it does anything else.
func edgesOf(op linop.Operator) iter.Seq2[int, int] {
	count, _ := op.Dims()
	var edge func(k int) (from, to int)
	if grid, ok := op.(taut.Operator); ok && grid.Grid().Factor != 0 {
		edge = grid.Grid().Edge
	} else if m := incidence(op); m != nil {
		edge = func(k int) (from, to int) { return int(m.Index[2*k]), int(m.Index[2*k+1]) }
	} else {
		return nil
	}
	return func(yield func(int, int) bool) {
		for k := range count {
			if !yield(edge(k)) {
				return
			}
		}
	}
}

// incidence gives an operator's entries if each row has two that cancel.
func incidence(op linop.Operator) *kernel.CSR {
	// A picture's gradient is large, and has empty rows.
	if atom := op.Spec(); atom.Name == "gradient" || atom.HasCall() {
		return nil
	}
	m := op.Entries()
	for i := 0; m != nil && i < m.Rows; i++ {
		if _, values := m.Row(i, nil); len(values) != 2 || values[0] != -values[1] {
			return nil
		}
	}
	return m
}

// countPieces counts the connected sets of equal rows.
func (a *Answer) countPieces(edges iter.Seq2[int, int]) int {
	parent, pieces := kernel.RowNumbers(a.Model.Rows), a.Model.Rows
	root := func(i int32) int32 {
		for parent[i] != i {
			parent[i] = parent[parent[i]]
			i = parent[i]
		}
		return i
	}
	for from, to := range edges {
		if i, j := root(int32(from)), root(int32(to)); i != j && a.tied(from, to) {
			parent[j], pieces = i, pieces-1
		}
	}
	return pieces
}
