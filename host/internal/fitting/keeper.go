package fitting

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/admmhost/admmhost/host/checkpoint"
	"github.com/admmhost/admmhost/host/internal/outdir"
	"github.com/admmhost/admmhost/host/internal/ranks"
	"github.com/admmhost/admmhost/host/solver"
)

// rarity is how much longer a solve runs between two copies of its state than a copy takes.
const rarity = 50

// keeper holds a run's latest checkpoint, since an epoch cut short leaves none, and saves it now
// and then. Every rank has one, and the leader's decides and writes.
type keeper struct {
	task     *Task
	env      Env
	dir      *outdir.Dir
	identity func() checkpoint.Identity
	config   string

	nextCopy time.Time
	schedule *Schedule
	warned   bool

	mu      sync.Mutex
	latest  *checkpoint.Checkpoint
	unsaved bool
}

// prepare refuses a folder or a saved checkpoint that does not suit the task.
func (k *keeper) prepare(task *Task, saved *checkpoint.Checkpoint, out string) error {
	cfg, err := task.config()
	if err != nil {
		return err
	}
	var text strings.Builder
	if err := cfg.WriteYAML(&text); err != nil {
		return err
	}
	k.task, k.config, k.identity = task, text.String(), task.identify(cfg)
	if saved != nil {
		if err := saved.Check(k.identity(), task.job().Size()); err != nil {
			return err
		}
		k.latest = new(*saved) // it stands until the next epoch ends
		k.latest.Config = k.config
	}
	k.dir, err = k.env.openOut(out, task.FileNames(), task.session().Inputs(task.Params))
	k.unsaved = saved != nil && k.dir != nil
	return err
}

// observe is called at the end of each epoch.
func (k *keeper) observe(ctx context.Context, p solver.Progress) {
	began, job := time.Now(), k.task.job()
	if k.schedule == nil {
		k.schedule = k.task.session().Schedule()
	}
	if p.Checkpoint == nil {
		return
	}
	budget, saving := k.task.fitter.options.MaxPasses, k.schedule.Due()
	ending := ctx.Err() != nil || budget > 0 && p.Passes >= budget
	if !job.Any(job.Leads() && (saving || ending || began.After(k.nextCopy))) {
		return
	}
	if job.Agree(k.task.session().Err()) != nil { // the state may hold a failed callback's NaN
		return
	}
	k.copy(p.Checkpoint())
	k.nextCopy = time.Now().Add(rarity * time.Since(began))
	if saving {
		// The solve is worth more than its checkpoint, and the disk may have room again later.
		if err := k.save(); err != nil && !k.warned {
			k.warned = true
			fmt.Fprintf(k.env.Meter, "%v; the solve goes on\n", err)
		}
		k.schedule.Advance()
	}
}

func (k *keeper) copy(state *solver.Checkpoint) {
	arrays := ranks.GatherArrays(k.task.job(), state.Arrays)
	if arrays == nil {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.latest = &checkpoint.Checkpoint{Config: k.config, Trace: traceNumbers(k.task.fitter.trace), Point: state.Point, Ranks: arrays}
	k.unsaved = true
}

// save writes the latest checkpoint beside whatever the folder holds. It is safe for concurrent use.
func (k *keeper) save() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.unsaved {
		return nil
	}
	if k.latest.Identity = k.identity(); k.task.session().CheckData() != nil {
		return nil // the identity may be that of other data, and the solve will say so
	}
	err := k.dir.WriteCheckpoint(k.latest.Write)
	k.unsaved = err != nil
	return err
}

// finish ends the saving, and gives the checkpoint to keep with a result of that status, if any.
func (k *keeper) finish(status solver.Status) []outdir.File {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.unsaved = false
	switch status {
	case solver.Converged, solver.Diverged, solver.Infeasible, solver.Unbounded, solver.IllConditioned:
		return nil
	}
	if k.latest == nil {
		return nil
	}
	k.latest.Identity = k.identity()
	return []outdir.File{{Name: outdir.Checkpoint, Write: k.latest.Write}}
}
