package solver

import (
	"context"
	"runtime"
	"time"

	"github.com/admmhost/admmhost/host/solver/internal/backfit"
	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
)

// Solver solves problems on one data set, and keeps its threads and what it learns about the data
// from one solve to the next. It is not safe for concurrent use.
type Solver struct {
	// ReusePoints lets a solve that starts from the last result write over the Point of the result before that.
	ReusePoints bool
	// Following is how many solves will follow the next one, as on a path. It changes only the speed: a solve
	// may then prepare what pays off later.
	Following int

	data    Data
	options Options
	team    *kernel.Team
	dataset *datafit.Dataset
	form    datafit.Form  // of the dataset
	rows    *rowSolver    // nil until a problem suits it
	last    engine.Engine // of the last solve, whose pass and Hessian, or slopes, may serve the next
	levels  backfit.Chooser
	points  [2]instance.Iterate // of the last two results, the later one first, under ReusePoints
}

// New returns a solver for the data, which is the zero value for problems with a sum of their own.
func New(data Data, options Options) *Solver {
	if options.Threads == 0 {
		options.Threads = runtime.GOMAXPROCS(0)
	}
	return &Solver{data: data, options: options, team: kernel.NewTeam(options.Threads)}
}

// Close stops the solver's threads.
func (s *Solver) Close() { s.team.Close() }

// Solve runs the chosen method from start, or from zero when that is nil. The problem and its
// loss must have passed their checks. A cancelled context ends it with the best point so far.
func (s *Solver) Solve(ctx context.Context, p *problem.Problem, start *Point) (Result, error) {
	return s.solve(ctx, p, start, nil)
}

// Resume goes on from a checkpoint of the same problem, data and options, to the same bits as if
// the solve had never stopped. The budget may differ.
func (s *Solver) Resume(ctx context.Context, p *problem.Problem, from *Checkpoint) (Result, error) {
	return s.solve(ctx, p, &from.Point, from)
}

func (s *Solver) solve(ctx context.Context, p *problem.Problem, start *Point, saved *Checkpoint) (Result, error) {
	began := time.Now()
	if s.options.Tol == 0 && s.options.MaxPasses == 0 && s.options.MaxTime == 0 {
		return Result{}, fault.Input("solver.tol=0 runs until a limit is reached, so set solver.max_passes or solver.max_time")
	}
	if err := s.checkCox(p); err != nil {
		return Result{}, err
	}
	if s.options.MaxTime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, s.options.MaxTime, errOutOfTime)
		defer cancel()
	}
	in, given := s.bind(p), start
	if saved == nil {
		start = s.startFromRows(ctx, in, start)
	}
	d, err := newDriver(ctx, in, s.options, s.team, origin{start: start, saved: saved, last: s.last, levels: &s.levels, spare: s.sparePoint(given), following: s.Following})
	if err == nil && saved != nil {
		if d.resumed = d.restore(saved); !d.resumed {
			d, err = newDriver(ctx, s.bind(p), s.options, s.team, origin{start: start, last: s.last, levels: &s.levels})
		}
	}
	if err != nil {
		return Result{}, err
	}
	d.began = began
	result := Result{Restarted: saved != nil && !d.resumed}
	result.Status = d.drive()
	result.Progress, result.Memory, result.Culprits = d.progress(&d.best), d.Memory, d.culprits
	result.Method, result.Detail = d.engine.Describe()
	if start != given {
		result.Detail += ", after a solve in the span of the rows"
	}
	result.Failure, result.Note = d.Failure, d.Note
	if s.last = nil; d.fellBack {
		result.Detail += ", then a barrier method on the whole problem"
	} else if result.Status == Converged && d.chosen.kept {
		s.last = d.engine
	}
	if s.points = [2]instance.Iterate{1: s.points[0]}; s.ReusePoints && !d.chosen.lends {
		s.points[0] = d.best.Point
	}
	return result, nil
}

// sparePoint returns the memory of the result before the last, if the solve starts from the last.
func (s *Solver) sparePoint(start *Point) instance.Iterate {
	if last := s.points[0].X2; start == nil || len(start.Weights) == 0 || len(last) == 0 || &start.Weights[0] != &last[0] {
		return instance.Iterate{}
	}
	return s.points[1]
}

func (s *Solver) bind(p *problem.Problem) *instance.Instance {
	data := matrix.Data(s.data)
	if p.Signal {
		data.X, data.Peers = nil, nil
	}
	if p.Sum == nil {
		if form := datafit.FormFor(p.Loss, &data); s.dataset == nil || form != s.form || s.dataset.IsSignal() != (data.X == nil) {
			s.dataset, s.form = form.Dataset(data, s.team), form
		}
	}
	return instance.New(p, s.dataset)
}

// Gradient returns the gradient of the mean loss in the weights at a point. With an intercept it is
// that along the centred columns, so an error in the intercept is not multiplied by a column's mean.
func (s *Solver) Gradient(p *problem.Problem, at Point) []float64 {
	in := s.bind(p)
	it, _ := in.Enter(&instance.Point{Weights: at.Weights, Intercept: at.Intercept})
	gradient := make([]float64, in.Size)
	in.Fit.Expand(gradient, it.X2)
	if in.Size > in.Weights {
		in.Linear.CentreGradient(gradient)
	}
	return gradient[:in.Weights]
}
