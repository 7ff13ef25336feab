package host

import (
	"context"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/internal/objective"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
)

// Session is a running objective and its data, for any number of solves. Its methods are safe for
// concurrent use. The steps of one solve are
//
//	params, err := session.Params(nil)
//	fitter := session.Train.Fitter(session.Config.Solver.Options())
//	task, err := fitter.Define(ctx, params)
//	result, err := task.Solve(ctx, nil)
type Session struct {
	Config config.Config
	// Train holds every training row. In a run without data it has none, and no Table.
	Train *Sample
	// Test holds data.test, or is nil.
	Test *Table

	inner *fitting.Session
}

// Supply gives a valid value for each param that the caller will choose itself, as a path does,
// so that Open does not miss it in the config.
type Supply func(report.Description) map[string]string

func (s Supply) inner() fitting.Supply {
	if s == nil {
		return nil
	}
	return func(d objective.Description) map[string]string { return s(fitting.InWords(d)) }
}

// Open starts the config's objective, and reads its data meanwhile. Bad params are reported without
// waiting for the data. Supply may be nil. Close the session.
func Open(ctx context.Context, cfg config.Config, env Env, supply Supply) (*Session, error) {
	return newSession(fitting.Open(ctx, cfg, env, supply.inner()))
}

// OpenInProcess is Open for an objective and data that the caller holds.
func OpenInProcess(ctx context.Context, o sdk.Objective, data Data, cfg config.Config, supply Supply) (*Session, error) {
	return newSession(fitting.OpenInProcess(ctx, o, data, cfg, supply.inner()))
}

func newSession(s *fitting.Session, err error) (*Session, error) {
	if err != nil {
		return nil, err
	}
	return &Session{Config: s.Config, Train: newSample(s.Train), Test: s.Test, inner: s}, nil
}

// Params are checked values for all of an objective's parameters.
type Params struct{ values fitting.Params }

// Params gives the config's params with some replaced, spelt as in --set. The map may be nil.
func (s *Session) Params(replaced map[string]string) (Params, error) {
	values, err := s.inner.Params(replaced)
	return Params{values}, err
}

// Subset copies some of the training rows, as for a fold; there must be data. Its classes and tasks are
// those of all the rows. Held-out rows need no Sample: Train.Table.Subset serves Result.Evaluate.
func (s *Session) Subset(rows []int32) *Sample { return newSample(s.inner.Subset(rows)) }

// Close ends the objective and frees the data.
func (s *Session) Close() { s.inner.Close() }

// Sample is a session's training rows, or some of them, with the preprocessing fitted to those rows
// alone. Its methods are safe for concurrent use.
type Sample struct {
	Table *Table

	inner *fitting.Sample
}

func newSample(s *fitting.Sample) *Sample { return &Sample{Table: s.Table, inner: s} }

// Graph gives the last feature graph that was estimated from the sample, or nil if none was.
func (s *Sample) Graph() []linop.Edge { return s.inner.Graph() }

// Fitter makes a fitter for the sample. Close it.
func (s *Sample) Fitter(options solver.Options) *Fitter {
	f := &Fitter{}
	if observe := options.Observe; observe != nil {
		options.Observe = func(p solver.Progress) { observe(f.inner.Whole(p)) }
	}
	f.inner = s.inner.Fitter(options)
	return f
}

// Fitter solves problems on one sample with one set of options. It keeps the solver's threads and
// caches between solves, as a path wants. It is for one goroutine: solve in parallel with several.
type Fitter struct{ inner *fitting.Fitter }

// Define asks the objective for its problem, encodes the targets for its loss, and checks both.
func (f *Fitter) Define(ctx context.Context, params Params) (*Task, error) {
	task, err := f.inner.Define(ctx, params.values)
	if err != nil {
		return nil, err
	}
	return &Task{task}, nil
}

// DefineAll is Define for several sets of params, in one exchange with the objective.
func (f *Fitter) DefineAll(ctx context.Context, batch []Params) (tasks []*Task, err error) {
	values := make([]fitting.Params, len(batch))
	for i, params := range batch {
		values[i] = params.values
	}
	defined, err := f.inner.DefineAll(ctx, values)
	for _, task := range defined {
		tasks = append(tasks, &Task{task})
	}
	return tasks, err
}

// Close stops the solver's threads.
func (f *Fitter) Close() { f.inner.Close() }

// Task is a problem that has been defined on a sample and has passed its checks.
type Task struct{ inner *fitting.Task }

// Solve solves the task, from a model if one is given. When the objective fails during the solve,
// it returns the best point so far together with the error.
func (t *Task) Solve(ctx context.Context, start *model.Model) (*Result, error) {
	return t.inner.Solve(ctx, start)
}
