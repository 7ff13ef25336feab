package python

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/experiment"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
)

// fit gives run what the request says to fit.
func fit[R any](e *exchange, run func(config.Config, fitting.Env) (*R, error)) (*R, error) {
	cfg, err := e.config()
	if err != nil {
		return nil, err
	}
	data, err := e.Data.memory(e.in)
	if err != nil {
		return nil, err
	}
	calls := &callbacks{line: e.line}
	objective, err := e.objective(cfg, calls)
	if err != nil {
		return nil, err
	}
	env := fitting.InMemory(fitting.Env{Executable: e.executable}, objective, data)
	if e.Verbose {
		env.Meter = report.NewMeter(e.line)
		defer env.Meter.Close()
	}
	result, err := run(cfg, env)
	return result, calls.explain(err)
}

// solved is the reply to a solve.
type solved struct {
	Summary report.Summary `json:"summary"`
	Text    string         `json:"text"`
	// Outcome is the status, with advice if the solve stopped short.
	Outcome string      `json:"outcome"`
	Model   *savedModel `json:"model"`
	// Trace has a row an epoch, and Columns names its columns.
	Trace   *array   `json:"trace"`
	Columns []string `json:"trace_columns"`
}

func (e *exchange) solve(ctx context.Context) (*solved, error) {
	var start *model.Model
	if e.Model != nil {
		var err error
		if start, err = e.Model.open(e.in); err != nil {
			return nil, err
		}
		e.numberClasses(start)
	}
	result, err := fit(e, func(cfg config.Config, env fitting.Env) (*fitting.Result, error) {
		return fitting.SolveIn(ctx, cfg, env, start)
	})
	if err != nil {
		return nil, err
	}
	return e.describe(result)
}

func (e *exchange) describe(result *fitting.Result) (s *solved, err error) {
	e.nameClasses(result.Model)
	s = &solved{Summary: result.Summary(), Columns: []string{"epoch", "passes", "seconds", "objective", "violation", "gap", "nonzeros"}}
	var trace []float64
	for _, t := range result.Trace.Epochs {
		trace = append(trace, float64(t.Epoch), t.Passes, t.Seconds, t.Objective, t.Violation, t.Gap, float64(t.Nonzeros))
	}
	s.Trace = attach(&e.out, trace, len(result.Trace.Epochs), len(s.Columns))
	s.Summary.Data = "" // no file was read
	s.Text, s.Outcome = textOf(s.Summary), s.Summary.Outcome()
	s.Model, err = e.attachModel(result.Model)
	return s, err
}

// followed is the reply to a path.
type followed struct {
	Study *experiment.PathResult `json:"study"`
	Text  string                 `json:"text"`
	// Model is that of the first point.
	Model *savedModel `json:"model"`
	// Weights has a row a point.
	Weights compressed `json:"weights"`
}

func (e *exchange) path(ctx context.Context) (*followed, error) {
	path, err := fit(e, func(cfg config.Config, env fitting.Env) (*experiment.PathResult, error) {
		return experiment.RunPath(ctx, cfg, env, "")
	})
	if err != nil {
		return nil, err
	}
	start, index, values := []int{0}, []int{}, []float64{}
	for _, point := range path.Points {
		for i, w := range point.Model().Weights {
			if w != 0 {
				index, values = append(index, i), append(values, w)
			}
		}
		start = append(start, len(index))
	}
	first := path.Points[0].Model()
	f := &followed{Study: path, Text: textOf(path), Weights: compressed{
		Format: "csr", Shape: [2]int{len(path.Points), len(first.Weights)},
		Start: attach(&e.out, start, len(start)), Index: attach(&e.out, index, len(index)), Value: attach(&e.out, values, len(values)),
	}}
	f.Model, err = e.attachModel(first)
	return f, err
}

// validated is the reply to a cross-validation. It has no refit if no point could be scored.
type validated struct {
	Study *experiment.CVResult `json:"study"`
	Refit *solved              `json:"refit"`
}

func (e *exchange) crossValidate(ctx context.Context) (*validated, error) {
	cv, err := fit(e, func(cfg config.Config, env fitting.Env) (*experiment.CVResult, error) {
		cv, err := experiment.RunCV(ctx, cfg, env, "")
		if err == nil && cv.Refit != nil && cv.Refit.Status == solver.Converged {
			err = refine(ctx, cfg, env, cv)
		}
		return cv, err
	})
	if err != nil {
		return nil, err
	}
	v := &validated{Study: cv}
	if cv.Refit != nil {
		if v.Refit, err = e.describe(cv.Refit); err == nil {
			v.Refit.Summary.Notes, cv.Summary = slices.Concat(cv.Notes, cv.Summary.Notes), nil
		}
	}
	return v, err
}

// refine takes the refit six digits further, or as far as a little more work gets. Beside the folds that is
// free, and scikit-learn expects equivalent data to give the same predictions to seven digits, which a gap
// of 1e-6 does not ensure under the weak penalties that are often chosen.
func refine(ctx context.Context, cfg config.Config, env fitting.Env, cv *experiment.CVResult) error {
	chosen := cv.Best
	if cv.Chosen != "best" {
		chosen = cv.OneSE
	}
	for name, value := range chosen.Params {
		cfg.SetParam(name, value)
	}
	const fewPasses = 20
	cfg.Solver.MaxPasses = 2*cv.Refit.Passes + fewPasses
	for range 3 { // two digits at a time, so that one step too far loses only its own
		if cfg.Solver.Tol /= 100; max(cv.Refit.Gap, cv.Refit.Violation) <= cfg.Solver.Tol {
			continue
		}
		finer, err := fitting.SolveIn(ctx, cfg, env, cv.Refit.Model)
		if err != nil || finer.Status != solver.Converged {
			return err
		}
		cv.Refit = finer
	}
	return nil
}

// textOf gives what the command line would print.
func textOf(printer interface{ WriteText(io.Writer) error }) string {
	var text strings.Builder
	_ = printer.WriteText(&text) // a Builder cannot fail
	return strings.TrimRight(text.String(), "\n")
}
