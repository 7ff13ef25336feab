package fitting

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/outdir"
	"github.com/admmhost/admmhost/host/internal/runpage"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
)

// The files of a result, beside its model's.
const (
	coefficientsFile = "coefficients.csv"
	configFile       = "config.yaml"
	graphFile        = "graph.edges"
	traceFile        = "trace.csv"
	weightsFile      = "weights.csv"
)

// failedFolder, inside --out, keeps a failed run's point from replacing an earlier result.
const failedFolder = "failed"

// FileNames lists the files that every result has, for outdir.Open.
func FileNames() []string {
	return append([]string{configFile, traceFile, weightsFile}, model.FileNames()...)
}

// FileNames lists the files that the task's result will have, now that its kind of problem is known.
func (t *Task) FileNames() []string {
	names := append(FileNames(), EstimatedBy(t).FileNames()...)
	if t.Data.X != nil {
		names = append(names, coefficientsFile)
	}
	if t.fitter.sample.Graph() != nil {
		names = append(names, graphFile)
	}
	return names
}

// Files gives the result's files, to be written by an outdir.Dir, alone or with others.
func Files(r *Result) []outdir.File {
	files := []outdir.File{
		{Name: configFile, Write: r.task.writeConfig},
		{Name: traceFile, Write: r.Trace.WriteCSV},
		{Name: weightsFile, Write: func(w io.Writer) error { return report.Weights(w, r.Model) }},
	}
	if files = append(files, AnswerOf(r).Files()...); r.Model.Kind == model.Linear {
		files = append(files, outdir.File{Name: coefficientsFile, Write: func(w io.Writer) error { return report.Coefficients(w, r.Model) }})
	}
	if graph := r.task.fitter.sample.Graph(); graph != nil {
		files = append(files, outdir.File{Name: graphFile, Write: func(w io.Writer) error {
			return report.Edges(w, graph)
		}})
	}
	return append(files, outdir.Files(model.FileNames(), r.Model.WriteFile)...)
}

// save writes the result with its checkpoint, if it is unfinished, and so removes any older one.
func (r *Result) save(k *keeper) (err error) {
	dir, env, apart := k.dir, k.env, r.Status == Failed && k.dir.HoldsResult()
	if apart {
		inputs := r.task.session().Inputs(r.task.Params)
		if err = k.save(); err != nil {
			return err
		}
		if dir, err = outdir.Open(filepath.Join(dir.Path(), failedFolder), env.withReport(r.task.FileNames()), inputs); err != nil {
			return err
		}
	}
	files := Files(r)
	if env.Report {
		var settings strings.Builder
		_ = r.task.writeConfig(&settings) // saving config.yaml reports the same error
		page := runpage.New(r.Summary(), AnswerOf(r), r.Trace, settings.String())
		files = append(page.Styled(r.task.session().Config, runpage.WeightsFigure).Files(), files...)
	}
	unfinished := k.finish(r.Status)
	if !apart {
		files = append(unfinished, files...)
	}
	if err := dir.Write(files); err != nil {
		return err
	}
	if unfinished != nil && r.Status != solver.Completed {
		r.remarks = append(r.remarks, "admmhost run --resume "+k.dir.Path()+" goes on from the checkpoint")
	}
	r.Out = dir.Path()
	return nil
}

func (t *Task) writeConfig(w io.Writer) error {
	cfg, err := t.config()
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "# admmhost run %s repeats this run.\n", configFile)
	return cfg.WriteYAML(w)
}

// config repeats the task from any folder, and on any number of cores.
func (t *Task) config() (config.Config, error) {
	session := t.session()
	cfg, err := session.Config.Absolute()
	cfg.Solver.SetOptions(t.fitter.options)
	cfg.Solver.Threads = cmp.Or(cfg.Solver.Threads, runtime.GOMAXPROCS(0))
	cfg.Params = map[string]string{}
	for _, param := range session.Describe().Params {
		value := t.Params[param.Name]
		implied := value.String() == "" || param.Follows != "" && value == t.Params[param.Follows]
		if _, given := session.Config.Params[param.Name]; given || !implied {
			cfg.Params[param.Name] = value.String()
		}
	}
	return cfg, err
}

// withReport adds the report's files to a result's, if the environment asks for one.
func (e Env) withReport(names []string) []string {
	if e.Report {
		return append(names, runpage.FileNames()...)
	}
	return names
}
