package fitting

import (
	"cmp"
	"context"
	"time"

	"github.com/admmhost/admmhost/host/internal/solution"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/internal/verify"
	"github.com/admmhost/admmhost/sdk/loss"
)

// Task is a problem that has been defined on a sample and has passed its checks.
type Task struct {
	Params Params
	// Problem and Data are what the solver is given, which may be without the empty columns.
	Problem *problem.Problem
	Data    solver.Data
	// Schema describes the data and the encoding of the targets. It is empty for a general sum.
	Schema table.Schema
	// Following is how many solves of the same fitter will follow this one, where that is known.
	Following int

	fitter     *Fitter
	defined    *problem.Problem // on every column
	binding    binding
	shape      verify.Shape
	times      []float64 // a signal's only feature, or nil
	defineTime time.Duration
}

// bind gives the problem its data, in the form that its loss takes, and checks that they fit.
func (t *Task) bind() error {
	p, sample := t.Problem, t.fitter.sample
	name, data := sample.session.name, sample.Table
	switch {
	case p.Sum != nil:
		if key := sample.rowSetting(); key != "" && p.HasNoLoss() {
			return fault.Input("%s has no loss, so %s would have no effect; remove it", name, key)
		} else if key != "" {
			return fault.Input("%s defines its own sum, on which %s would have no effect; remove it, and let the sum read that column itself", name, key)
		}
		_, t.shape.Rows, t.shape.Cols = p.Sum.Shape()
	case p.Loss == nil: // the problem's own check explains
	case data == nil:
		return fault.Input("%s needs data: give --data FILE, or set data.train", name)
	case data.X == nil && !p.Signal:
		return fault.Input("%s has targets but no features, and %s needs some", data.Name, name)
	default:
		if err := t.bindRows(); err != nil {
			return err
		}
	}
	if err := p.Check(t.shape.Rows, t.shape.Cols); err != nil {
		return fault.Input("%s: %w", name, err)
	}
	if t.defined = p; p.Loss != nil && !p.Signal {
		t.bindColumns()
	}
	t.bindTimes()
	return nil
}

// rowSetting names a setting in use that only a loss over rows can honour, or is empty.
func (s *Sample) rowSetting() string {
	switch data := s.session.Config.Data; {
	case s.Table == nil:
	case s.classWeights != nil:
		return "data.class_weights"
	case s.Table.Weights != nil:
		return "data.weights"
	case s.Table.Offsets != nil:
		return "data.offset"
	case data.Task != "":
		return "data.task"
	case len(data.Positive) > 0:
		return "data.positive"
	}
	return ""
}

func (t *Task) bindRows() error {
	p, sample := t.Problem, t.fitter.sample
	data := sample.Table
	traits := p.Loss.Traits()
	targets, err := sample.encoded(targetKind{traits.Targets, traits.Coupling == loss.Simplex && !p.Signal && !p.Loss.Spec().HasCall()})
	if err != nil {
		// A misspelt loss passes for one on numbers, and is then the fault to report.
		if traits.Targets == loss.Numbers {
			if err := p.Loss.Check(nil, 1); err != nil {
				return fault.Input("%s: %w", sample.session.name, err)
			}
		}
		return err
	}
	if count := sample.classWeights.Count(); count > 2 && targets.Class == nil {
		return fault.Input("data.class_weights needs a classifier, and this loss takes the target's %d values as numbers; use the softmax loss, or data.weights", count)
	}
	t.binding, t.Schema = binding{targets: targets, signal: p.Signal}, targets.Schema
	t.Schema.Means = data.Schema.Means // a fold has its own
	t.Data = solver.Data{Y: targets.Y, Outputs: targets.Outputs, Weights: data.Weights, Offsets: data.Offsets, Task: targets.Task}
	t.shape = verify.Shape{Rows: data.TotalRows, Cols: targets.Outputs, Targets: targets.Y, Outputs: len(targets.Y) / data.Rows}
	if targets.Y == nil {
		const checkedRows = 256 // any class is as valid as another
		t.Data.Class = targets.Class
		t.shape.Targets, t.shape.Outputs = t.Data.FirstTargets(checkedRows), targets.Outputs
	}
	if !p.Signal {
		t.Data.Intercept = sample.session.Config.Data.Intercept && targets.Schema.Encoding.Survival == nil
		t.shape.Rows, t.Data.OnDisk = data.Schema.Features, sample.onDisk
		if job := t.job(); job != nil {
			t.Data.Peers = job
		}
	} else if targets.Task != nil {
		return fault.Input("data.task needs a model of features, and %s denoises a signal", sample.session.name)
	} else if data.Offsets != nil {
		return fault.Input("data.offset needs a model of features, and %s denoises a signal", sample.session.name)
	}
	if atom := p.Loss.Spec(); !atom.Equal(t.fitter.checkedLoss) {
		if err := p.Loss.Check(t.shape.Targets, t.shape.Outputs); err != nil {
			return fault.Input("%s: %w", sample.session.name, err)
		}
		t.fitter.checkedLoss = atom
	}
	if t.Schema.Matrix != nil {
		return t.bindMatrix()
	}
	return nil
}

