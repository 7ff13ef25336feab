package experiment

import (
	"context"
	"fmt"
	"time"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/experiment/internal/grid"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/internal/outdir"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/sdk"
)

// maxPathWeights bounds the nonzero weights that a path keeps, at 12 bytes each.
const maxPathWeights = 100_000_000

// PathResult is a path's finished points. Its JSON form is what path --json prints.
type PathResult struct {
	Study
	Points []PathPoint `json:"points"`
}

// PathPoint is the solution at one value.
type PathPoint struct {
	Value     float64       `json:"value"`
	Status    solver.Status `json:"status"`
	Objective report.Float  `json:"objective"`
	// Gap is relative. Bounded says that it is proven, not estimated.
	Gap       report.Float   `json:"gap"`
	Bounded   bool           `json:"gap_is_bound"`
	Violation report.Float   `json:"violation"`
	Nonzeros  int            `json:"nonzeros"`
	Intercept []report.Float `json:"intercept"`
	Passes    report.Float   `json:"passes"`
	Seconds   float64        `json:"seconds"`
	// Size is set where the weights estimate a signal or a matrix, under a penalty that has such a measure.
	Size report.Size `json:"size,omitzero"`
	// TestLoss and TestMetrics are set where there is a data.test.
	TestLoss    *report.Float `json:"test_loss,omitempty"`
	TestMetrics model.Metrics `json:"test_metrics,omitzero"`

	bare    model.Model // without its weights
	places  []int32     // of the nonzero weights
	weights []float64
}

// Model gives the point's model, to predict with or save.
func (p PathPoint) Model() *model.Model {
	m := p.bare
	m.Weights = make([]float64, m.Rows*m.Outputs)
	for k, i := range p.places {
		m.Weights[i] = p.weights[k]
	}
	return &m
}

// Path solves an objective on data in memory for a falling series of values of one parameter. The
// settings are those of host.Solve, and the keys under path. Its errors are those of RunPath.
func Path(ctx context.Context, o sdk.Objective, data host.Data, settings ...string) (*PathResult, error) {
	session, err := openInMemory(ctx, o, data, settings, func(c config.Config) []config.Path { return []config.Path{c.Path} })
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return followPath(ctx, session, host.Env{}, "")
}

// RunPath does what admmhost path does, and saves the result in the folder out unless that is empty.
// Fits that stop short are no error, nor is the end of ctx once one has finished: see the Status.
// There is both a result and an error if some points were finished before the error.
func RunPath(ctx context.Context, cfg config.Config, env host.Env, out string) (*PathResult, error) {
	dir, err := lockFolder(out, pathFileNames(env), cfg.Inputs())
	if err != nil {
		return nil, err
	}
	defer dir.Unlock()
	session, err := fitting.Open(ctx, cfg, env, grid.Supply(cfg, cfg.Path))
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return followPath(ctx, session, env, out)
}

func followPath(ctx context.Context, session *fitting.Session, env host.Env, out string) (*PathResult, error) {
	study, err := newStudy(ctx, session, env.Meter, session.Config.Solver.Threads, []config.Path{session.Config.Path})
	if err == nil {
		_, err = openFolder(out, pathFileNames(env), study.inputs())
	}
	if err != nil {
		return nil, err
	}
	r := &PathResult{Study: study}
	if err = r.solve(ctx, env.Meter); r.Points == nil {
		return nil, err
	}
	return r, r.end(ctx, err, out, func() []outdir.File { return r.files(env) })
}

func (r *PathResult) solve(ctx context.Context, meter *report.Meter) error {
	fitter := r.session.Train.Untraced(r.session.Config.Solver.Options())
	defer fitter.Close()
	progress, kept := fitMeter{meter: meter, study: &r.Study, all: r.planned}, 0
	isEstimate := fitting.EstimatedBy(r.grid.Task).Values != nil
	return r.walk(ctx, fitter, r.grid.Start, func(i int, task *fitting.Task, result *host.Result) error {
		if kept += result.Nonzeros; kept > maxPathWeights {
			return fault.Input("at %s the path passes the limit of %d nonzero weights in all; lower path.count", r.settingAt(i), maxPathWeights)
		}
		point := newPathPoint(r.Axes[0].Values[i], result)
		if i > 0 && point.bare.Rows*point.bare.Outputs != r.Points[0].bare.Rows*r.Points[0].bare.Outputs {
			return fault.Input("params.%s changes the shape of the weights, so they form no path", r.Axes[0].Name)
		}
		began := time.Now()
		if isEstimate {
			point.Size = fitting.AnswerOf(result).Structure().Size()
		}
		if r.session.Test != nil {
			test, err := task.Evaluate(point.Model(), r.session.Test)
			if err != nil {
				return fmt.Errorf("at %s: %w", r.settingAt(i), err)
			}
			point.TestLoss, point.TestMetrics = new(report.Float(test.Loss)), test.Metrics
		}
		r.began = r.began.Add(time.Since(began)) // as in a run, describing and testing are not solving
		r.Points = append(r.Points, point)
		r.count(result.Status)
		progress.step()
		return nil
	})
}

func newPathPoint(value float64, result *host.Result) PathPoint {
	p := PathPoint{
		Value: value, Status: result.Status, Objective: report.Float(result.Objective), Gap: report.Float(result.Gap),
		Bounded: result.Bounded, Violation: report.Float(result.Violation), Nonzeros: result.Nonzeros,
		Passes: report.Float(result.Passes), Seconds: result.SolveTime.Seconds(),
	}
	p.bare, p.places, p.weights = result.Sparse()
	for _, b := range result.Model.Intercept {
		p.Intercept = append(p.Intercept, report.Float(b))
	}
	return p
}
