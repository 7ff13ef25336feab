package datafit

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
)

// Preconditioner replaces v by about its product with the inverse of the Hessian plus a ridge.
type Preconditioner func(v []float64)

// Preconditioner factors each output's Hessian on the shorter side of the data, features or rows.
// It leaves out what couples the outputs, and is nil if a factor cannot be made.
func (h *Hessians) Preconditioner(r Request, ridge []float64) Preconditioner {
	if h.f.wide() {
		if factor := h.f.factorRows(r.Damping, ridge, r.Team); factor != nil {
			return factor.solve
		}
		return nil
	}
	return h.featurePreconditioner(r, ridge)
}

// PreconditionerCost gives the work of making one and of applying it, and the numbers that it holds.
func (f *Linear) PreconditionerCost() (build, apply, numbers float64) {
	side, factors := float64(f.Height()), float64(f.Width)
	if f.Loss.Traits().Quadratic {
		factors = 1
	}
	if f.wide() { // one Gram matrix of the rows serves every output
		side = float64(f.Count)
		build = float64(f.Features)*(side*side/50+2*side) + factors*(hessian.CholeskyWork(f.Count)+10*side*side) + f.Work()
		return build, f.Work() + float64(f.Width)*side*side/4, (factors + 1) * side * side
	}
	terms := min(float64(f.Count), preconditionerSample*termsPerEntry*side)
	build = factors*(terms*(side*side/roundedSpeed+side)+hessian.CholeskyWork(f.Height())+2*side*side) + 10*side*side + f.Work()
	return build, float64(f.Width) * side * side / 8, (factors/4 + 2) * side * side
}

func (d *Dataset) wide() bool { return d.Count < d.Features && d.Peers == nil }

func (h *Hessians) featurePreconditioner(r Request, ridge []float64) Preconditioner {
	f := h.f
	for c := range int32(f.Width) {
		for _, i := range f.firstOutput() {
			r.Set = append(r.Set, i+c)
		}
	}
	r.SampleSize, h.leverage = preconditionerSample, leverage{}
	var solve func(byOutput []float64)
	if ridge := kernel.Gather(ridge, r.Set); f.Width > 1 && !f.Loss.Traits().Quadratic {
		solve = h.factorEachOutput(r, ridge)
	} else if blocks := f.Dense(r).H.(hessian.Factorable); blocks.Factor(linop.Identity(len(ridge)).Entries(), ridge) {
		solve = blocks.Solve
	}
	if solve == nil {
		return nil
	}
	byOutput := make([]float64, len(ridge))
	return func(v []float64) {
		kernel.Transpose(byOutput, v, f.Height(), f.Width)
		solve(byOutput)
		kernel.Transpose(v, byOutput, f.Width, f.Height())
	}
}

// factorEachOutput holds one output's matrix for each thread at a time, and keeps only rounded factors: fresh
// memory for them all would cost as much as the arithmetic. The ridge lies output by output.
func (h *Hessians) factorEachOutput(r Request, ridge []float64) (solve func(byOutput []float64)) {
	f, size := h.f, h.f.Height()
	s, groups := h.newSampler(r, f.Curvature.diagonals(nil, r.Damping)), groupsOf(false, partsOf(f.Design, r.Set))
	s.coupled = false
	s.planDense(r.SampleSize, groups, 0)
	factors := make([]*kernel.Cholesky32, len(groups))
	matrices, _ := kernel.Lines(nil, min(r.Team.Size(), len(groups)), size*size, 0)
	for first := 0; first < len(groups); first += len(matrices) {
		count := min(len(matrices), len(groups)-first)
		for k := range count {
			s.outerSum(matrices[k], groups, first+k)
		}
		r.Team.Each(count, func(k int) {
			for j, by := range ridge[(first+k)*size:][:size] {
				matrices[k][j*(size+1)] += by
			}
			if hessian.Cholesky(matrices[k], size, 10*noise32, nil) {
				factors[first+k] = kernel.NewCholesky32(matrices[k], size)
			}
		})
	}
	if slices.Contains(factors, nil) {
		return nil
	}
	return func(byOutput []float64) {
		r.Team.Each(len(factors), func(c int) { factors[c].Solve(byOutput[c*size:][:size]) })
	}
}
