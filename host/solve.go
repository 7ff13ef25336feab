package host

import (
	"context"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/dataset"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/objective"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/sdk"
)

type (
	// Data is a data set in memory: a gonum matrix or a Sparse one, with its targets. It is never
	// changed. The zero value serves an objective with a sum of its own.
	Data = dataset.Memory
	// Sparse is a matrix in compressed rows.
	Sparse = dataset.Sparse
)

// Solve minimises an objective on data in memory, in this process. Each setting is KEY=VALUE, as
// --set takes it: "params.mu=0.1", "data.standardize=true", "solver.tol=1e-8".
// A solve that stops short, or whose ctx ends, is no error: see the result's Status.
// If ctx ends before the solve begins, the error is its cause.
func Solve(ctx context.Context, o sdk.Objective, data Data, settings ...string) (*Result, error) {
	cfg, err := config.FromSettings(settings...)
	if err != nil {
		return nil, err
	}
	start, err := warmStart(cfg)
	if err != nil {
		return nil, err
	}
	session, err := OpenInProcess(ctx, o, data, cfg, nil)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return session.run(ctx, Env{}, &origin{start: start}, "")
}

// OpenInProcess is Open for an objective and data that the caller holds.
func OpenInProcess(ctx context.Context, o sdk.Objective, data Data, cfg config.Config, supply Supply) (*Session, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	if d := cfg.Data; d.Train+d.Test+d.Labels+d.TestLabels+d.Weights+d.Task != "" || len(d.Target)+len(d.Ignore) > 0 {
		return nil, fault.Input("the data are in memory, so no data key may name a file or a column; use the fields of host.Data")
	}
	s := &Session{Config: cfg, objective: objective.InProcess(ctx, o)}
	err := s.greet(supply)
	if err == nil {
		err = s.take(fromMemory(data, cfg.Data))
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func fromMemory(data Data, options dataset.Options) (l loaded) {
	if data.X == nil && data.Sparse == nil && data.Y == nil && data.Labels == nil {
		return l
	}
	if l.train, l.err = dataset.FromMemory(data, nil); l.err == nil && options.Normalize == dataset.NormalizeRows {
		l.unscaled = func(context.Context) (*dataset.Table, error) { return dataset.FromMemory(data, nil) }
		l.err = l.train.NormalizeRows()
	}
	return l
}

// Predict applies a model to rows in memory, with the preprocessing that it was trained with.
// If the rows have targets, the prediction has metrics.
func Predict(m *model.Model, data Data) (*model.Prediction, error) {
	if err := m.CanPredict(); err != nil {
		return nil, err
	}
	table, err := dataset.FromMemory(data, &m.Schema)
	if err != nil {
		return nil, err
	}
	return m.Predict(table, 0)
}
