package barrier

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/explicit"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// smoothLoss is a loss that is taken as it is.
type smoothLoss struct {
	unconstrained
	*explicit.Term
	// typical is the curvature that damping is a share of, or 0 for an atom, which has no straight part.
	typical float64
	step    float64 // in a margin, for differences
	scratch []float64
}

func newSmoothLoss(t *explicit.Term, objective, margin float64) *smoothLoss {
	l := &smoothLoss{Term: t, step: 1e-5 * margin, scratch: make([]float64, t.To-t.From)}
	if _, atom := t.Loss.(loss.Dual); (!atom || t.Loss.Spec().HasCall()) && !t.Loss.Traits().Quadratic {
		l.typical = objective / (margin * margin)
	}
	return l
}

func (l *smoothLoss) addGradient(dual, image []float64, _ float64) {
	l.Loss.Eval(nil, l.Of(dual), l.Of(image), l.Y, l.Cols)
	l.Weigh(l.Of(dual))
}

func (l *smoothLoss) addHessian(h *explicit.Hessian, image []float64, s smoothing) {
	z, floor := l.Of(image), s.damping*l.typical
	coupling := l.Loss.Traits().Coupling
	if coupling == loss.Opaque {
		l.addByDifferences(h, z, floor)
		return
	}
	l.Loss.Curvature(l.scratch, z, l.Y, l.Cols)
	for i, share := range l.Share {
		first, c := l.From+i*l.Cols, l.scratch[i*l.Cols:][:l.Cols]
		if coupling == loss.Simplex {
			addSimplex(h, first, c, share)
			continue
		}
		for k, curvature := range c {
			h.Root.Put(first+k, 1)
			h.EndRow(share * (curvature + floor))
		}
	}
}

// addSimplex adds a triangular root of share·(diag(p) - ppᵀ), for probabilities p.
func addSimplex(h *explicit.Hessian, first int, p []float64, share float64) {
	after := 0.0
	for k, own := range slices.Backward(p) {
		if after > 0 {
			h.Root.Put(first+k, 1)
			for j := k + 1; j < len(p); j++ {
				h.Root.Put(first+j, -p[j]/after)
			}
			h.EndRow(share * own * after / (own + after))
		}
		after += own
	}
}

// addByDifferences moves one output at a time, in all rows at once.
func (l *smoothLoss) addByDifferences(h *explicit.Hessian, z []float64, floor float64) {
	k := l.Cols
	blocks, moved, slopes := make([]float64, len(z)*k), slices.Clone(z), make([]float64, len(z))
	for c := range k {
		for _, side := range []float64{1, -1} {
			for i := c; i < len(z); i += k {
				moved[i] = z[i] + side*l.step
			}
			l.Loss.Eval(nil, slopes, moved, l.Y, k)
			for i := c; i < len(z); i += k {
				kernel.Axpy(side/(2*l.step), slopes[i-c:][:k], blocks[i*k:][:k])
				moved[i] = z[i]
			}
		}
	}
	for i, share := range l.Share {
		block := blocks[i*k*k:][:k*k]
		addRoot(h, l.From+i*k, block, share, slices.Repeat([]float64{differenceNoise * kernel.MaxAbs(block)}, k))
		addFloors(h, l.From+i*k, slices.Repeat([]float64{share * floor}, k))
	}
}