// verify tests the problem's mathematics. A callback that failed or was cut short gives NaN, so
// that is reported instead of what was found.
func (t *Task) verify(ctx context.Context, depth verify.Depth) ([]verify.Finding, error) {
	findings := verify.Problem(t.Problem, t.shape, depth)
	err := t.fitter.sample.session.objective.Err()
	if len(findings) > 0 {
		err = cmp.Or(err, context.Cause(ctx))
	}
	return findings, err
}

// checkCallbacks tests any callbacks quickly.
func (t *Task) checkCallbacks(ctx context.Context) error {
	findings, err := t.verify(ctx, verify.Quick)
	if err == nil && len(findings) > 0 {
		return fault.Input("%s: %s", t.fitter.sample.session.name, findings[0])
	}
	return err
}

// checkAnswer reports an objective that failed during the solve, or a prox that is wrong where it ended.
func (t *Task) checkAnswer(solved *solver.Result) error {
	session := t.fitter.sample.session
	var findings []verify.Finding
	if solved.Status == solver.Converged && session.objective.Err() == nil {
		findings = verify.Answer(t.Problem, solved.Point.Weights, solved.Point.X1, t.shape.Cols)
	}
	if err := session.objective.Err(); err != nil || len(findings) == 0 {
		return err
	}
	return fault.Input("%s: %s", session.name, findings[0])
}

// Solve solves the task, from a model if one is given. When the objective fails during the solve,
// it returns the best point so far together with the error.
func (t *Task) Solve(ctx context.Context, start *model.Model) (*Result, error) {
	var from *solver.Point
	if start != nil {
		var err error
		if from, err = solution.Start(start, t.defined, t.Schema, t.shape.Rows, t.Scale()); err != nil {
			return nil, err
		}
		if c := t.binding.columns; c.isNarrow() {
			*from = mapPoint(*from, c.narrow)
		}
	}
	result, err := t.SolveFrom(ctx, from)
	return result.Whole(), err
}

// SolveFrom is Solve from the Point of an earlier result on the same sample, as along a path. The start
// and the result have a row for each column of Data: see Result.Whole.
func (t *Task) SolveFrom(ctx context.Context, from *solver.Point) (*Result, error) {
	return t.solve(ctx, report.Trace{}, func(ctx context.Context, s *solver.Solver) (solver.Result, error) {
		return s.Solve(ctx, t.Problem, from)
	})
}

// solve continues the trace with the epochs that run makes.
func (t *Task) solve(ctx context.Context, trace report.Trace, run func(context.Context, *solver.Solver) (solver.Result, error)) (_ *Result, err error) {
	defer array.Guard()(&err)
	began, f := time.Now(), t.fitter
	session := f.sample.session
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	running := session.objective.Context()
	defer context.AfterFunc(running, func() { cancel(context.Cause(running)) })()
	if data := f.sample.Table; data != nil && data.Mapped {
		go session.watchData(ctx, cancel)
	}

	if err := t.job().Agree(t.checkCallbacks(ctx)); err != nil {
		return nil, err
	}
	if f.trace, f.earlier = trace, 0; len(trace.Epochs) > 0 {
		f.earlier = trace.Epochs[len(trace.Epochs)-1].Seconds
	}
	inCallbacks := session.objective.CallbackTime()
	solved, err := run(ctx, f.solverFor(t))
	if err != nil {
		return nil, cmp.Or(session.CheckData(), session.objective.Err(), err)
	}
	if changed := session.CheckData(); t.job().Any(changed != nil) { // unlike a failed objective, it leaves no point to save
		return nil, t.job().Agree(changed)
	}
	failure := t.job().Agree(cmp.Or(t.checkAnswer(&solved), solved.Failure))
	if failure != nil {
		solved.Status = Failed
	} else if t.job() != nil && ctx.Err() != nil && solved.Status == solver.Diverged {
		solved.Status = solver.Interrupted // ranks finish their epoch, even on the NaN of a callback cut short
	}
	result := &Result{Result: solved, Trace: f.trace, task: t, columns: t.binding.columns}
	if solved.Note != "" {
		result.remarks = append(result.remarks, solved.Note)
	}
	result.Model = solution.ModelIn(f.unscaled, session.name, t.Problem, t.Schema, t.Data.Scale, &solved)
	if f.ReuseResults && t.Data.Scale != nil {
		f.unscaled = result.Model.Weights
	}
	t.nameByColumns(result.Model)
	result.SolveTime = t.defineTime + time.Since(began)
	result.callbackTime = session.objective.CallbackTime() - inCallbacks
	return result, failure
}
