package sadmm

import "github.com/admmhost/admmhost/sdk/method"

// metric is the matrix M in which x2 takes its step: curvature·P for the sum, plus a bound on the
// penalty's Hessian. The published methods have P = I.
type metric interface {
	// set prepares steps for the sum's curvature and the penalty factor·β.
	set(curvature, factor float64)
	// step writes prox(from - M⁻¹·gradient). It may overwrite gradient.
	step(dst, from, gradient method.Vector)
	// whiten multiplies v by P⁻¹.
	whiten(v []float64)
	// typical is the size of P's diagonal.
	typical() float64
}

// scalarMetric is the paper's step2.
type scalarMetric struct {
	*stepper
	length float64
}

func (m *scalarMetric) set(curvature, factor float64) {
	m.length = 1 / (curvature + m.penaltyCurvature(factor))
}

func (m *scalarMetric) step(dst, from, gradient method.Vector) {
	dst.Combine(1, from, -m.length, gradient)
	if m.H2 != nil {
		m.prox(m.H2, dst.Slice(0, m.Weights), m.length)
	}
}

func (m *scalarMetric) whiten([]float64) {}
func (m *scalarMetric) typical() float64 { return 1 }
