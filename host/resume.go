package host

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/admmhost/admmhost/host/checkpoint"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/mpi"
)

// Resume is Run from a checkpoint, and ends on the bits that an unbroken run would. Load cfg with the
// checkpoint's Config as its Base. It may differ in the budget, the test data and where files lie.
func Resume(ctx context.Context, from *checkpoint.Checkpoint, cfg config.Config, env Env, out string) (*Result, error) {
	// The params and the data are checked once they are known.
	if err := from.Check(stepsIdentity(cfg, nil), len(from.Ranks)); err != nil {
		return nil, err
	}
	return run(ctx, cfg, env, &origin{saved: from}, out)
}

// stepsIdentity gives all that a solve's steps depend on, except its data.
func stepsIdentity(cfg config.Config, params Params) checkpoint.Identity {
	cfg.Solver.WarmStart = ""
	free := []string{
		"objective.compile", "objective.timeout", "data.train", "data.labels", "data.test", "data.test_labels",
		"solver.max_passes", "solver.max_time", "solver.checkpoint_interval", "solver.warm_start",
	}
	settings := settingsOf(cfg, params)
	maps.DeleteFunc(settings, func(key string, _ setting) bool {
		section, _, _ := strings.Cut(key, ".")
		return !slices.Contains([]string{"objective", "params", "data", "solver"}, section) || slices.Contains(free, key)
	})
	return identityOf(settings, wholeChecksum)
}

// identify reads the objective's files now, before they can be edited. A lone process reads its
// data only when the function is called, which a short solve never does.
func (t *Task) identify(cfg config.Config) func() checkpoint.Identity {
	id := stepsIdentity(cfg, t.Params)
	identity := sync.OnceValue(func() checkpoint.Identity {
		var data string
		if table := t.fitter.sample.Table; table != nil {
			data = table.Fingerprint()
		}
		id.Contents["data.train"] = strings.Join(mpi.Exchange(t.job(), data), " ")
		return id
	})
	if t.job() != nil {
		identity()
	}
	return identity
}

// resume is Solve from a checkpoint that has passed its Check.
func (t *Task) resume(ctx context.Context, from *checkpoint.Checkpoint) (*Result, error) {
	state := from.State(t.job().Rank())
	result, err := t.solve(ctx, traceOf(from.Trace), func(ctx context.Context, s *solver.Solver) (solver.Result, error) {
		return s.Resume(ctx, t.Problem, state)
	})
	if result != nil && result.Restarted {
		result.remarks = append(result.remarks, "another version of admmhost made the checkpoint, so the method started afresh from its best point")
	}
	return result, err
}

const traceWidth = 8

func traceNumbers(trace report.Trace) []float64 {
	numbers := make([]float64, 0, traceWidth*len(trace.Epochs))
	for _, e := range trace.Epochs {
		numbers = append(numbers, float64(e.Epoch), float64(e.Steps), float64(e.Nonzeros), e.Passes, e.Seconds, e.Objective, e.Violation, e.Gap)
	}
	return numbers
}

func traceOf(numbers []float64) (trace report.Trace) {
	for ; len(numbers) >= traceWidth; numbers = numbers[traceWidth:] {
		e := numbers
		trace.Add(solver.Progress{Epoch: int(e[0]), Steps: int(e[1]), Nonzeros: int(e[2]), Passes: e[3], Seconds: e[4], Objective: e[5], Violation: e[6], Gap: e[7]})
	}
	return trace
}
