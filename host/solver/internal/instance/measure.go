package instance

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

// Measures are the parts of the objective and of the constraint at one point.
type Measures struct {
	Penalties float64 // everything but the sum
	Violation float64
	// Slack is λᵀr over the constraints: to first order, what meeting them would cost.
	Slack float64
}

// ProjectionStep makes a prox a projection onto its function's domain.
const ProjectionStep = 0x1p-300

// Measure evaluates a finished point. Where the weights determine x1, it sets x1 from them.
func (in *Instance) Measure(it Iterate) Measures {
	var m Measures
	if in.H2 != nil {
		m.Penalties = in.value(in.H2, it.X2[:in.Weights])
	}
	for i := range in.Blocks {
		b := &in.Blocks[i]
		x1 := b.X1.Of(it.X1)
		if b.Constrains() {
			violation, slack := in.violation(b, it)
			m.Violation, m.Slack = max(m.Violation, violation), m.Slack+slack
		} else {
			in.Image(x1, b, it.X2)
		}
		if b.H1 != nil {
			m.Penalties += in.value(b.H1, x1)
		}
		if b.F1 != nil {
			m.Penalties += b.F1.Eval(make([]float64, len(x1)), x1, in.Cols)
		}
	}
	return m
}

// value is h(x), on the data's threads if h can use them.
func (in *Instance) value(h prox.Function, x []float64) float64 {
	if shared, ok := h.(interface {
		ValueWith(team *kernel.Team, x []float64, cols int) float64
	}); ok && in.Linear != nil {
		return shared.ValueWith(in.Linear.Team, x, in.Cols)
	}
	return h.Value(x, in.Cols)
}

// violation returns the relative size of the block's residual r, and λᵀr. The floor keeps a
// constraint such as A·w = 0, all of whose terms vanish, within reach, even where w does.
func (in *Instance) violation(b *Block, it Iterate) (relative, slack float64) {
	x1, dual := b.X1.Of(it.X1), b.Dual.Of(it.Dual)
	if _, bounds := b.H1.(prox.Separable); bounds && b.Identity { // which most methods never leave
		if b.H1.Prox(x1, it.X2[:in.Weights], in.Cols, ProjectionStep); slices.Equal(x1, it.X2[:in.Weights]) {
			return 0, 0
		}
	}
	r, a1 := make([]float64, len(dual)), make([]float64, len(dual))
	in.Image(r, b, it.X2)
	if b.Penalty {
		b.H1.Prox(x1, r, in.Cols, ProjectionStep)
	}
	b.A1.Apply(a1, x1, in.Cols)
	size := max(kernel.Norm(it.X2[:in.Weights]), math.Sqrt(in.AtZero/kernel.Sum(in.Diagonal())))
	scale, floor := max(kernel.Norm(a1), kernel.Norm(b.B)), 1e-3*b.A2.Norm()*size
	if floor > scale && b.Penalty && !in.actsAsCone(b, r, x1) { // a set with a size of its own, such as a small ball
		floor *= 1e-3
	}
	scale = max(scale, floor)
	kernel.Axpy(1, a1, r)
	if residual := kernel.Norm(r); residual != 0 {
		relative = residual / max(scale, residual)
	}
	return relative, kernel.Dot(dual, r)
}

// actsAsCone reports whether doubling a point doubles its projection onto the block's set.
func (in *Instance) actsAsCone(b *Block, point, projection []float64) bool {
	doubled := make([]float64, len(point))
	kernel.Scale(doubled, 2, point)
	b.H1.Prox(doubled, doubled, in.Cols, ProjectionStep)
	kernel.Axpy(-2, projection, doubled)
	return kernel.Norm(doubled) <= kernel.Norm(projection)/2
}

// Image writes A2·x2 - b.
func (in *Instance) Image(dst []float64, b *Block, x2 []float64) {
	b.A2.Apply(dst, x2[:in.Weights], in.Cols)
	if b.B != nil {
		kernel.Axpy(-1, b.B, dst)
	}
}
