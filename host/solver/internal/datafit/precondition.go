package datafit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
)

// Preconditioner replaces v by about its product with the inverse of the Hessian plus a ridge.
type Preconditioner func(v []float64)

// Preconditioner factors each output's Hessian on the shorter side of the data, features or rows.
// It leaves out what couples the outputs, and is nil if a factor cannot be made.
func (h *Hessians) Preconditioner(r Request, ridge []float64) Preconditioner {
	if h.f.wide() {
		return h.f.rowPreconditioner(r, ridge)
	}
	return h.featurePreconditioner(r, ridge)
}

// PreconditionerCost gives the work of making one and of applying it, and the numbers that it holds.
func (f *Linear) PreconditionerCost() (build, apply, numbers float64) {
	side, terms, factors := f.Height(), min(float64(f.Count), preconditionerSample*termsPerEntry*float64(f.Height())), float64(f.Width)
	if f.Loss.Traits().Quadratic {
		factors = 1
	}
	if terms *= factors / 2; f.wide() { // the sample is in single precision, and one Gram matrix of the rows serves every output
		side, terms, apply = f.Count, float64(f.Features), f.Work()
	}
	square := float64(side) * float64(side)
	build = terms*(square/50+2*float64(side)) + factors*(hessian.CholeskyWork(side)+10*square) + f.Work()
	return build, apply + float64(f.Width)*square/4, (factors + 1) * square
}

func (d *Dataset) wide() bool { return d.Count < d.Features && d.Peers == nil }

func (h *Hessians) featurePreconditioner(r Request, ridge []float64) Preconditioner {
	f := h.f
	for c := range int32(f.Width) {
		for _, i := range f.firstOutput() {
			r.Set = append(r.Set, i+c)
		}
	}
	r.SampleSize, r.Uncoupled, h.leverage = preconditionerSample, true, leverage{}
	blocks := h.dense(r).H.(hessian.Factorable)
	if !blocks.Factor(linop.Identity(len(ridge)).Entries(), kernel.Gather(ridge, r.Set)) {
		return nil
	}
	byOutput := make([]float64, len(ridge))
	return func(v []float64) {
		kernel.Transpose(byOutput, v, f.Height(), f.Width)
		blocks.Solve(byOutput)
		kernel.Transpose(v, byOutput, f.Width, f.Height())
	}
}

// rowPreconditioner uses Woodbury's formula. With the ridge's inverse M and the curvatures' roots R,
// the inverse is M - M·Xᵀ·R·(I + R·X·M·Xᵀ·R)⁻¹·R·X·M.
func (f *Linear) rowPreconditioner(r Request, ridge []float64) Preconditioner {
	n, width := f.Held, f.Width
	roots := f.Curvature.diagonals(nil, r.Damping)
	f.Weigh(roots, f.All)
	kernel.Scale(roots, 1/float64(n), roots)
	inverse := kernel.Gather(ridge, f.firstOutput())
	if f.Intercept { // which has no ridge, and is given one far below its curvature
		inverse[f.Features] = min(kernel.LeastPositive(inverse), 1e-3*kernel.Sum(roots)/float64(width))
	}
	kernel.Reciprocal(inverse, inverse, 0)
	for i, curvature := range roots {
		roots[i] = math.Sqrt(max(curvature, 0))
	}
	gram := f.rowGram(inverse)
	var byOutput []float64
	var factors [][]float64
	for c, root := range f.byOutput(roots, &byOutput) {
		if c > 0 && f.Loss.Traits().Quadratic {
			factors = append(factors, factors[0])
			continue
		}
		factor := make([]float64, n*n)
		if !hessian.Definite(func(share float64) bool {
			for i := range n {
				line := factor[i*n:][i:n]
				kernel.Mul(line, gram[i*(n+1):], root[i:])
				kernel.Scale(line, root[i], line)
				line[0]++
			}
			return hessian.Cholesky(factor, n, share, r.Team)
		}) {
			return nil
		}
		factors = append(factors, factor)
	}
	back := make([]float64, len(ridge))
	byOutput = make([]float64, n*width)
	return func(v []float64) {
		matrix.ScaleRows(v, v, inverse)
		z := f.Margins(v)
		kernel.Mul(z, z, roots)
		kernel.Transpose(byOutput, z, n, width)
		for c, factor := range factors {
			kernel.CholeskySolve(factor, n, byOutput[c*n:][:n], 1)
		}
		kernel.Transpose(z, byOutput, width, n)
		kernel.Mul(z, z, roots)
		f.products.SumRows(back, z)
		matrix.ScaleRows(back, back, inverse)
		kernel.Axpy(-1, back, v)
	}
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
		hessian.AddGram(gram, rows, spread)
		return gram
	}
	centre, unit := d.Centres(), make([]float64, d.Features)
	for j := range unit {
		unit[j] = d.ScaleOf(j) * math.Sqrt(weights[j])
	}
	d.Divide(d.Features, gram, func(_ *matrix.Worker, gram []float64, from, to int) {
		panel, values := make([]float64, n*panelRows), make([]float64, panelRows)
		for ; from < to; from += panelRows {
			depth := min(panelRows, to-from)
			for i := range n {
				kernel.Standardize(panel[i*depth:][:depth], 1, d.Rows().(kernel.DenseMatrix).Part(i, from, values[:depth]), centre[from:], unit[from:])
			}
			kernel.GramColumns(gram, n, n, 1, panel, depth)
		}
	})
	if d.Intercept {
		floats.AddConst(weights[d.Features], gram)
	}
	return gram
}
