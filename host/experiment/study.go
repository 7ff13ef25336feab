// Package experiment chooses the parameters of an objective: Path solves for a series of values,
// and CV scores them by cross-validation. RunPath and RunCV do the same from a config.
package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/experiment/internal/grid"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/internal/outdir"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/mpi"
	"github.com/admmhost/admmhost/sdk"
)

// Axis is a varied parameter, with its values from the largest down.
type Axis = grid.Axis

// Basis says how the largest value of an Axis was found.
type Basis = grid.Basis

// Study is what a path and a cross-validation both report.
type Study struct {
	// Status is converged only if every fit did. Otherwise it is the first fit's that did not.
	Status solver.Status `json:"status"`
	Error  string        `json:"error,omitempty"`
	Name   string        `json:"objective_name"`
	Axes   []Axis        `json:"params"`
	// Fits counts the finished solves by their status.
	Fits         map[solver.Status]int `json:"fits"`
	LoadSeconds  float64               `json:"load_seconds"`
	SolveSeconds float64               `json:"solve_seconds"`
	Notes        []string              `json:"notes,omitempty"`
	Out          string                `json:"out,omitempty"`

	session *fitting.Session
	grid    *grid.Grid
	began   time.Time
	planned int // fits
}

// unfinishedFolder, inside the output folder, keeps a part of a result from replacing a whole one.
const unfinishedFolder = "unfinished"

func openInMemory(ctx context.Context, o sdk.Objective, data host.Data, settings []string, paths func(config.Config) []config.Path) (*fitting.Session, error) {
	cfg, err := config.FromSettings(settings...)
	if err != nil {
		return nil, err
	}
	return fitting.OpenInProcess(ctx, o, data, cfg, grid.Supply(cfg, paths(cfg)...))
}

// openFolder refuses a folder that could not take the named files. It gives nil if none is wanted.
func openFolder(out string, names, inputs []string) (*outdir.Dir, error) {
	if out == "" {
		return nil, nil
	}
	return outdir.Open(out, names, inputs)
}

// lockFolder is openFolder, and keeps other runs out. Unlock the folder.
func lockFolder(out string, names, inputs []string) (*outdir.Dir, error) {
	dir, err := openFolder(out, names, inputs)
	if err != nil {
		return nil, err
	}
	return dir, dir.Lock()
}

func newStudy(ctx context.Context, session *fitting.Session, meter *report.Meter, threads int, paths []config.Path) (s Study, err error) {
	s = Study{Name: session.Describe().Name, Fits: map[solver.Status]int{}, LoadSeconds: session.LoadTime().Seconds(), session: session, began: time.Now()}
	meter.Waiting("choosing the values")
	if s.grid, err = grid.Plan(ctx, session, threads, paths...); err != nil {
		return s, err
	}
	s.Axes, s.Notes, s.planned = s.grid.Axes, slices.Concat(session.Notes(), s.grid.Notes), len(s.grid.Params)
	if session.Config.Solver.WarmStart != "" {
		s.Notes = append(s.Notes, "solver.warm_start is ignored, because each fit starts from the one before")
	}
	// The saved config then repeats the study, whatever else it comes to hold.
	session.Config.Path.Param, session.Config.Solver.WarmStart = s.Axes[0].Name, ""
	return s, s.grid.Task.CheckTest()
}

func (s *Study) inputs() []string { return s.session.Inputs(s.grid.Task.Params) }

func isSolved(status solver.Status) bool {
	return status == solver.Converged || status == solver.Completed
}

// isUsable also holds for a fit that was on its way when its budget ended.
func isUsable(status solver.Status) bool {
	return isSolved(status) || status == solver.MaxPasses || status == solver.MaxTime || status == solver.IllConditioned
}

func (s *Study) count(status solver.Status) {
	s.Fits[status]++
	if s.Status == "" || isSolved(s.Status) {
		s.Status = status
	}
}

// conclude records how the work ended, and gives its error unless that is an interruption.
func (s *Study) conclude(ctx context.Context, err error) error {
	s.SolveSeconds = time.Since(s.began).Seconds()
	switch {
	case err == nil:
	case errors.Is(err, mpi.ErrInterrupted), ctx.Err() != nil && (errors.Is(err, context.Cause(ctx)) || errors.Is(err, ctx.Err())):
		s.Status, err = solver.Interrupted, nil
	default:
		s.Status = host.Failed
	}
	return err
}

// config repeats the study from any folder. It keeps the params that the user gave, with the paths among
// them made absolute.
func (s *Study) config() (config.Config, error) {
	cfg, err := s.session.Config.Absolute()
	cfg.Params = map[string]string{}
	for name := range s.session.Config.Params {
		cfg.Params[name] = s.grid.Task.Params[name].String()
	}
	return cfg, err
}

// fitMeter counts finished fits, from any goroutine.
type fitMeter struct {
	meter *report.Meter
	study *Study
	all   int // in this process
	done  atomic.Int64
}

func (m *fitMeter) step() {
	m.meter.Set(fitsDone{int(m.done.Add(1)), m.all, time.Since(m.study.began)})
}

type fitsDone struct {
	done, all int
	elapsed   time.Duration
}

func (f fitsDone) Fraction() float64 { return float64(f.done) / float64(f.all) }

func (f fitsDone) String() string {
	return fmt.Sprintf("%s  fit %d of %d", report.Seconds(f.elapsed.Seconds()), f.done, f.all)
}

// settingAt names the grid's i-th point.
func (s *Study) settingAt(i int) string {
	var parts []string
	for k, value := range s.valuesAt(i) {
		parts = append(parts, fmt.Sprintf("%s=%.6g", s.Axes[k].Name, value))
	}
	return strings.Join(parts, " ")
}

func (s *Study) valuesAt(i int) []float64 {
	var values []float64
	for _, axis := range s.Axes {
		values, i = append(values, axis.Values[i%len(axis.Values)]), i/len(axis.Values)
	}
	return values
}
