package compare

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/internal/memory"
	"github.com/admmhost/admmhost/internal/array"
)

// executor runs jobs on this machine's cores, unless its store has their records.
type executor struct {
	env   fitting.Env
	store store
	total int

	mu                 sync.Mutex
	done, kept, reused int
}

// solve makes every record of some problems that share their data.
func (e *executor) solve(ctx context.Context, problems []*problem) error {
	sessions := &pool{env: e.env}
	defer sessions.close()
	return inRounds(problems, func(jobs []*job) error {
		if e.env.Job != nil {
			return e.divide(ctx, jobs, sessions)
		}
		return e.execute(ctx, slices.DeleteFunc(slices.Clone(jobs), e.reuse), sessions, e.keep)
	})
}

// reuse reports whether the store had the job's record.
func (e *executor) reuse(j *job) bool {
	found := e.store.load(j)
	if found {
		e.count(j, true)
	}
	return found
}

func (e *executor) keep(j *job) error {
	if e.count(j, false); j.Error != "" { // it may go better next time
		return nil
	}
	return e.store.save(j)
}

// execute fails only if ctx ends, an input changes or a record cannot be saved. A job's own
// failure is in its record.
func (e *executor) execute(ctx context.Context, jobs []*job, sessions *pool, finish func(*job) error) error {
	cores := semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))
	group, running := errgroup.WithContext(ctx)
	for _, j := range jobs {
		if cores.Acquire(running, int64(j.cores())) != nil {
			break
		}
		group.Go(func() error {
			defer cores.Release(int64(j.cores()))
			e.show(j)
			j.fail(attempt(ctx, j, sessions))
			if err := j.problem.checkUnchanged(); err != nil {
				return err
			}
			return finish(j)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

// attempt gives the job an objective of its own, so that no job is hurt by another's failure.
func attempt(ctx context.Context, j *job, sessions *pool) (err error) {
	session, err := sessions.take(ctx, j.problem)
	if err != nil {
		return err
	}
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%s panicked: %v", j.Options.Name, fault)
		}
		if err != nil {
			session.Close()
		} else {
			sessions.put(j.problem, session)
		}
	}()
	defer array.Guard()(&err)
	return j.run(ctx, session, int64(memory.Limit()/sessions.env.Job.Neighbours()/runtime.GOMAXPROCS(0)*j.cores()))
}

func (e *executor) count(j *job, reused bool) {
	e.mu.Lock()
	if e.done++; j.Error == "" {
		e.kept++
	}
	if reused {
		e.reused++
	}
	e.mu.Unlock()
	e.show(j)
}

// show leaves no line in a log until some job has succeeded, so that a refusal stands alone.
func (e *executor) show(j *job) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.kept == 0 {
		e.env.Meter.Waiting("reading the data, and finding the optimum")
	} else {
		e.env.Meter.Set(progress{e.done, e.total, j.Options.Name})
	}
}

type progress struct {
	done, total int
	solver      string
}

func (p progress) Fraction() float64 { return float64(p.done) / float64(p.total) }

func (p progress) String() string { return fmt.Sprintf("%d of %d runs  %s", p.done, p.total, p.solver) }

// pool holds one data set, read when it is first needed, and the idle sessions on it.
type pool struct {
	env fitting.Env

	reading sync.Once
	data    *fitting.Shared
	err     error

	mu   sync.Mutex
	idle []lease // oldest first
}

type lease struct {
	problem *problem
	session *fitting.Session
}

func (p *pool) take(ctx context.Context, wanted *problem) (*fitting.Session, error) {
	p.reading.Do(func() {
		if p.data, p.err = fitting.Share(ctx, wanted.config, p.env); p.err == nil {
			p.err = p.data.HoldOut(wanted.config.Compare.Holdout)
		}
	})
	if p.err != nil {
		return nil, p.err
	}
	p.mu.Lock()
	if i := slices.IndexFunc(p.idle, func(l lease) bool { return l.problem == wanted }); i >= 0 {
		defer p.mu.Unlock()
		session := p.idle[i].session
		p.idle = slices.Delete(p.idle, i, i+1)
		return session, nil
	}
	p.mu.Unlock()
	return p.data.Open(ctx, wanted.config, p.env)
}

// put keeps a bounded number of sessions, since each is a process.
func (p *pool) put(of *problem, session *fitting.Session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle = append(p.idle, lease{of, session}); len(p.idle) > runtime.GOMAXPROCS(0)+8 {
		p.idle[0].session.Close()
		p.idle = p.idle[1:]
	}
}

func (p *pool) close() {
	for _, l := range p.idle {
		l.session.Close()
	}
	if p.data != nil {
		p.data.Close()
	}
}
