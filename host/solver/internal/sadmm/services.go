package sadmm

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/sdk/method"
)

// services are the stepper as package sdk/method shows it. They check what a method gives them, since
// the kernels do not, and a panic on another thread could not be explained.
type services struct {
	*stepper
	method method.Method
	from   instance.Iterate

	x      *method.Point
	lambda method.Vector
	growth float64 // the penalty over β

	drawn       []int32
	started     bool
	hasSnapshot bool // of this epoch, and the method's own
}

func newServices(s *stepper, m method.Method, from instance.Iterate) *services {
	v := &services{stepper: s, method: m, from: from, x: s.pointAt(from), lambda: s.vector(s.DualSize), growth: 1}
	s.carry(&v.growth)
	v.lambda.Set(method.VectorOf(from.Dual))
	return v
}

func (v *services) newRun() *method.Run {
	return &method.Run{
		Setup: v, Sum: v, Steps: steps{v}, X: v.x, Lambda: v.lambda, G: v.gradient,
		Terms: v.Fit.Terms(), Batch: v.batch, EpochLength: v.length, Lipschitz: v.lipschitz, Random: rand.New(v.random),
	}
}

func (v *services) Param(name string) float64 {
	declared, ok := v.method.Params[name]
	if !ok {
		panic(fmt.Sprintf("Param(%q) is not declared; Params has [%s]", name, strings.Join(v.method.Params.Names(), ", ")))
	}
	if given, ok := v.given(name); ok {
		return given
	}
	return declared.Default
}

func (v *services) NewPoint() *method.Point {
	v.needStart("NewPoint")
	return v.pointAt(v.from)
}

func (v *services) NewVector(length int) method.Vector {
	v.needStart("NewVector")
	if err := v.Afford("a vector", 8*float64(length), "ask for a shorter one"); err != nil {
		panic(err)
	}
	return v.vector(length)
}

func (v *services) Carry(values ...*float64) {
	v.needStart("Carry")
	if slices.Contains(values, nil) {
		panic("Carry was given a nil pointer")
	}
	v.carry(values...)
}

func (v *services) Draw(count int) []int32 {
	v.drawn = slices.Grow(v.drawn[:0], count)[:count]
	v.draw(v.drawn)
	return v.drawn
}

func (v *services) Gradient(dst, x2 method.Vector, terms []int32) {
	v.needGradient("Gradient", dst, x2)
	v.needTerms("Gradient", terms)
	v.sum.Batch(dst.Entries(), x2.Entries(), v.reading(terms))
}

func (v *services) Snapshot(dst, x2 method.Vector) float64 {
	v.needGradient("Snapshot", dst, x2)
	v.hasSnapshot = true
	return v.takeSnapshot(dst, x2)
}

func (v *services) Correction(dst, x2 method.Vector, terms []int32) {
	v.needGradient("Correction", dst, x2)
	v.needTerms("Correction", terms)
	if !v.hasSnapshot {
		panic("Correction needs a Snapshot in the same epoch")
	}
	v.sum.Correction(dst.Entries(), x2.Entries(), v.reading(terms))
}

func (v *services) needStart(call string) {
	if v.started {
		panic(call + " is for Start only, since a checkpoint must know every variable")
	}
}

func (v *services) needGradient(call string, dst, x2 method.Vector) {
	if dst.Len() != v.Size || x2.Len() != v.Size {
		panic(fmt.Sprintf("%s takes vectors of X2's length, %d, and was given %d and %d", call, v.Size, dst.Len(), x2.Len()))
	}
	if same(dst, x2) {
		panic(call + " cannot write over its own x2")
	}
}

func (v *services) needTerms(call string, terms []int32) {
	if len(terms) == 0 {
		panic(call + " was given no terms")
	}
	n := uint32(v.Fit.Terms())
	for _, term := range terms {
		if uint32(term) >= n {
			panic(fmt.Sprintf("%s was given term %d, and the terms are 0 to %d", call, term, n-1))
		}
	}
}

// same reports whether two vectors refer to the same numbers.
func same(a, b method.Vector) bool {
	return a.Len() == b.Len() && (a.Len() == 0 || &a.Entries()[0] == &b.Entries()[0])
}

// steps are the stepper's, with the penalty as it has grown.
type steps struct{ *services }

func (s steps) Alternate(x *method.Point, g method.Vector, curvature float64) {
	s.prepareStep2(s.growth, g, curvature)
	s.queue.Hold()
	defer s.queue.Release()
	s.step1(x, x, s.lambda, s.growth)
	s.step2(x, x, s.lambda, s.growth)
	s.addResidual(s.lambda, s.lambda, s.growth, x, x)
}

func (s steps) Step1(next, u *method.Point, lambda method.Vector, factor float64) {
	s.needMultiplier(lambda)
	s.step1(next, u, lambda, factor*s.growth)
}

func (s steps) Step2(next, u *method.Point, lambda method.Vector, factor float64, g method.Vector, curvature float64) {
	s.needMultiplier(lambda)
	s.prepareStep2(factor*s.growth, g, curvature)
	s.step2(next, u, lambda, factor*s.growth)
}

// prepareStep2 copies a gradient of the method's own, since the step uses it up.
func (s steps) prepareStep2(factor float64, g method.Vector, curvature float64) {
	if !same(g, s.gradient) {
		s.gradient.Set(g)
	}
	s.metric.set(curvature, factor)
}

func (s steps) AddResidual(dst, lambda method.Vector, factor float64, x *method.Point) {
	s.needMultiplier(dst)
	s.needMultiplier(lambda)
	s.addResidual(dst, lambda, factor*s.growth, x, x)
}

func (s steps) AddCurvature(g method.Vector, curvature float64, x2 method.Vector) {
	if m, scaled := s.metric.(*diagonalMetric); scaled {
		spare := s.spare.Slice(0, s.Size)
		spare.Mul(m.diagonal, x2)
		x2 = spare
	}
	g.Add(curvature, x2)
}

func (s steps) Refresh(x *method.Point) {
	s.mapX1(x)
	s.mapX2(x)
}

func (s steps) needMultiplier(lambda method.Vector) {
	if lambda.Len() != s.DualSize {
		panic(fmt.Sprintf("a multiplier has Lambda's length, %d, and not %d", s.DualSize, lambda.Len()))
	}
}
