package prox

import (
	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/lowrank"
	"github.com/admmhost/admmhost/internal/spec"
)

// Nuclear is mu times the sum of the singular values, which favours a low rank.
// Its prox costs a Gram matrix of the shorter side, and that matrix's eigenvectors.
func Nuclear(mu float64) Penalty {
	b := base{spec.Numbers("nuclear", mu), spec.NonNegative("prox.Nuclear", "mu", mu), Traits{LowRank: mu > 0, ZeroRows: true}}
	return Penalty{Function: &nuclear{norm{b}, mu}}
}

type nuclear struct {
	norm
	mu float64
}

func (f *nuclear) Value(x []float64, cols int) float64 { return f.mu * lowrank.Nuclear(x, cols) }

// ValueWith is Value for a solver that has threads.
func (f *nuclear) ValueWith(team *kernel.Team, x []float64, cols int) float64 {
	return f.mu * lowrank.NuclearShared(team, x, cols)
}

func (f *nuclear) Prox(dst, v []float64, cols int, step float64) {
	lowrank.Threshold(dst[:len(v)], v, cols, step*f.mu)
}

// ProxWith is Prox for a solver that keeps a Thresholder from step to step.
func (f *nuclear) ProxWith(w *lowrank.Thresholder, dst, v []float64, cols int, step float64) {
	w.Threshold(dst[:len(v)], v, cols, step*f.mu)
}

func (f *nuclear) Shrink(u []float64, cols int) float64 {
	return within(lowrank.Spectral(u, cols), f.mu)
}

func (f *nuclear) Program(_, _ int) *cone.Program { return &cone.Program{Nuclear: f.mu} }
