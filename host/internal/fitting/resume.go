package fitting

import (
	"context"
	"strings"
	"sync"

	"github.com/admmhost/admmhost/host/checkpoint"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/identity"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/mpi"
)

// Resume is Run from a checkpoint.
func Resume(ctx context.Context, from *checkpoint.Checkpoint, cfg config.Config, env Env, out string) (*Result, error) {
	if err := from.CheckCommand("run"); err != nil {
		return nil, err
	}
	if _, knowsIDs := from.Identity.Settings["data.keep_ids"]; !knowsIDs {
		cfg.Data.KeepIDs = true // as the version that saved it did
	}
	// The params and the data are checked once they are known.
	if err := from.Check(identity.OfSteps(cfg, nil), len(from.Ranks)); err != nil {
		return nil, err
	}
	return run(ctx, cfg, env, &origin{saved: from}, out)
}

// identify reads the objective's files now, before they can be edited. A lone process reads its
// data only when the function is called, which a short solve never does.
func (t *Task) identify(cfg config.Config) func() checkpoint.Identity {
	id := identity.OfSteps(cfg, t.Params)
	complete := sync.OnceValue(func() checkpoint.Identity {
		var content string
		if data := t.fitter.sample.Table; data != nil {
			content = data.Fingerprint()
		}
		id.Contents["data.train"] = strings.Join(mpi.Exchange(t.job(), content), " ")
		return id
	})
	if t.job() != nil {
		complete()
	}
	return complete
}

// resume is Solve from a checkpoint that has passed its Check.
func (t *Task) resume(ctx context.Context, from *checkpoint.Checkpoint) (*Result, error) {
	state := from.State(t.job().Rank())
	if c := t.binding.columns; c.isNarrow() && len(state.Point.Weights) == c.features*t.Data.Outputs {
		t.use(t.defined, t.fitter.sample.all()) // as the saved solve did
	}
	result, err := t.solve(ctx, traceOf(from.Trace), func(ctx context.Context, s *solver.Solver) (solver.Result, error) {
		return s.Resume(ctx, t.Problem, state)
	})
	if result != nil && result.Restarted {
		result.remarks = append(result.remarks, "another version of admmhost made the checkpoint, so the method started afresh from its best point")
	}
	return result.Whole(), err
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
