package host

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/admmhost/admmhost/host/checkpoint"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/mpi"
	"github.com/admmhost/admmhost/plugins"
)

// Resume is Run from a checkpoint, and ends on the bits that an unbroken run would. Load cfg with the
// checkpoint's Config as its Base. It may differ in the budget, the test data and where files lie.
func Resume(ctx context.Context, from *checkpoint.Checkpoint, cfg config.Config, env Env, out string) (*Result, error) {
	// The params and the data are checked once they are known.
	if err := from.Check(identityOf(cfg, nil), len(from.Ranks)); err != nil {
		return nil, err
	}
	return run(ctx, cfg, env, &origin{saved: from}, out)
}

// identityOf gives all that a solve's steps depend on, except its data.
func identityOf(cfg config.Config, params Params) checkpoint.Identity {
	free := []string{
		"data.train", "data.labels", "data.test", "data.test_labels",
		"solver.max_passes", "solver.max_time", "solver.checkpoint_interval", "solver.warm_start",
	}
	settings := cfg.Texts()
	maps.DeleteFunc(settings, func(key, _ string) bool {
		return !strings.HasPrefix(key, "data.") && !strings.HasPrefix(key, "solver.") || slices.Contains(free, key)
	})
	id := checkpoint.Identity{Settings: settings, Contents: map[string]string{}}
	note := func(key, text string, isFile bool) {
		if id.Settings[key] = text; isFile {
			id.Settings[key], id.Contents[key] = "a file", fileChecksum(text)
		}
	}
	plugin, script := cfg.Objective.Plugin, cfg.Objective.Script
	note("objective.plugin", plugin, plugin != "" && !slices.Contains(plugins.Names(), plugin))
	note("objective.script", script, script != "")
	for name, value := range params {
		note("params."+name, value.String(), filepath.IsAbs(value.Text))
	}
	return id
}

// identify reads the objective's files now, before they can be edited. A lone process reads its
// data only when the function is called, which a short solve never does.
func (t *Task) identify(cfg config.Config) func() checkpoint.Identity {
	id := identityOf(cfg, t.Params)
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

// fileChecksum leaves a pipe unread, since it cannot be read twice.
func fileChecksum(path string) string {
	if isPipe(path) {
		return "a pipe"
	}
	file, err := os.Open(path)
	if err != nil {
		return "unreadable"
	}
	defer file.Close()
	checksum := crc32.NewIEEE()
	size, _ := io.Copy(checksum, file) // a failure shows in the size
	return fmt.Sprintf("%d:%08x", size, checksum.Sum32())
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
