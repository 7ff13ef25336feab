package solver

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// method is a first-order method. It only takes steps: firstOrder finishes and judges its points,
// and the driver stops it.
type method interface {
	epoch() outputs
}

// outputs are a method's points at the end of an epoch.
type outputs struct {
	point   *point // its answer
	pattern *point // its last prox outputs
	dual    []float64
	mean    *point  // of all its iterates, or nil
	doubt   float64 // a part of the gap that the objective's history may not show
}

// firstOrder is the engine that runs a method.
type firstOrder struct {
	*stepper
	name    string
	method  method
	current verdict
	history []float64 // of the objective
	referee referee
}

func newFirstOrder(r *run, m namedMethod, from iterate) (*firstOrder, error) {
	return startFirstOrder(newStepper(r), m, from)
}

func startFirstOrder(s *stepper, m namedMethod, from iterate) (*firstOrder, error) {
	started, err := m.start(s, from)
	if err != nil {
		return nil, err
	}
	f := &firstOrder{stepper: s, name: m.name, method: started, referee: referee{lower: math.Inf(-1)}}
	f.current.point = from
	s.outside(func() {
		if s.H2 != nil && s.H2.Traits().Constraint {
			s.H2.Prox(from.x2[:s.weights], from.x2[:s.weights], s.cols, projectionStep)
		}
		f.evaluate(&f.current)
	})
	return f, nil
}

func (f *firstOrder) verdict() *verdict { return &f.current }

func (f *firstOrder) describe() (method, detail string) { return f.name, f.String() }

// defaultPasses gives a small problem some seconds, and a large one thousands of passes.
func (f *firstOrder) defaultPasses() float64 {
	stepWork := 10*float64(f.size+f.dualSize) + 2000
	return max(3000, math.Round(3e10/(f.sum.Work()+stepWork*float64(f.sum.Terms())/float64(f.batch))))
}

func (f *firstOrder) advance() {
	out := f.method.epoch()
	if f.stopped() {
		return
	}
	f.outside(func() {
		v := &f.current
		slack := f.judge(v, out.point, out.pattern, out.dual)
		if f.Ergodic && out.mean != nil {
			v.mean = &verdict{point: f.newIterate()}
			f.judge(v.mean, out.mean, out.mean, out.dual)
		}
		f.history = append(f.history, v.objective)
		v.gap = f.estimate() + out.doubt + math.Abs(slack) + math.Abs(v.slack)
		f.referee.rule(f.run, v)
	})
}

// judge finishes a point into v and evaluates it. It returns λᵀr at the unfinished point.
func (f *firstOrder) judge(v *verdict, p, pattern *point, dual []float64) (slack float64) {
	for j, b := range f.blocks {
		im := &p.images[j]
		kernel.Combine(b.dual.of(f.pull), im.sign, im.a1, 1, im.a2)
	}
	v.residual = norm(f.pull)
	v.point.set(iterate{p.x1, p.x2, dual})
	if finite(kernel.Sum(p.all)) {
		f.finish(v.point.x2, pattern.x1, pattern.x2)
		f.finishX1(v.point.x1, pattern.x1)
	}
	f.evaluate(v)
	return kernel.Dot(dual, f.pull)
}

// finishX1 takes the prox outputs for the blocks whose x1 the weights do not determine: a mean of
// them would lose their zeros.
func (f *firstOrder) finishX1(x1, pattern []float64) {
	for _, b := range f.blocks {
		if !b.penalty && b.H1 != nil {
			copy(b.x1.of(x1), b.x1.of(pattern))
		}
	}
}

func (f *firstOrder) evaluate(v *verdict) {
	v.measures = f.measure(v.point)
	v.objective, v.gap, v.bounded = f.sum.Value(v.point.x2)+v.penalties, math.Inf(1), false
}

// estimate guesses the gap from how far the objective has moved over the last half of the run.
// At the O(1/epochs) rate that is the gap, and at any faster rate it is more.
func (f *firstOrder) estimate() float64 {
	const leastLag, samples, safety = 5, 16, 10
	last := len(f.history) - 1
	lag := max(last/2, leastLag)
	if lag > last {
		return math.Inf(1)
	}
	moved := 0.0
	for k := 1; k <= samples; k++ {
		moved = max(moved, math.Abs(f.history[last-lag*k/samples]-f.history[last]))
	}
	return safety * moved
}
