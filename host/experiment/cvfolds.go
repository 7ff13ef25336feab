package experiment

import (
	"cmp"
	"context"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/experiment/internal/folds"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/mpi"
)

// runFolds deals the folds out to the ranks, and gives the leader every fit.
func (r *CVResult) runFolds(ctx context.Context, k *keeper[foldFit], env host.Env) error {
	job := env.Job
	err := job.Apart(ctx, func(ctx context.Context) error { return r.runOwnFolds(ctx, k, env) }, nil)
	all := k.progress.Series
	for rank, theirs := range mpi.Gather(job, all) {
		for fold := rank; fold < r.Folds; fold += job.Size() {
			all[fold] = theirs[fold]
		}
	}
	for _, fold := range all {
		r.fits = append(r.fits, fold.Fits)
	}
	return err
}

func (r *CVResult) runOwnFolds(ctx context.Context, k *keeper[foldFit], env host.Env) (err error) {
	defer array.Guard()(&err)
	job, points := env.Job, len(r.grid.Params)
	progress := &fitMeter{meter: env.Meter, study: &r.Study}
	var unfinished []int
	for number := job.Rank(); number < r.Folds; number += job.Size() {
		done := k.series(number).At.Index
		if progress.all += points; done < points {
			unfinished = append(unfinished, number)
		}
		progress.done.Add(int64(done))
	}
	group, running := errgroup.WithContext(ctx)
	slots := r.plan.Slots(job.Neighbours())
	for _, number := range unfinished {
		if slots.Take(); running.Err() != nil {
			return cmp.Or(group.Wait(), context.Cause(running))
		}
		group.Go(func() (err error) {
			var fold *folds.Fold
			defer func() { slots.Release(fold) }()
			defer array.Guard()(&err)
			fold = r.plan.Open(number, r.options())
			return r.runFold(running, fold, k.series(number).At, func(fit foldFit, next position) {
				k.add(number, fit, next)
				slots.Measure()
				progress.step()
			})
		})
	}
	return group.Wait()
}

func (r *CVResult) runFold(ctx context.Context, fold *folds.Fold, at position, keep func(foldFit, position)) error {
	return r.walk(ctx, fold, at, func(_ int, task *fitting.Task, result *host.Result, next position) error {
		fit := foldFit{
			Status: result.Status, Score: math.NaN(), Objective: result.Objective, Passes: result.Passes,
			Size: kernel.SumAbs(result.Point.Weights), Nonzeros: result.Nonzeros,
		}
		if isUsable(result.Status) {
			fit.Score = fold.Score(r.scoring.Metric, task, result.Model)
		}
		if err := cmp.Or(r.session.Err(), context.Cause(ctx)); err != nil {
			return err // a callback may have been cut short
		}
		keep(fit, next)
		return nil
	})
}
