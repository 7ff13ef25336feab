package solver

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// measures are the parts of the objective and of the constraint at one point.
type measures struct {
	penalties float64 // everything but the sum
	violation float64
	// slack is λᵀr over the constraints: to first order, what meeting them would cost.
	slack float64
}

// projectionStep makes a prox a projection onto its function's domain.
const projectionStep = 0x1p-300

// measure judges a finished point. Where the weights determine x1, it sets x1 from them.
func (in *instance) measure(it iterate) measures {
	var m measures
	if in.H2 != nil {
		m.penalties = in.H2.Value(it.x2[:in.weights], in.cols)
	}
	for i := range in.blocks {
		b := &in.blocks[i]
		x1 := b.x1.of(it.x1)
		if b.constrains() {
			violation, slack := in.violation(b, it)
			m.violation, m.slack = max(m.violation, violation), m.slack+slack
		} else {
			in.image(x1, b, it.x2)
		}
		if b.H1 != nil {
			m.penalties += b.H1.Value(x1, in.cols)
		}
		if b.F1 != nil {
			m.penalties += b.F1.Eval(make([]float64, len(x1)), x1, in.cols)
		}
	}
	return m
}

// violation returns the relative size of the block's residual r, and λᵀr. The floor keeps a
// constraint such as A·w = 0, all of whose terms vanish, within reach, even where w does.
func (in *instance) violation(b *block, it iterate) (relative, slack float64) {
	x1, dual := b.x1.of(it.x1), b.dual.of(it.dual)
	r, a1 := make([]float64, len(dual)), make([]float64, len(dual))
	in.image(r, b, it.x2)
	if b.penalty {
		b.H1.Prox(x1, r, in.cols, projectionStep)
	}
	b.A1.Apply(a1, x1, in.cols)
	size := max(norm(it.x2[:in.weights]), math.Sqrt(in.atZero/kernel.Sum(in.stiffness())))
	scale := max(norm(a1), norm(b.B), 1e-3*b.A2.Norm()*size)
	kernel.Axpy(1, a1, r)
	if residual := norm(r); residual != 0 {
		relative = residual / max(scale, residual)
	}
	return relative, kernel.Dot(dual, r)
}
