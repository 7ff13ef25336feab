package datafit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// rowFactor solves systems in the Hessian plus a ridge, for data with fewer rows than features. It
// leaves out what couples the outputs. By Woodbury's formula, with the ridge's inverse M and the
// curvatures' roots R, the inverse is M - M·Xᵀ·R·(I + R·X·M·Xᵀ·R)⁻¹·R·X·M.
type rowFactor struct {
	f              *Linear
	inverse, roots []float64
	factors        [][]float64 // one an output, or one for all
	back, byOutput []float64   // storage
}

// factorRows is nil if a factor cannot be made. The ridge must be positive on every weight.
func (f *Linear) factorRows(damping float64, ridge []float64, team *kernel.Team) *rowFactor {
	r := &rowFactor{f: f, inverse: slices.Clone(ridge), roots: f.Curvature.diagonals(nil, damping), back: make([]float64, len(ridge))}
	f.Weigh(r.roots, f.All)
	kernel.Scale(r.roots, 1/float64(f.Held), r.roots)
	// An intercept has no ridge, and is given one far below its curvature.
	floats.AddConst(min(kernel.LeastPositive(ridge), 1e-3*kernel.Sum(r.roots)/float64(f.Width)), r.inverse[f.Features*f.Width:])
	kernel.Reciprocal(r.inverse, r.inverse, 0)
	for i, curvature := range r.roots {
		r.roots[i] = math.Sqrt(max(curvature, 0))
	}
	inverses := make([]float64, len(ridge))
	kernel.Transpose(inverses, r.inverse, f.Height(), f.Width)
	even := slices.Equal(inverses[f.Height():], inverses[:len(ridge)-f.Height()])
	var gram []float64
	for c, root := range f.byOutput(r.roots, &r.byOutput) {
		if c > 0 && even && f.Loss.Traits().Quadratic {
			break
		}
		if c == 0 || !even {
			gram = f.rowGram(inverses[c*f.Height():][:f.Height()])
		}
		factor := factorCapacitance(gram, root, team)
		if factor == nil {
			return nil
		}
		r.factors = append(r.factors, factor)
	}
	return r
}

// factorCapacitance returns the Cholesky factor of I + diag(root)·gram·diag(root), or nil.
func factorCapacitance(gram, root []float64, team *kernel.Team) []float64 {
	n := len(root)
	factor := make([]float64, n*n)
	if !hessian.Definite(func(share float64) bool {
		for i := range n {
			line := factor[i*n:][i:n]
			kernel.Mul(line, gram[i*(n+1):], root[i:])
			kernel.Scale(line, root[i], line)
			line[0]++
		}
		return hessian.Cholesky(factor, n, share, team)
	}) {
		return nil
	}
	return factor
}

func (r *rowFactor) solve(v []float64) {
	f, n := r.f, r.f.Held
	kernel.Mul(v, v, r.inverse)
	z := f.Margins(v)
	if kernel.Mul(z, z, r.roots); len(r.factors) == 1 {
		kernel.CholeskySolve(r.factors[0], n, z, f.Width)
	} else {
		r.byOutput = kernel.Sized(r.byOutput, len(z))
		kernel.Transpose(r.byOutput, z, n, f.Width)
		for c, factor := range r.factors {
			kernel.CholeskySolve(factor, n, r.byOutput[c*n:][:n], 1)
		}
		kernel.Transpose(z, r.byOutput, f.Width, n)
	}
	kernel.Mul(z, z, r.roots)
	f.products.SumRows(r.back, z)
	kernel.AxpyMul(-1, r.inverse, r.back, v)
}

// rowGram returns the upper triangle of X·diag(weights)·Xᵀ.
func (d *Dataset) rowGram(weights []float64) []float64 {
	n := d.Held
	gram := make([]float64, n*n)
	if d.Sparse {
		x, rows := d.Columns.Whole(), make([]matrix.Column, n)
		spread := make([]float64, d.Size())
		for j, weight := range weights {
			spread[j*d.Width] = weight
		}
		for i := range rows {
			rows[i].Index, rows[i].Value = x.Row(i*d.Width, nil)
		}
		new(hessian.ColumnGram).Add(d.Team, gram, rows, spread)
		return gram
	}
	x, centre, unit := d.Rows().(kernel.DenseMatrix), d.Centres(), make([]float64, d.Features)
	for j := range unit {
		unit[j] = d.ScaleOf(j) * math.Sqrt(weights[j])
	}
	d.Divide(d.Features, gram, func(_ *matrix.Worker, gram []float64, from, to int) {
		panel, values := make([]float64, n*panelRows), make([]float64, panelRows)
		for ; from < to; from += panelRows {
			depth := min(panelRows, to-from)
			for i := range n {
				kernel.Standardize(panel[i*depth:][:depth], 1, x.Part(i, from, values[:depth]), centre[from:], unit[from:])
			}
			kernel.GramColumns(nil, gram, n, n, 1, panel, depth)
		}
	})
	if d.Intercept {
		floats.AddConst(weights[d.Features], gram)
	}
	return gram
}
