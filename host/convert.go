package host

import (
	"context"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/dataset"
	"github.com/admmhost/admmhost/host/report"
)

// Convert streams the config's training data into a folder that later runs map instead of reading.
func Convert(ctx context.Context, cfg config.Config, env Env, to dataset.Destination) (report.Conversion, error) {
	env.Meter.Waiting("converting " + cfg.Data.Train)
	table, err := dataset.Convert(ctx, source(cfg, env), cfg.Data, to)
	if err != nil {
		return report.Conversion{}, err
	}
	return report.Conversion{
		Rows: table.Rows, Features: table.Schema.Features, Target: table.Schema.Targets, Notes: table.Notes, Out: to.Dir,
	}, table.Close()
}
