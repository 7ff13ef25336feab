// Package formula turns a Go expression in z and y into vector programs for its value and its
// first two derivatives in z.
package formula

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/kernel"
)

// Formula is a compiled expression. Its methods are safe for concurrent use and do not allocate.
type Formula struct {
	graph                   *graph
	value, slope, curvature term
	programs                struct{ value, slope, both, curvature *program }
}

// Compile parses and differentiates text, in which the parameters' names stand for their values.
func Compile(text string, parameters map[string]float64) (*Formula, error) {
	g := newGraph()
	value, err := parse(g, text, parameters)
	if err != nil {
		return nil, err
	}
	f := &Formula{graph: g, value: value, slope: g.derivative(value)}
	f.curvature = g.derivative(f.slope)
	if f.slope.scale == 0 {
		return nil, errors.New("it does not depend on z, the model's prediction")
	}
	f.programs.value, f.programs.slope = compile(f.value), compile(f.slope)
	f.programs.both, f.programs.curvature = compile(f.value, f.slope), compile(f.curvature)
	return f, nil
}

// Eval writes the value and the derivative at each pair of z and y. Either may be nil.
func (f *Formula) Eval(value, slope, z, y []float64) {
	switch {
	case value != nil && slope != nil:
		f.programs.both.run(z, y, value, slope)
	case value != nil:
		f.programs.value.run(z, y, value)
	case slope != nil:
		f.programs.slope.run(z, y, slope)
	}
}

// Curvature writes the second derivative at each pair of z and y.
func (f *Formula) Curvature(dst, z, y []float64) { f.programs.curvature.run(z, y, dst) }

// Quadratic reports whether the second derivative is the same for every z and y.
func (f *Formula) Quadratic() bool { return f.curvature.constant() }

// OfMargin reports whether the formula depends on z and y only through their product, as a
// loss for two classes does.
func (f *Formula) OfMargin() bool {
	z, y := []float64{0.3, -0.7, 1.9, -0.2, 0.6, 2.1}, []float64{1.7, 0.4, -0.6, -2.3, -1, 1.3}
	apart, together := make([]float64, len(z)), make([]float64, len(z))
	f.Eval(apart, nil, z, y)
	kernel.Mul(z, z, y)
	f.Eval(together, nil, z, ones()[:len(z)])
	return floats.EqualApprox(apart, together, 1e-12) && slices.Min(apart) < slices.Max(apart)
}

// OfResidual reports whether the formula depends only on z - y, judged at every size of both.
func (f *Formula) OfResidual() bool {
	var z, y, residual []float64
	for size := 0x1p-40; size < 0x1p40; size *= 8 {
		for _, sign := range []float64{-1, 1} {
			for _, target := range []float64{-3 * size, size / 4, 1024 * size} { // so that z - y is exact
				z, y, residual = append(z, target+sign*size), append(y, target), append(residual, sign*size)
			}
		}
	}
	apart, together := make([]float64, len(z)), make([]float64, len(z))
	f.Eval(apart, nil, z, y)
	f.Eval(together, nil, residual, make([]float64, len(z)))
	return floats.Same(apart, together)
}

// LeastAtTarget reports whether the slope is 0 at z = y, for targets of several sizes at which the
// formula is defined.
func (f *Formula) LeastAtTarget() bool {
	y := []float64{-30, -1.7, -0.2, 0.03, 0.4, 0.9, 2.3, 50}
	slope, curvature, tried := make([]float64, len(y)), make([]float64, len(y)), false
	f.Eval(nil, slope, y, y)
	f.Curvature(curvature, y, y)
	for i, target := range y {
		if math.Abs(slope[i]) > 1e-9*math.Abs(target*curvature[i]) {
			return false
		}
		tried = tried || finite(slope[i])
	}
	return tried
}
