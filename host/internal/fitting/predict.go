package fitting

import (
	"cmp"
	"context"
	"io"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/outdir"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/internal/array"
)

// PredictFile applies the model saved at path to the file data.train, whose targets, if it has any,
// may be in data.labels. It writes the predictions as CSV to the file out, or else to fallback.
func PredictFile(ctx context.Context, path string, cfg config.Config, env Env, out string, fallback io.Writer) (_ report.Scores, err error) {
	defer array.Guard()(&err)
	m, err := model.Load(path)
	if err == nil {
		err = m.CanPredict()
	}
	if err != nil {
		return report.Scores{}, err
	}
	from := source(cfg, env)
	from.Schema, from.Predicting = &m.Schema, true
	data := startLoad(ctx, func(l *loaded) (err error) {
		l.test, err = table.Load(ctx, from, cfg.Data)
		return err
	})()
	if data.err != nil {
		return report.Scores{}, data.err
	}
	defer data.close()
	prediction, err := m.Predict(data.test, cfg.Solver.Threads)
	if err = cmp.Or(data.check(), err); err != nil {
		return report.Scores{}, err
	}
	scores := report.Scores{Rows: prediction.Rows, Metrics: prediction.Metrics, Notes: prediction.Notes, Out: out}
	write := func(w io.Writer) error { return report.Predictions(w, prediction) }
	if out == "" {
		return scores, write(fallback)
	}
	return scores, outdir.WriteFile(out, append(cfg.Inputs(), model.Paths(path)...), write)
}
