package host

import (
	"context"
	"errors"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/outdir"
	"github.com/admmhost/admmhost/internal/fault"
)

// Run reads the config's data, solves its objective, and saves the result in the folder out unless
// that is empty. A solve that stops short, or whose ctx ends, is no error: see the result's Status.
// There is both a result and an error when the objective fails during the solve, or saving fails.
func Run(ctx context.Context, cfg config.Config, env Env, out string) (*Result, error) {
	// Whatever can be refused is refused before the data are read.
	if _, err := openOut(out, env.withReport(FileNames()), inputsOf(cfg)); err != nil {
		return nil, err
	}
	start, err := warmStart(cfg)
	if err != nil {
		return nil, err
	}
	session, err := Open(ctx, cfg, env, nil)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return session.run(ctx, env, start, out)
}

func openOut(out string, names, inputs []string) (*outdir.Dir, error) {
	if out == "" {
		return nil, nil
	}
	return outdir.Open(out, names, inputs)
}

func warmStart(cfg config.Config) (*model.Model, error) {
	if cfg.Solver.WarmStart == "" {
		return nil, nil
	}
	return model.Load(cfg.Solver.WarmStart)
}

// run makes the one solve that the config describes.
func (s *Session) run(ctx context.Context, env Env, start *model.Model, out string) (*Result, error) {
	options := s.Config.Solver.Options()
	options.Observe = env.Meter.Solving(options)
	fitter := s.Train.Fitter(options)
	defer fitter.Close()
	env.Meter.Waiting("defining the problem")
	task, err := s.define(ctx, fitter)
	if err != nil {
		return nil, err
	}
	dir, err := openOut(out, env.withReport(task.FileNames()), s.Inputs(task.Params))
	if err != nil {
		return nil, err
	}
	result, err := task.Solve(ctx, start)
	if result == nil {
		return nil, err
	}
	if s.Test != nil && err == nil {
		result.Test, err = result.Evaluate(s.Test)
	}
	if dir != nil {
		err = errors.Join(err, result.save(dir, env))
	}
	return result, err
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
