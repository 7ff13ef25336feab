package experiment

import (
	"cmp"
	"context"
	"slices"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/checkpoint"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/experiment/internal/folds"
	"github.com/admmhost/admmhost/host/experiment/internal/grid"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/internal/outdir"
	"github.com/admmhost/admmhost/host/internal/ranks"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/sdk"
)

// maxFoldFits bounds the folds times the grid's points.
const maxFoldFits = 1_000_000

// CVResult is a cross-validation. Its JSON form is what cv --json prints.
type CVResult struct {
	Study
	Metric     string `json:"metric"`
	Folds      int    `json:"folds"`
	Split      string `json:"split"`
	Stratified bool   `json:"stratified"`
	Seed       uint64 `json:"seed"`
	// Best has the best score, and OneSE is the simplest within a standard error of it. They are nil
	// if no point has a score.
	Best  *CVPoint `json:"best,omitempty"`
	OneSE *CVPoint `json:"one_se,omitempty"`
	// Chosen is best or 1se. Refit is that point's solve on all the rows, or nil if none was made.
	Chosen  string          `json:"chosen"`
	Refit   *host.Result    `json:"-"`
	Summary *report.Summary `json:"refit,omitempty"`
	// Points has a path over the first parameter for each value of the second.
	Points []CVPoint `json:"points"`

	plan    *folds.Plan
	scoring folds.Scoring
	fits    [][]foldFit // those finished, by fold and by point
}

// foldFit is one fold's solve at one point, in plain numbers that can travel between ranks.
type foldFit struct {
	Status                   solver.Status
	Score, Objective, Passes float64
	Size                     float64 // the weights' l1 norm
	Nonzeros                 int
}

func cvPaths(cfg config.Config) []config.Path {
	if cfg.CV.Param2 == "" {
		return []config.Path{cfg.Path}
	}
	return []config.Path{cfg.Path, cfg.CV.Second()}
}

// CV chooses one or two parameters of an objective by cross-validation on data in memory, and refits.
// The settings are those of host.Solve, and the keys under path and cv. Its errors are those of RunCV.
func CV(ctx context.Context, o sdk.Objective, data host.Data, settings ...string) (*CVResult, error) {
	session, err := openInMemory(ctx, o, data, settings, cvPaths)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return crossValidate(ctx, session, host.Env{}, "", nil)
}

// RunCV does what admmhost cv does, and saves the result in the folder out unless that is empty.
// Fits that stop short are no error, nor is the end of ctx once one has finished: see the Status.
// There is both a result and an error if some fits were finished before the error.
func RunCV(ctx context.Context, cfg config.Config, env host.Env, out string) (*CVResult, error) {
	return runCV(ctx, cfg, env, out, nil)
}

// ResumeCV is RunCV from a checkpoint, whose fits it does not make again.
func ResumeCV(ctx context.Context, from *checkpoint.Checkpoint, cfg config.Config, env host.Env, out string) (*CVResult, error) {
	if err := from.CheckCommand("cv"); err != nil {
		return nil, err
	}
	return runCV(ctx, cfg, env, out, from)
}

func runCV(ctx context.Context, cfg config.Config, env host.Env, out string, from *checkpoint.Checkpoint) (*CVResult, error) {
	if !env.Job.Leads() {
		out = ""
	}
	dir, err := lockFolder(out, cvFileNames(env, fitting.FileNames()), cfg.Inputs())
	defer dir.Unlock()
	if err := env.Job.Agree(cmp.Or(ranks.CheckPipes(env.Job, cfg), err)); err != nil {
		return nil, err
	}
	session, err := fitting.Open(ctx, cfg, env, grid.Supply(cfg, cvPaths(cfg)...))
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return crossValidate(ctx, session, env, out, from)
}

