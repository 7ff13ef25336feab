package splitting

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/factor"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
)

// system minimises xᵀDx/2 - g·x + ‖A·x - t‖²/2 in the norm of W, for diagonal D and W, where A is
// all the operators, one above another.
type system interface {
	// factor takes the diagonals, which must not change until the next call, and reports success.
	factor(d, w []float64) bool
	// solve turns g into x. t holds the first rows of the target, whose others are 0, and becomes those of A·x.
	// With one column, excess may be given for those of W(A·x - t).
	solve(g, t, excess []float64, cols int)
	// work is that of a factor, and of a solve with one column.
	work() (factor, solve float64)
}

// newSystem chooses the cheapest factor, and is nil if none fits. It also returns A. definite says
// that D is not just a small ridge.
func newSystem(f *form, mapped []*term, definite bool) (system, kernel.Matrix) {
	n, rows, stored := f.Size/f.Cols, 0, 0
	parts := make([]kernel.Matrix, len(mapped))
	for i, t := range mapped {
		if dense := linop.DenseOf(t.a); dense != nil {
			parts[i] = dense
		} else if entries := instance.EntriesOf(t.a); entries != nil {
			parts[i] = entries
		} else {
			return nil, nil
		}
		rows, stored = rows+t.rows(), stored+parts[i].Stored()
	}
	side := n
	if definite {
		side = min(n, rows)
	}
	fits := side*side <= mostFactored && f.HasRoomFor(16*float64(side*side+rows*n))
	if fits && float64(stored) >= denseShare*float64(rows)*float64(n) {
		a := stackDense(parts, rows, n)
		if side < n {
			return &byRows{denseFactor: newDenseFactor(a, side, f.Team)}, a
		}
		return &byColumns{newDenseFactor(a, side, f.Team)}, a
	}
	a, room := stackSparse(parts, n), mostFactored
	for room > n && !f.HasRoomFor(16*float64(room)) {
		room /= 2
	}
	normal, ok := factor.Analyze(n, []*kernel.CSR{a}, room)
	if !ok {
		return nil, nil
	}
	return &sparseSystem{a: a, normal: normal, all: kernel.RowNumbers(rows)}, a
}

func stackDense(parts []kernel.Matrix, rows, n int) *kernel.Dense {
	if a, ok := parts[0].(*kernel.Dense); ok && len(parts) == 1 {
		return a
	}
	a, next := &kernel.Dense{Rows: rows, Cols: n, Data: make([]float64, rows*n)}, 0
	eachRow(parts, func(index []int32, values []float64) {
		if row := a.Data[next*n:][:n]; index == nil {
			copy(row, values)
		} else {
			kernel.SparseAxpy(1, index, values, row)
		}
		next++
	})
	return a
}

func stackSparse(parts []kernel.Matrix, n int) *kernel.CSR {
	if a, ok := parts[0].(*kernel.CSR); ok && len(parts) == 1 {
		return a
	}
	a, all := kernel.NewCSR(n, 0), kernel.RowNumbers(n)
	eachRow(parts, func(index []int32, values []float64) {
		if index == nil {
			index = all
		}
		a.AppendRow(index, values)
	})
	return a
}

// eachRow visits the rows of dense and CSR matrices, which need no room to show one.
func eachRow(parts []kernel.Matrix, visit func(index []int32, values []float64)) {
	for _, part := range parts {
		rows, _ := part.Dims()
		for i := range rows {
			visit(part.Row(i, nil))
		}
	}
}

// scaleRows writes each row of x times its factor.
func scaleRows(dst, factors, x []float64, cols int) {
	if cols == 1 {
		kernel.Mul(dst, factors, x)
		return
	}
	for i := range len(dst) / cols {
		kernel.Scale(dst[i*cols:][:cols], factors[i], x[i*cols:])
	}
}

// solveNormal is solve through the normal equations, whose matrix invert undoes.
func solveNormal(a kernel.Matrix, all []int32, w, g, t, excess []float64, cols int, invert func()) {
	rows := all[:len(t)/cols]
	if scaleRows(t, w, t, cols); len(rows) > 0 {
		a.Accumulate(g, t, cols, rows)
	}
	kernel.Scale(excess, -1, t)
	if invert(); len(rows) > 0 {
		a.Margins(t, g, cols, rows)
	}
	kernel.MulAdd(excess, w, t)
}

// sparseSystem has a banded or sparse factor of D + AᵀWA.
type sparseSystem struct {
	a      *kernel.CSR
	normal *factor.Normal
	all    []int32
	w      []float64
}

func (s *sparseSystem) factor(d, w []float64) bool {
	s.w = w
	return hessian.Definite(func(ridge float64) bool {
		raised := slices.Clone(d)
		if ridge > 0 {
			s.a.ColumnSquares(raised, w)
			kernel.Combine(raised, ridge, raised, 1+ridge, d)
		}
		return s.normal.Factor(raised, [][]float64{w})
	})
}

func (s *sparseSystem) solve(g, t, excess []float64, cols int) {
	solveNormal(s.a, s.all, s.w, g, t, excess, cols, func() { s.normal.Solve(g, cols) })
}

func (s *sparseSystem) work() (factor, solve float64) {
	factor, solve = s.normal.Work()
	return factor/20 + 3*solve, solve/2 + 2*float64(s.a.Stored())
}
