// Package objective starts, supervises and talks to an objective: a bundled one, a plugin binary
// or a script in a child process, or an sdk.Objective in this one.
package objective

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/internal/wire"
	"github.com/admmhost/admmhost/sdk"
)

// Objective is a running objective. Its methods are safe for concurrent use, and so are the
// callbacks in its problems, which take turns.
type Objective struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	failure atomic.Pointer[error]

	ready       chan struct{} // closed once start-up has succeeded or failed
	startErr    error
	description Description
	inputs      inputs
	child       *child // nil in process

	turn         sync.Mutex // guards client
	client       *wire.Client
	deadline     deadline
	callbackTime atomic.Int64
	closing      sync.Once
}

var errClosed = errors.New("the objective has been closed")

func newObjective(ctx context.Context) *Objective {
	o := &Objective{ready: make(chan struct{})}
	o.ctx, o.cancel = context.WithCancelCause(ctx)
	return o
}

// InProcess runs an objective in this process. Its panics and NaNs are caught as a child's are,
// but nothing can stop it if it hangs.
func InProcess(ctx context.Context, objective sdk.Objective) *Objective {
	o, lowered := newObjective(ctx), objective.Lower()
	o.description, o.client = lowered.Description, wire.NewClient(wire.Direct(lowered, &o.inputs), o.bind)
	o.startErr = checkDeclarations(o.description)
	close(o.ready)
	return o
}

// Describe waits for the objective to start, and gives its name and parameters.
func (o *Objective) Describe() (Description, error) {
	<-o.ready
	return o.description, o.startErr
}

// Resolve checks the user's settings, by parameter name, and fills in the defaults. Like Describe
// it waits for the objective to start.
func (o *Objective) Resolve(settings map[string]Setting) (Params, error) {
	description, err := o.Describe()
	if err != nil {
		return nil, err
	}
	return resolve(description, settings)
}

// Define asks for the problem with these parameters, which Resolve gave. The input is nil in a run
// without data. The caller decides the number of outputs and then calls the problem's Check.
func (o *Objective) Define(ctx context.Context, input *Input, params Params) (*problem.Problem, error) {
	problems, err := o.DefineAll(ctx, input, []Params{params})
	if err != nil {
		return nil, err
	}
	return problems[0], nil
}

// DefineAll is Define for several sets of parameters, in one round trip.
func (o *Objective) DefineAll(ctx context.Context, input *Input, batch []Params) ([]*problem.Problem, error) {
	if _, err := o.Describe(); err != nil {
		return nil, err
	}
	data := o.inputs.register(input)
	specs, err := o.define(ctx, data, batch)
	if err != nil {
		return nil, err
	}
	problems := make([]*problem.Problem, len(specs))
	for i, s := range specs {
		if problems[i], err = data.build(ctx, s); err != nil {
			return nil, fmt.Errorf("%s: %w", o.description.Name, err)
		}
	}
	return problems, nil
}

func (o *Objective) define(ctx context.Context, data *dataset, batch []Params) ([]problem.Spec, error) {
	o.turn.Lock()
	defer o.turn.Unlock()
	if failure := o.failure.Load(); failure != nil {
		return nil, *failure
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	work := &task{name: "Define", ctx: ctx, input: data}
	o.deadline.begin(work, len(batch)*timeoutAsNumbers/10)
	specs, err := o.client.Define(data.number, data.shape(), batch)
	o.deadline.end()
	if refusal, ok := errors.AsType[wire.Refusal](err); ok {
		return nil, fault.Input("%s: %w", o.description.Name, refusal)
	}
	if err != nil {
		return nil, o.fail(o.explain(work, err))
	}
	return specs, nil
}

// Context ends when the one given at the start does, or when the objective fails, with the
// failure as its cause. A solve with callbacks runs under it.
func (o *Objective) Context() context.Context { return o.ctx }

// Err gives the objective's first failure as one line, or nil. After a failure its callbacks
// give NaN. Being interrupted or closed is no failure.
func (o *Objective) Err() error {
	failure := o.failure.Load()
	if failure == nil || errors.Is(*failure, errClosed) || errors.Is(*failure, errInterrupted) {
		return nil
	}
	return *failure
}

// fail records a failure, and returns the first one.
func (o *Objective) fail(err error) error {
	if o.failure.CompareAndSwap(nil, &err) {
		o.cancel(err)
	}
	return *o.failure.Load()
}

// CallbackTime is the time that callbacks have taken so far, with the crossing.
func (o *Objective) CallbackTime() time.Duration { return time.Duration(o.callbackTime.Load()) }

// Close ends the objective, and with it any process that it started. Its problems' callbacks then
// give NaN. It may be called more than once.
func (o *Objective) Close() {
	o.closing.Do(func() {
		_ = o.fail(errClosed)
		<-o.ready
		if o.child == nil {
			return
		}
		o.child.stop()
		o.turn.Lock()
		defer o.turn.Unlock()
		o.child.link.Release()
	})
}
