package datafit

import (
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
	blocks := h.f.Dense(r).H.(hessian.Factorable)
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