func crossValidate(ctx context.Context, session *fitting.Session, env host.Env, out string, from *checkpoint.Checkpoint) (_ *CVResult, err error) {
	defer array.Guard()(&err)
	var dir *outdir.Dir
	var k *keeper[foldFit]
	r, err := planCV(ctx, session, env.Meter)
	if err == nil {
		dir, err = openFolder(out, cvFileNames(env, r.grid.Task.FileNames()), r.inputs())
	}
	if err == nil {
		k, err = newKeeper[foldFit](&r.Study, "cv", r.Folds, dir, env.Meter, from)
	}
	if err = env.Job.Agree(err); err != nil {
		return nil, err
	}
	err = r.runFolds(ctx, k, env)
	if r.summarise(); len(r.Fits) == 0 || !env.Job.Leads() {
		return nil, err
	}
	if err == nil && r.Best != nil {
		if err = r.refit(ctx, env.Meter); err != nil {
			r.Notes = append(r.Notes, "the refit was not finished, so there is no model")
		}
	}
	return r, k.end(ctx, err, func() []outdir.File { return r.files(env) })
}

// planCV settles the grid, the folds and the metric. Like every solve here it uses one thread, so
// that no result depends on how many there are.
func planCV(ctx context.Context, session *fitting.Session, meter *report.Meter) (r *CVResult, err error) {
	cfg := session.Config
	r = &CVResult{Seed: *cmp.Or(cfg.CV.Seed, &cfg.Solver.Seed), Chosen: cmp.Or(cfg.CV.Choose, "best"), Split: cmp.Or(cfg.CV.Split, config.SplitShuffle)}
	if r.Study, err = newStudy(ctx, session, meter, 1, cvPaths(cfg)); err != nil {
		return nil, err
	}
	if r.plan, err = folds.New(session, r.grid.Task, r.Seed); err != nil {
		return nil, err
	}
	if r.planned *= r.plan.Count; r.planned > maxFoldFits {
		return nil, fault.Input("%d folds of %d points make %d fits; the limit is %d", r.plan.Count, len(r.grid.Params), r.planned, maxFoldFits)
	}
	lossVaries := slices.ContainsFunc(r.Axes, func(a Axis) bool { return a.Loss })
	if r.scoring, err = r.plan.Score(cfg.CV.Metric, lossVaries); err != nil {
		return nil, err
	}
	r.Metric, r.Folds, r.Stratified = r.scoring.Metric.Name, r.plan.Count, r.plan.Stratified
	r.Notes = append(r.Notes, r.plan.Notes...)
	return r, nil
}

func (r *CVResult) options() solver.Options {
	options := r.session.Config.Solver.Options()
	options.Threads = 1
	return options
}

// refit starts afresh, so that running the saved config gives the same bits.
func (r *CVResult) refit(ctx context.Context, meter *report.Meter) error {
	chosen := r.Best
	if r.Chosen != "best" {
		chosen = r.OneSE
	}
	meter.Waiting("refitting at " + r.settingAt(chosen.index))
	fitter := r.session.Train.Fitter(r.options())
	defer fitter.Close()
	task, err := fitter.Define(ctx, r.grid.Params[chosen.index])
	if err != nil {
		return err
	}
	var start *solver.Point
	if chosen.index == 0 { // at a threshold, a solve from scratch leaves weights as large as its tolerance
		start = r.grid.Start
	}
	result, err := task.SolveFrom(ctx, start)
	result = result.Whole()
	if err == nil && result.Status == solver.Interrupted {
		err = context.Cause(ctx)
	}
	if err == nil && r.session.Test != nil {
		result.Test, err = result.Evaluate(r.session.Test)
	}
	if err != nil {
		return err
	}
	if r.Refit, r.Summary = result, new(result.Summary()); isSolved(r.Status) {
		r.Status = result.Status
	}
	// Both have the notes on the data.
	r.Summary.Notes = slices.DeleteFunc(r.Summary.Notes, func(note string) bool { return slices.Contains(r.Notes, note) })
	return nil
}
