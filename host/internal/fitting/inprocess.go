package fitting

import (
	"context"
	"time"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/objective"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/sdk"
)

// held is what a caller has in place of the files and the objective that a config names.
type held struct {
	objective *sdk.Objective
	data      table.Memory
}

// InMemory gives an Env whose sessions take their data from the caller, and their objective too unless it
// is nil. They have no files from which a saved run could be repeated.
func InMemory(env Env, o *sdk.Objective, data table.Memory) Env {
	env.held = &held{o, data}
	return env
}

// Solve makes the config's one solve, for an objective and data that the caller holds.
func Solve(ctx context.Context, o sdk.Objective, data table.Memory, cfg config.Config) (*Result, error) {
	return SolveIn(ctx, cfg, InMemory(Env{}, &o, data), nil)
}

// SolveIn makes the config's one solve, and saves nothing. A start replaces solver.warm_start.
func SolveIn(ctx context.Context, cfg config.Config, env Env, start *model.Model) (result *Result, err error) {
	if start == nil {
		if start, err = warmStart(cfg); err != nil {
			return nil, err
		}
	}
	session, err := open(ctx, cfg, env, nil, nil)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return session.run(ctx, env, &origin{start: start}, "")
}

// OpenInProcess is Open for an objective and data that the caller holds.
func OpenInProcess(ctx context.Context, o sdk.Objective, data table.Memory, cfg config.Config, supply Supply) (*Session, error) {
	return open(ctx, cfg, InMemory(Env{}, &o, data), supply, nil)
}

func openHeld(ctx context.Context, cfg config.Config, env Env, supply Supply) (s *Session, err error) {
	if d := cfg.Data; d.Train+d.Test+d.Labels+d.TestLabels+d.Weights+d.Task+d.Offset+cfg.CV.Column != "" || len(d.Target)+len(d.Ignore) > 0 {
		return nil, fault.Input("the data are in memory, so no data key may name a file or a column; use the fields of host.Data")
	}
	s = &Session{Config: cfg, interpreted: cfg.Objective.Script != "" && !cfg.Objective.Compile}
	if o := env.held.objective; o != nil {
		s.objective, s.interpreted = objective.InProcess(ctx, *o), false
	} else if s.objective, err = launch(ctx, cfg, env); err != nil {
		return nil, err
	}
	if err = s.greet(supply); err == nil {
		began := time.Now()
		err = s.take(fromMemory(env.held.data, cfg.Data))
		s.data.elapsed = time.Since(began)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func fromMemory(data table.Memory, options table.Options) (l loaded) {
	if data.X == nil && data.Sparse == nil && data.Y == nil && data.Labels == nil {
		return l
	}
	if options.Matrix {
		l.train, l.err = table.MatrixFromMemory(data)
	} else if l.train, l.err = table.FromMemoryWith(data, nil, options); l.err == nil && options.Normalize == table.NormalizeRows {
		l.unscaled = func(context.Context) (*table.Table, error) { return table.FromMemoryWith(data, nil, options) }
		l.err = l.train.NormalizeRows()
	}
	return l
}
