package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/solver"
)

// stage is one of the two stages of the paper's tuning. The first chooses β and L2 on a few passes,
// with σ = 0 and ρ = 1. The second chooses ρ, and the parameters that the method declares, such as σ.
type stage struct {
	knobs  []knob
	trials []*job
	best   *job // nil if none was tried, or none finished
}

// knob is a parameter with the values to try.
type knob struct {
	name   string
	values []float64
}

// knobs lists what a stage may choose: what the method has, and the config leaves unset.
func (m *method) knobs(stage int) []knob {
	given, tune := m.config.Solver.Options(), m.config.Tune
	if !tune.Enabled || given.Name == "auto" || given.Name == "adaptive-sadmm" { // these choose for themselves
		return nil
	}
	var knobs []knob
	add := func(name string, values, otherwise []float64) {
		if len(values) == 0 {
			values = otherwise
		}
		if len(values) > 0 && math.IsNaN(parameterOf(given, name)) {
			knobs = append(knobs, knob{name, values})
		}
	}
	if stage == 0 {
		add("beta", tune.Beta, []float64{1e-4, 1e-3, 1e-2, 1e-1})
		add("lipschitz", tune.Lipschitz,
			[]float64{1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5})
		return knobs
	}
	if given.Name != "acc-sadmm" {
		add("rho", tune.Rho, []float64{1, 1.05, 1.1, 1.3})
	}
	own := solver.Find(given.Name).Params
	for _, name := range own.Names() {
		add(name, tune.Given(name), own[name].Trials)
	}
	return knobs
}

func trialCount(knobs []knob) float64 {
	if len(knobs) == 0 {
		return 0
	}
	count := 1.0
	for _, k := range knobs {
		count *= float64(len(k.values))
	}
	return count
}

// beginStage lists the stage's trials, all on the first seed.
func (m *method) beginStage(number int) []*job {
	s := &m.stages[number]
	s.knobs = m.knobs(number)
	options, passes := m.options, m.config.Tune.FinalPasses
	if number == 0 {
		options.Rho, passes = 1, cmp.Or(m.config.Tune.Passes, 10)
		if sigma, has := solver.Find(options.Name).Params["sigma"]; has && sigma.Allows(0) {
			options.Sigma = new(0.0)
		}
	}
	if options.Tol = 0; passes > 0 {
		options.MaxPasses, options.MaxTime = passes, 0
	}
	for index := range int(trialCount(s.knobs)) {
		for _, k := range slices.Backward(s.knobs) {
			setParameter(&options, k.name, k.values[index%len(k.values)])
			index /= len(k.values)
		}
		s.trials = append(s.trials, m.newJob(options))
	}
	return s.trials
}

// endStage keeps the values of the trial that ended best. If none finished, the solver chooses.
func (m *method) endStage(number int) {
	s := &m.stages[number]
	for _, trial := range s.trials {
		if score := trial.score(); !math.IsInf(score, 1) && (s.best == nil || score < s.best.score()) {
			s.best = trial
		}
	}
	if s.best != nil {
		for _, k := range s.knobs {
			setParameter(&m.options, k.name, parameterOf(s.best.Options, k.name))
		}
	}
}

// score orders trials by their last objective. Where constraints are not met a low objective
// is no merit, so the worse of the gap and the violation counts.
func (j *job) score() float64 {
	if j.outcome() != solver.Completed || len(j.Last) == 0 {
		return math.Inf(1)
	}
	last, optimum := j.Last[len(j.Last)-1], j.problem.optimum
	switch {
	case math.IsNaN(optimum.value):
		return last.Objective
	case last.Violation > 0:
		return max(optimum.gap(last), last.Violation)
	}
	return (last.Objective - optimum.value) / optimum.scale
}

// tuned says what was chosen, and where that is the end of a list, beyond which may lie better.
func (m *method) tuned() string {
	var parts []string
	for i, s := range m.stages {
		if s.best == nil && s.trials != nil {
			parts = append(parts, fmt.Sprintf("(stage %d: no trial finished)", i+1))
			continue
		}
		for _, k := range s.knobs {
			x := parameterOf(s.best.Options, k.name)
			part := k.name + "=" + number(x)
			isBound := k.name == "rho" && x == 1 || x == 0
			if len(k.values) > 1 && !isBound && (x == slices.Min(k.values) || x == slices.Max(k.values)) {
				part += "*"
			}
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " ")
}
