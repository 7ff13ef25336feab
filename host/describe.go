package host

import (
	"context"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/report"
)

// Describe starts the config's objective, and gives its account of itself and of its parameters.
func Describe(ctx context.Context, cfg config.Config, env Env) (report.Description, error) {
	started, err := launch(ctx, cfg, env)
	if err != nil {
		return report.Description{}, err
	}
	defer started.Close()
	description, err := started.Describe()
	return report.Describe(description), err
}
