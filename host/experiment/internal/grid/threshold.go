package grid

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/prox"
)

// span is how far a path goes on each side of a parameter that scales no penalty.
const span = 10.0

// fitMargin lifts a threshold clear of the null model's error, which is about 1e-6. Just below the
// true one, a weight enters at that size.
const fitMargin = 1e-4

// top is the first value of an axis, with the solution there if it is known.
type top struct {
	value float64
	basis Basis
	start *solver.Point
	// inner is a smaller value at which the penalty is strong but leaves a model, or 0.
	inner float64
	// smooth says that the solution only approaches its limit, and idle that it never moves.
	smooth, idle bool
}

func (p *planner) findTop(e *effect) (top, error) {
	if !e.penalty {
		return e.around(), nil
	}
	s := sortTerms(e)
	if !e.linear || e.loss || !slices.Contains(s.held, true) {
		return p.search(e, e.own, decade)
	}
	null, err := p.solveNull(e, s)
	if err != nil {
		return top{}, err
	}
	negGradient := negativeGradient(e.tasks[0], *null, p.threads)
	if isKinked(e.tasks[0]) { // whose rows at a corner have a choice of slopes
		s.exact = false
	}
	switch value := s.threshold(e, negGradient); {
	case !(value < math.Inf(1)), value <= 0 && !s.exact: // a constraint may exclude 0
		return p.search(e, e.own, decade)
	case value <= 0:
		return top{}, fault.Input("the penalised weights are 0 for every value of %s: the target is constant, or another penalty is too strong", e.param.Name)
	case !s.exact:
		return p.search(e, value, precision)
	default:
		if p.dependsOnFit(e, s, *null, value) {
			value *= 1 + fitMargin
		}
		return top{value: value, basis: Formula, start: null, inner: value / 2}, nil
	}
}

func isKinked(t *fitting.Task) bool { return t.Problem.Loss != nil && t.Problem.Loss.Traits().Kinked }

// dependsOnFit reports whether the null model's error reaches the threshold. Least squares is fitted
// exactly, and under a canonical link, such as the logistic, the intercept drops out of the centred slopes.
func (p *planner) dependsOnFit(e *effect, s *sorted, null solver.Point, value float64) bool {
	const rounding = 1e-11 // of a gradient's sums
	task := e.tasks[0]
	if task.Problem.Sum == nil && task.Problem.Loss.Traits().Quadratic {
		return false
	}
	if kernel.MaxAbs(null.Weights) > 0 {
		return true
	}
	null.Intercept = nil
	return task.Data.Intercept && !(math.Abs(s.threshold(e, negativeGradient(task, null, p.threads))-value) <= rounding*value)
}

func (e *effect) around() top { return top{value: span * e.own, basis: Around} }

func (e *effect) idle() top { return top{value: span * e.own, basis: Around, idle: true} }

// solveNull fits the intercept and the unpenalised weights, with the others held at 0.
func (p *planner) solveNull(e *effect, s *sorted) (*solver.Point, error) {
	task := e.tasks[0]
	lower, upper := make([]float64, len(s.fixed)), make([]float64, len(s.fixed))
	free := false
	for i := range lower {
		if !s.held[i] {
			lower[i], upper[i], free = math.Inf(-1), math.Inf(1), true
		}
	}
	if !free && !task.Data.Intercept {
		return &solver.Point{Weights: lower}, nil
	}
	blocks := []problem.Block{onWeights(task, prox.Box(0, 0).Function)}
	if free {
		blocks = append(s.separable, onWeights(task, prox.Between(lower, upper).Function))
	}
	result, err := p.solveUnder(task, blocks...)
	if err != nil {
		return nil, err
	}
	return &solver.Point{Weights: result.Point.Weights, Intercept: result.Point.Intercept}, nil
}

// lossWithoutWeights is the size of the loss at weights of 0 and the best intercept.
func (p *planner) lossWithoutWeights(task *fitting.Task) (float64, error) {
	result, err := p.solveUnder(task, onWeights(task, prox.Box(0, 0).Function))
	if err != nil {
		return 0, err
	}
	return math.Abs(result.Objective), nil
}

// solveUnder solves for the task's loss with other terms.
func (p *planner) solveUnder(task *fitting.Task, blocks ...problem.Block) (*fitting.Result, error) {
	// The threshold's error goes as the square root of this solve's.
	tol := 1e-12
	if isKinked(task) { // and it only gives a search its start
		tol = 1e-4
	}
	fitter := p.newFitter(tol, 100)
	defer fitter.Close()
	task = fitter.Adopt(task)
	task.Problem = &problem.Problem{Loss: task.Problem.Loss, Sum: task.Problem.Sum, Signal: task.Problem.Signal, Blocks: blocks}
	result, err := task.SolveFrom(p.ctx, nil)
	return result, cmp.Or(err, context.Cause(p.ctx))
}

// negativeGradient is minus the gradient of the mean loss in the weights.
func negativeGradient(t *fitting.Task, at solver.Point, threads int) []float64 {
	s := solver.New(t.Data, solver.Options{Threads: threads})
	defer s.Close()
	gradient := s.Gradient(t.Problem, at)
	kernel.Scale(gradient, -1, gradient)
	return gradient
}
