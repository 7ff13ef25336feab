package fitting

import (
	"cmp"
	"context"
	"time"

	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/spec"
)

// Fitter solves problems on one sample with one set of options. It keeps the solver's threads and
// caches between solves, as a path wants. It is for one goroutine: solve in parallel with several.
type Fitter struct {
	// ReuseResults lets each solve write over the vectors of earlier results, except the Point that it starts from.
	// On wide data, fresh memory is a large part of a short solve.
	ReuseResults bool

	sample  *Sample
	options solver.Options

	solver   *solver.Solver
	bound    binding   // what solver was made for
	unscaled []float64 // the last model's weights, under ReuseResults
	trace    report.Trace
	earlier  float64 // the seconds in a resumed trace
	// checkedLoss is the last to have accepted the sample's targets, which a path need not show it again.
	checkedLoss spec.Atom
}

// binding is the form in which a problem takes a sample's rows.
type binding struct {
	targets *table.Targets // nil for a general sum
	signal  bool
	columns *columns // nil without features
}

// Fitter makes a fitter for the sample. Close it.
func (s *Sample) Fitter(options solver.Options) *Fitter {
	f := s.Untraced(options)
	f.options.Observe = func(p solver.Progress) {
		traced := p
		traced.Seconds += f.earlier
		f.trace.Add(traced)
		if options.Observe != nil {
			options.Observe(p)
		}
	}
	return f
}

// Untraced is Fitter for solves whose results need no Trace, which spares them some work each epoch.
func (s *Sample) Untraced(options solver.Options) *Fitter {
	options.MemoryLimit = cmp.Or(options.MemoryLimit, int64(s.memory))
	return &Fitter{sample: s, options: options}
}

// Close stops the solver's threads.
func (f *Fitter) Close() {
	if f.solver != nil {
		f.solver.Close()
		f.solver = nil
	}
}

// Define asks the objective for its problem, encodes the targets for its loss, and checks both.
func (f *Fitter) Define(ctx context.Context, params Params) (*Task, error) {
	tasks, err := f.DefineAll(ctx, []Params{params})
	if err != nil {
		return nil, err
	}
	return tasks[0], nil
}

// DefineAll is Define for several sets of params, in one exchange with the objective.
func (f *Fitter) DefineAll(ctx context.Context, batch []Params) ([]*Task, error) {
	began := time.Now()
	reading := f.sample.rereading.Load()
	problems, err := f.sample.session.objective.DefineAll(ctx, f.sample.input(), batch)
	if err != nil {
		return nil, cmp.Or(f.sample.session.CheckData(), err)
	}
	tasks := make([]*Task, len(problems))
	for i, p := range problems {
		tasks[i] = &Task{Params: batch[i], Problem: p, fitter: f}
		if err := tasks[i].bind(); err != nil {
			return nil, cmp.Or(f.sample.session.objective.Err(), err)
		}
	}
	elapsed := time.Since(began) - time.Duration(f.sample.rereading.Load()-reading)
	for _, task := range tasks {
		task.defineTime = elapsed / time.Duration(len(tasks))
		f.sample.session.adviser.first.CompareAndSwap(nil, task)
	}
	return tasks, nil
}

// Adopt gives a copy of a task on the same sample, to be solved with this fitter's options.
func (f *Fitter) Adopt(t *Task) *Task {
	adopted := *t
	adopted.fitter = f
	return &adopted
}

func (f *Fitter) solverFor(t *Task) *solver.Solver {
	if f.solver == nil || f.bound != t.binding {
		f.Close()
		f.solver, f.bound = solver.New(t.Data, f.options), t.binding
		f.solver.ReusePoints = f.ReuseResults
	}
	f.solver.Following = t.Following
	return f.solver
}
