package fitting

import (
	"context"
	"errors"

	"github.com/admmhost/admmhost/host/checkpoint"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/identity"
	"github.com/admmhost/admmhost/host/internal/outdir"
	"github.com/admmhost/admmhost/host/internal/ranks"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/fault"
)

// Run reads the config's data, solves its objective, and saves the result and its checkpoints in the
// folder out unless that is empty.
func Run(ctx context.Context, cfg config.Config, env Env, out string) (*Result, error) {
	start, err := warmStart(cfg)
	if err != nil {
		return nil, err
	}
	return run(ctx, cfg, env, &origin{start: start}, out)
}

// origin is what a run starts from: a model, a checkpoint or neither.
type origin struct {
	start *model.Model
	saved *checkpoint.Checkpoint
}

func (o *origin) checkpointPath() string {
	if o.saved == nil {
		return ""
	}
	return o.saved.Path
}

func run(ctx context.Context, cfg config.Config, env Env, from *origin, out string) (*Result, error) {
	// Whatever can be refused is refused before the data are read.
	dir, err := env.openOut(out, FileNames(), inputsOf(cfg))
	if err == nil {
		err = dir.Lock()
		defer dir.Unlock()
	}
	if err = env.Job.Agree(err); err != nil {
		return nil, err
	}
	if err := ranks.CheckAlike(env.Job, map[string]identity.Setting{"--resume": identity.File(from.checkpointPath())}, identity.WholeChecksum); err != nil {
		return nil, err
	}
	session, err := openShare(ctx, cfg, env)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return session.run(ctx, env, from, out)
}

// openOut gives nil where this process has nothing to write.
func (e Env) openOut(out string, names, inputs []string) (*outdir.Dir, error) {
	if out == "" || !e.Job.Leads() {
		return nil, nil
	}
	return outdir.Open(out, e.withReport(names), inputs)
}

func warmStart(cfg config.Config) (*model.Model, error) {
	if cfg.Solver.WarmStart == "" {
		return nil, nil
	}
	return model.Load(cfg.Solver.WarmStart)
}

// run makes the one solve that the config describes.
func (s *Session) run(ctx context.Context, env Env, from *origin, out string) (_ *Result, err error) {
	defer array.Guard()(&err)
	k, options := &keeper{env: env}, s.Config.Solver.Options()
	show := env.Meter.Solving(options)
	options.Observe = func(p solver.Progress) {
		if show(p); out != "" {
			k.observe(ctx, p)
		}
	}
	fitter := s.Train.Fitter(options)
	defer fitter.Close()
	env.Meter.Waiting("defining the problem")
	task, err := s.define(ctx, fitter)
	if err = s.job.Agree(err); err != nil {
		return nil, err
	}
	if s.job != nil && task.Data.Peers == nil {
		return s.runAlone(ctx, env, task, from, out)
	}
	if out != "" || from.saved != nil {
		if err := k.prepare(task, from.saved, out); err != nil {
			return nil, err
		}
	}
	if s.job != nil { // mpirun kills its ranks a second after it warns them, which may be within an epoch
		defer context.AfterFunc(ctx, func() { _ = k.save() })()
	}
	result, err := from.solve(ctx, task)
	if result == nil || !s.job.Leads() {
		return nil, err
	}
	if s.job != nil {
		result.remarks = append(result.remarks, ranks.TrafficNote(s.job))
	}
	if s.Test != nil && err == nil {
		result.Test, err = result.Evaluate(s.Test)
	}
	if changed := s.CheckData(); changed != nil {
		return nil, changed
	}
	if k.dir != nil {
		err = errors.Join(err, result.save(k))
	}
	return result, err
}

func (o *origin) solve(ctx context.Context, task *Task) (*Result, error) {
	if o.saved != nil {
		return task.resume(ctx, o.saved)
	}
	return task.Solve(ctx, o.start)
}

// define makes the config's own task.
func (s *Session) define(ctx context.Context, fitter *Fitter) (*Task, error) {
	params, err := s.Params(nil)
	if err != nil {
		return nil, err
	}
	task, err := fitter.Define(ctx, params)
	if err != nil {
		return nil, err
	}
	return task, task.CheckTest()
}

// CheckTest refuses a data.test that the task's model could not be tried on.
func (t *Task) CheckTest() error {
	s := t.fitter.sample.session
	if s.Config.Data.Test == "" {
		return nil
	}
	if t.Data.X == nil {
		return fault.Input("data.test needs a model of features, and this problem of %s has none", s.name)
	}
	_, err := s.Test.EncodeAs(t.Schema)
	return err
}
