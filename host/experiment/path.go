package experiment

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/checkpoint"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/experiment/internal/grid"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/internal/outdir"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/sdk"
)

// maxPathWeights bounds the nonzero weights that a path keeps, at 12 bytes each.
const maxPathWeights = 100_000_000

// PathResult is a path's finished points. Its JSON form is what path --json prints.
type PathResult struct {
	Study
	Points []PathPoint `json:"points"`

	kept int // nonzero weights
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
	return followPath(ctx, session, host.Env{}, "", nil)
}

// RunPath does what admmhost path does, and saves the result in the folder out unless that is empty.
// Fits that stop short are no error, nor is the end of ctx once one has finished: see the Status.
// There is both a result and an error if some points were finished before the error.
func RunPath(ctx context.Context, cfg config.Config, env host.Env, out string) (*PathResult, error) {
	return runPath(ctx, cfg, env, out, nil)
}

// ResumePath is RunPath from a checkpoint, whose points it does not solve again.
func ResumePath(ctx context.Context, from *checkpoint.Checkpoint, cfg config.Config, env host.Env, out string) (*PathResult, error) {
	if err := from.CheckCommand("path"); err != nil {
		return nil, err
	}
	return runPath(ctx, cfg, env, out, from)
}

func runPath(ctx context.Context, cfg config.Config, env host.Env, out string, from *checkpoint.Checkpoint) (*PathResult, error) {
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
	return followPath(ctx, session, env, out, from)
}

func followPath(ctx context.Context, session *fitting.Session, env host.Env, out string, from *checkpoint.Checkpoint) (_ *PathResult, err error) {
	defer array.Guard()(&err)
	r := &PathResult{}
	if r.Study, err = newStudy(ctx, session, env.Meter, session.Config.Solver.Threads, []config.Path{session.Config.Path}); err != nil {
		return nil, err
	}
	dir, err := openFolder(out, pathFileNames(env), r.inputs())
	if err != nil {
		return nil, err
	}
	k, err := newKeeper[pathFit](&r.Study, "path", 1, dir, env.Meter, from)
	if err != nil {
		return nil, err
	}
	if err = r.solve(ctx, k, env.Meter); r.Points == nil {
		return nil, err
	}
	return r, k.end(ctx, err, func() []outdir.File { return r.files(env) })
}

// pathFit is a point as a checkpoint keeps it, without what data.test gave.
type pathFit struct {
	Point              PathPoint
	Rows               int
	Places             []int32
	Weights, Intercept []float64
}

func (r *PathResult) solve(ctx context.Context, k *keeper[pathFit], meter *report.Meter) error {
	fitter := r.session.Train.Untraced(r.session.Config.Solver.Options())
	defer fitter.Close()
	fitter.ReuseResults = true // a PathPoint has its own copy of the nonzero weights
	saved := k.series(0)
	if err := r.restore(ctx, fitter, saved.Fits); err != nil {
		return err
	}
	if saved.At.Index == 0 {
		saved.At.Start = r.grid.Start
	}
	progress := fitMeter{meter: meter, study: &r.Study, all: r.planned}
	progress.done.Add(int64(saved.At.Index))
	isEstimate := fitting.EstimatedBy(r.grid.Task).Values != nil
	return r.walk(ctx, fitter, saved.At, func(i int, task *fitting.Task, result *host.Result, next position) error {
		p := newPathPoint(r.Axes[0].Values[i], result)
		began := time.Now()
		if isEstimate {
			p.Size = fitting.AnswerOf(result).Structure().Size()
		}
		if err := r.add(task, p); err != nil {
			return err
		}
		r.began = r.began.Add(time.Since(began)) // as in a run, describing and testing are not solving
		k.add(0, pathFit{Point: p, Rows: p.bare.Rows, Places: p.places, Weights: p.weights, Intercept: p.bare.Intercept}, next)
		progress.step()
		return nil
	})
}

// restore adds the points of a checkpoint.
func (r *PathResult) restore(ctx context.Context, fitter definer, fits []pathFit) error {
	for batch := range slices.Chunk(r.grid.Params[:len(fits)], batchSize) {
		tasks, err := fitter.DefineAll(ctx, batch)
		if err != nil {
			return err
		}
		for _, task := range tasks {
			fit := fits[len(r.Points)]
			p := fit.Point
			p.bare, p.places, p.weights = task.Bare(p.Status, fit.Rows, fit.Intercept), fit.Places, fit.Weights
			if err := r.add(task, p); err != nil {
				return err
			}
		}
	}
	return nil
}

// add checks the next point, and tries it on data.test.
func (r *PathResult) add(task *fitting.Task, p PathPoint) error {
	i := len(r.Points)
	if r.kept += p.Nonzeros; r.kept > maxPathWeights {
		return fault.Input("at %s the path exceeds the limit of %d nonzero weights in all; lower path.count", r.settingAt(i), maxPathWeights)
	}
	if i > 0 && p.bare.Rows*p.bare.Outputs != r.Points[0].bare.Rows*r.Points[0].bare.Outputs {
		return fault.Input("params.%s changes the shape of the weights, so they form no path", r.Axes[0].Name)
	}
	if r.session.Test != nil {
		test, err := task.Evaluate(p.Model(), r.session.Test)
		if err != nil {
			return fmt.Errorf("at %s: %w", r.settingAt(i), err)
		}
		p.TestLoss, p.TestMetrics = new(report.Float(test.Loss)), test.Metrics
	}
	r.Points = append(r.Points, p)
	r.count(p.Status)
	return nil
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
