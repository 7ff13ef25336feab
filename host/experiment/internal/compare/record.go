package compare

import (
	"context"
	"errors"
	"math"
	"math/bits"

	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/lowrank"
	"github.com/admmhost/admmhost/sdk/linop"
)

// record is what a job leaves.
type record struct {
	Status        solver.Status
	Error, Detail string
	// Objective and Gap are the solver's own, at its best point.
	Objective, Gap float64
	Bounded        bool
	Memory         int
	// Last traces the method's own answer, and Mean its running mean if it has one.
	Last, Mean []point

	Rows, Features, Outputs int
	Notes                   []string
	Remark                  string       // on this run, of those Notes
	Kinked                  bool         // the loss has a kink
	Graph                   []linop.Edge // estimated; only a reference keeps it
}

// point is one epoch. What does not apply is NaN.
type point struct {
	Epoch, Steps, Passes, Seconds       float64
	Objective, Violation, Residual      float64
	TestLoss, TestError, Nonzeros, Rank float64
}

var errTimeSpent = errors.New("solver.max_time is spent")

// recorder makes one job's record.
type recorder struct {
	*job
	task *fitting.Task
	test *table.Table
	stop context.CancelCauseFunc
}

// run solves the job, which must not share its session with another meanwhile.
func (j *job) run(ctx context.Context, session *fitting.Session, memory int64) error {
	params, err := session.Params(nil)
	if err != nil {
		return err
	}
	var start *model.Model
	if j.WarmStart != "" {
		if start, err = model.Load(j.WarmStart); err != nil {
			return err
		}
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := &recorder{job: j, test: session.Test, stop: stop}
	options := j.Options
	options.Observe, options.MemoryLimit = r.observe, memory
	if options.MaxTime > 0 && j != j.problem.reference {
		// The solver's own limit would count the time taken to measure it.
		if options.MaxTime = 0; options.MaxPasses == 0 {
			options.MaxPasses = math.MaxFloat64
		}
	}
	fitter := session.Train.Fitter(options)
	defer fitter.Close()
	if r.task, err = fitter.Define(ctx, params); err != nil {
		return err
	}
	for _, b := range r.task.Problem.Blocks { // operators keep their norms, which the first run alone would pay for
		_, _ = b.A1.Norm(), b.A2.Norm()
	}
	result, err := r.task.Solve(ctx, start)
	if result != nil {
		r.finish(result, context.Cause(ctx))
		if j == j.problem.reference {
			j.Graph = session.Train.Graph()
		}
	}
	return err
}

// observe keeps every epoch at first, and ever fewer of a very long run's.
func (r *recorder) observe(p solver.Progress) {
	const dense = 256
	outOfTime := r.Options.MaxTime > 0 && p.Seconds >= r.Options.MaxTime.Seconds()
	outOfPasses := r.Options.MaxPasses > 0 && p.Passes >= r.Options.MaxPasses
	if p.Epoch%(1<<bits.Len(uint(p.Epoch/dense))) == 0 || outOfTime || outOfPasses {
		r.Last = append(r.Last, r.measure(p))
		if p.Mean != nil {
			r.Mean = append(r.Mean, r.measure(*p.Mean))
		}
	}
	if outOfTime {
		r.stop(errTimeSpent)
	}
}

func (r *recorder) measure(p solver.Progress) point {
	at := point{
		Epoch: float64(p.Epoch), Steps: float64(p.Steps), Passes: p.Passes, Seconds: p.Seconds,
		Objective: p.Objective, Violation: p.Violation, Residual: p.Residual, Nonzeros: float64(p.Nonzeros),
		TestLoss: math.NaN(), TestError: math.NaN(), Rank: math.NaN(),
	}
	if !r.Measured {
		return at
	}
	m := r.task.Model(p)
	if m.Outputs > 1 {
		at.Rank = float64(lowrank.Rank(p.Point.Weights, m.Outputs))
	}
	if r.test != nil {
		prediction, err := m.Margins(r.test, r.Options.Threads)
		if err != nil {
			r.stop(err)
			return at
		}
		at.TestLoss, at.TestError = prediction.MeanLoss(r.task.Problem.Loss), prediction.ErrorRate()
	}
	return at
}

func (r *recorder) finish(result *fitting.Result, cause error) {
	r.Status, r.Detail, r.Memory = result.Status, result.Detail, result.Memory
	r.Objective, r.Gap, r.Bounded = result.Objective, result.Gap, result.Bounded
	if n := len(r.Last); result.Status == solver.Converged && n > 0 && r.Last[n-1].Epoch < float64(result.Epoch) {
		r.Last = append(r.Last, r.measure(result.Progress))
	}
	r.Remark, r.Kinked = result.Note, r.task.Problem.Loss != nil && r.task.Problem.Loss.Traits().Kinked
	summary := result.Summary()
	r.Rows, r.Features, r.Outputs, r.Notes = summary.Rows, result.Model.Rows, summary.Outputs, summary.Notes
	switch {
	case result.Status != solver.Interrupted:
	case !errors.Is(cause, errTimeSpent):
		r.fail(cause)
	case r.Options.Tol == 0:
		r.Status = solver.Completed
	default:
		r.Status = solver.MaxTime
	}
}

func (j *job) fail(err error) {
	if err != nil {
		j.Status, j.Error, j.err = fitting.Failed, err.Error(), err
	}
}
