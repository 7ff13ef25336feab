package fitting

import (
	"context"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/objective"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/sdk"
)

// Solve makes the config's one solve, for an objective and data that the caller holds.
func Solve(ctx context.Context, o sdk.Objective, data table.Memory, cfg config.Config) (*Result, error) {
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
func OpenInProcess(ctx context.Context, o sdk.Objective, data table.Memory, cfg config.Config, supply Supply) (*Session, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	if d := cfg.Data; d.Train+d.Test+d.Labels+d.TestLabels+d.Weights+d.Task+d.Offset+cfg.CV.Column != "" || len(d.Target)+len(d.Ignore) > 0 {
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
