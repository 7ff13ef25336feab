package compare

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/fault"
)

// The limits on a comparison's size. Each problem is a panel of every figure, and each method a line.
const (
	maxProblems = 100
	maxMethods  = 100
	maxJobs     = 50_000
)

const (
	defaultPasses       = 100
	defaultTarget       = 1e-4
	defaultReferenceTol = 1e-9
)

// plan is a whole comparison.
type plan struct {
	config   config.Config
	charts   []chart // nil for those that apply
	target   float64
	timed    bool
	problems []*problem
	inputs   []string // every file that is read
	contents contents // of those behind the problems
}

// problem is one objective, with one set of params, on one data set.
type problem struct {
	objective, dataset string
	grid               []config.Value
	config             config.Config
	methods            []*method
	leftOut            []string // see leaveOutUnfit

	params    fitting.Params
	identity  string                 // see identify
	files     map[string]fs.FileInfo // as they were then
	reference *job
	optimum   optimum
}

// method is one solver, with one set of settings, on one problem.
type method struct {
	solver  string
	grid    []config.Value
	config  config.Config
	problem *problem
	timed   bool
	// byDefault says that no setting names it.
	byDefault bool

	options solver.Options // with what tuning has chosen so far
	stages  [2]stage
	runs    []*job // one a seed
}

func newPlan(cfg config.Config) (*plan, error) {
	a, err := readAxes(cfg)
	if err != nil {
		return nil, err
	}
	p := &plan{config: cfg, target: cmp.Or(cfg.Compare.Target, defaultTarget), inputs: cfg.Inputs()}
	if p.charts, err = parseCharts(cfg); err != nil {
		return nil, err
	}
	if err := a.checkSize(cfg.Compare.Seeds); err != nil {
		return nil, err
	}
	for _, entry := range slices.Concat(a.objectives, a.datasets, a.pairs, a.solvers) {
		p.inputs = append(p.inputs, entry.Files...)
	}
	for _, key := range axisKeys {
		if cfg, err = cfg.With(config.Value{Key: key}); err != nil {
			return nil, err
		}
	}
	for _, dataset := range a.datasets {
		for _, objective := range a.objectives {
			for _, point := range points(a.problemGrid) {
				problem, err := a.newProblem(cfg, objective, dataset, point)
				if err != nil {
					return nil, err
				}
				p.problems = append(p.problems, problem)
			}
		}
	}
	p.decideTiming()
	return p, checkJobs(p.size())
}

// checkSize refuses a comparison before it is listed.
func (a axes) checkSize(seeds int) error {
	problems := float64(len(a.objectives)*len(a.datasets)) * size(a.problemGrid)
	methods := float64(len(a.solvers)) * size(a.methodGrid)
	switch {
	case problems > maxProblems:
		return fault.Input("objectives × data sets × compare.grid make %.0f problems; the limit is %d", problems, maxProblems)
	case methods > maxMethods:
		return fault.Input("solvers × compare.grid make %.0f methods; the limit is %d", methods, maxMethods)
	}
	return checkJobs(problems * methods * float64(seeds))
}

func checkJobs(count float64) error {
	if count > maxJobs {
		return fault.Input("the comparison has %.0f runs or more, with its seeds and tuning; the limit is %d", count, maxJobs)
	}
	return nil
}

func (a axes) newProblem(base config.Config, objective, dataset config.Entry, point []config.Value) (*problem, error) {
	settings := slices.Concat(objective.Settings, dataset.Settings)
	for _, pair := range a.pairs {
		if pair.Name == pairName(objective, dataset) {
			settings = append(settings, pair.Settings...)
		}
	}
	cfg, err := base.With(slices.Concat(settings, a.outside, point)...)
	if err != nil {
		return nil, err
	}
	p := &problem{objective: objective.Name, dataset: dataset.Name, grid: point, config: cfg}
	if p.objective == "" {
		p.objective = filepath.Base(cmp.Or(cfg.Objective.Plugin, cfg.Objective.Script))
	}
	if p.dataset == "" && cfg.Data.Train != "" {
		p.dataset = filepath.Base(cfg.Data.Train)
	}
	outside := slices.DeleteFunc(slices.Clone(a.outside), func(v config.Value) bool { return !ofMethod(v.Key) })
	for _, entry := range a.solvers {
		for _, point := range points(a.methodGrid) {
			m := &method{solver: entry.Name, problem: p}
			m.byDefault = entry.Name != "" && entry.Origin == config.Origin{} && !slices.Contains(cfg.Compare.Only, entry.Name)
			if m.config, err = cfg.With(slices.Concat(entry.Settings, outside, point)...); err != nil {
				return nil, err
			}
			m.solver, m.options = cmp.Or(m.solver, m.config.Solver.Name), optionsOf(m.config)
			m.grid = gridFor(m.options.Name, point)
			if !slices.ContainsFunc(p.methods, func(other *method) bool { return other.label(false) == m.label(false) }) {
				p.methods = append(p.methods, m)
			}
		}
	}
	return p, nil
}

func isMethod(name string) bool { return slices.Contains(solver.Names(), name) }

// optionsOf spends a fixed budget on one thread, unless the config says otherwise. The default
// solver keeps its tolerance, since it has no use for passes once it has converged.
func optionsOf(cfg config.Config) solver.Options {
	options, defaults := cfg.Solver.Options(), config.Default().Solver
	options.Threads = max(options.Threads, 1)
	if options.MaxPasses == 0 && options.MaxTime == 0 {
		options.MaxPasses = defaultPasses
	}
	if options.Name != defaults.Name && options.Tol == defaults.Tol && cfg.Origin("solver.tol") == (config.Origin{}) {
		options.Tol = 0
	}
	return options
}

// decideTiming finds whether anything asked for depends on the clock.
func (p *plan) decideTiming() {
	methods := methodsOf(p.problems)
	p.timed = slices.ContainsFunc(p.charts, func(c chart) bool { return c.x.name == "seconds" }) ||
		slices.ContainsFunc(methods, func(m *method) bool {
			return m.config.Compare.Timed || m.options.MaxTime > 0 || m.options.Threads != methods[0].options.Threads
		})
	for _, m := range methods {
		m.timed = p.timed
	}
}

func methodsOf(problems []*problem) []*method {
	var methods []*method
	for _, p := range problems {
		methods = append(methods, p.methods...)
	}
	return methods
}

// byData groups the problems that can share their loaded data.
func (p *plan) byData() [][]*problem {
	var groups [][]*problem
	places := map[string]int{}
	for _, problem := range p.problems {
		reading := problem.config.Data
		reading.Positive, reading.OneHot, reading.Standardize, reading.Intercept = nil, nil, false, false // these act later
		key := digest(reading) + fmt.Sprint(problem.config.Compare.Holdout)
		if _, ok := places[key]; !ok {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], problem)
	}
	return groups
}

func (p *problem) title() string {
	if p.dataset == "" {
		return labelled(p.objective, p.grid)
	}
	return labelled(p.objective+" on "+p.dataset, p.grid)
}

func (m *method) label(mean bool) string {
	if mean {
		return labelled(m.solver+"-ERG", m.grid)
	}
	return labelled(m.solver, m.grid)
}

func labelled(name string, grid []config.Value) string {
	for _, v := range grid {
		if _, word, _ := strings.Cut(v.Key, "."); v.Shape != config.Null || v.Origin != (config.Origin{}) { // not a blank of gridFor
			name += " " + word + "=" + v.String()
		}
	}
	return name
}
