package grid

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/wire"
)

// effect is what a parameter does to the problem. It is found by comparing the values of the terms
// in descriptions at a few settings, which works for callbacks as well as for atoms.
type effect struct {
	param wire.Param
	// own is the configured value, or a stand-in for one that is not positive.
	own float64
	// values fall, and tasks are the problems there.
	values []float64
	tasks  []*fitting.Task
	trial  solver.Point

	loss    bool // the loss changes
	penalty bool // the penalties grow
	linear  bool // in proportion
	kinked  bool // and can hold something at exactly 0
}

func (p *planner) probe(param wire.Param) (*effect, error) {
	params, err := p.session.Params(p.held)
	if err != nil {
		return nil, err
	}
	e := &effect{param: param, own: params[param.Name].Number}
	if e.own <= 0 {
		e.own = clamp(param, 1)
	}
	high := e.own
	if clamp(param, high/4) != high/4 {
		high = clamp(param, 4*high)
	}
	e.values = []float64{high, clamp(param, high/2), clamp(param, high/4)}
	if e.tasks, err = p.define(param, e.values...); err != nil {
		return nil, err
	}
	if !sameShape(e.tasks[0], e.tasks[1]) || !sameShape(e.tasks[0], e.tasks[2]) {
		return e, nil
	}
	e.trial = trialPoint(e.tasks[0], 1)
	e.loss = trialLoss(e.tasks[0], e.trial) != trialLoss(e.tasks[2], e.trial)
	upper, lower := growth(e.tasks[0], e.tasks[1], e.trial), growth(e.tasks[1], e.tasks[2], e.trial)
	if e.penalty = upper > 0 && lower > 0; e.penalty {
		e.linear = math.Abs(upper/lower*(e.values[1]-e.values[2])/(e.values[0]-e.values[1])-1) < 1e-9
		near := func(size float64) float64 { return growth(e.tasks[0], e.tasks[1], trialPoint(e.tasks[0], size)) }
		e.kinked = near(2e-6) < 3*near(1e-6) // near 0 a norm doubles, and a smooth function quadruples
	}
	return e, nil
}

// weakest is where a second parameter is held while the first one's values are found.
func (e *effect) weakest(path config.Path) float64 {
	switch {
	case len(path.Values) > 0:
		return slices.Min(path.Values)
	case e.penalty && (e.param.Min < 0 || e.param.Min == 0 && !e.param.Strict):
		return 0
	}
	return e.own
}

func trialPoint(t *fitting.Task, size float64) solver.Point {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n int) []float64 {
		x := make([]float64, n)
		for i := range x {
			x[i] = size * (2*random.Float64() - 1)
		}
		return x
	}
	rows, cols := shape(t)
	first := 0
	for _, b := range t.Problem.Blocks {
		_, width := b.A1.Dims()
		first += width
	}
	return solver.Point{Weights: draw(rows * cols), X1: draw(first * cols)}
}

// trialLoss sums the loss over a few rows, at margins both near their targets and far from them.
func trialLoss(t *fitting.Task, at solver.Point) float64 {
	const most = 64
	if sum := t.Problem.Sum; sum != nil {
		terms, _, _ := sum.Shape()
		return sum.Eval(make([]float64, len(at.Weights)), at.Weights, kernel.RowNumbers(min(terms, most)))
	}
	width := marginsARow(t.Data)
	y := t.Data.FirstTargets(most)
	z, values := make([]float64, len(y)), make([]float64, len(y)/width)
	total := 0.0
	for size := 1e-3; size < 1e9; size *= 10 {
		for i := range z {
			z[i] = size * math.Sin(float64(i+1))
		}
		t.Problem.Loss.Eval(values, nil, z, y, width)
		if sum := kernel.SumAbs(values); sum > 0 && sum < math.Inf(1) {
			total += math.Log(sum)
		}
	}
	return total
}
