// Package compare runs methods side by side: objectives × data sets × solvers × grids × seeds.
//
// A plan lists the problems and their methods, and jobs.go turns it into lists of independent
// jobs. An executor fills in each job's record. Everything shown is made from those records.
package compare

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/internal/outdir"
	"github.com/admmhost/admmhost/host/solver"
)

// Run makes the comparison that the config describes, and saves it in the folder out. Runs that an
// earlier call finished there are not made again. A run that fails or diverges is no error, and
// nor is the end of ctx: see the summary's Status.
func Run(ctx context.Context, cfg config.Config, env fitting.Env, out string) (*Summary, error) {
	p, err := newPlan(cfg)
	if err != nil {
		return nil, err
	}
	if err := p.identify(ctx, env); err != nil {
		return nil, err
	}
	if err := p.checkRanks(env); err != nil {
		return nil, err
	}
	dir, err := p.open(env, out)
	if err == nil {
		err = dir.Lock()
		defer dir.Unlock()
	}
	if err = env.Job.Agree(err); err != nil {
		return nil, err
	}
	e := &executor{env: env, store: store(filepath.Join(out, storeFolder)), total: int(p.size())}
	for _, problems := range p.byData() {
		if err := e.solve(ctx, problems); env.Job.Any(ctx.Err() != nil) {
			return &Summary{Status: solver.Interrupted, Out: out, Runs: e.total, Reused: e.reused, Notes: []string{
				fmt.Sprintf("%d of %d runs are finished; the same command goes on from them", e.kept, e.total),
			}}, nil
		} else if err != nil {
			return nil, err
		}
	}
	if !env.Job.Leads() {
		return nil, nil
	}
	if err := p.refusal(); err != nil {
		return nil, err
	}
	summary := p.summarise()
	summary.Runs, summary.Reused = int(p.size()), e.reused
	if err := dir.Write(p.files(summary)); err != nil {
		return summary, err
	}
	summary.Out = out
	return summary, nil
}

// open gives nil on the ranks that write no result.
func (p *plan) open(env fitting.Env, out string) (*outdir.Dir, error) {
	if !env.Job.Leads() {
		return nil, nil
	}
	return outdir.Open(out, p.fileNames(), p.inputs)
}

// refusal gives the first run's error if no run got as far as its start, which leaves nothing to show.
func (p *plan) refusal() error {
	var errs []error
	for _, problem := range p.problems {
		for _, j := range finalJobs(problem.methods) {
			if len(j.Last) > 0 {
				return nil
			}
			errs = append(errs, j.err)
		}
	}
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return errs[i]
	}
	return errors.New("the objective is not finite at the start of any run")
}
