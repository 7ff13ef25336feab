package config

import (
	"slices"
	"time"
)

// Compare describes what the command compare crosses and shows. Zero means the default.
type Compare struct {
	Title      string   `koanf:"title" doc:"the report's heading"`
	Objectives Value    `koanf:"objectives" doc:"named settings, or a list of plugins, scripts or config files"`
	Datasets   Value    `koanf:"datasets" doc:"named settings, or a list of data files or config files"`
	Pairs      Value    `koanf:"pairs" doc:"settings for one objective on one data set, named OBJECTIVE/DATASET"`
	Solvers    Value    `koanf:"solvers" default:"the paper's five, and [your own](methods.md)" doc:"named settings, or a list of methods"`
	Grid       Value    `koanf:"grid" doc:"keys, each with a list of values to try"`
	Seeds      int      `koanf:"seeds" default:"1" doc:"number of seeds, counted up from solver.seed"`
	Only       []string `koanf:"only" doc:"the names of the objectives, data sets or solvers to run; the others are left out"`
	DataDir    string   `koanf:"data_dir" path:"true" doc:"the folder that the files of compare.datasets are in"`
	Holdout    float64  `koanf:"holdout" doc:"the share of the rows to test on, where there is no data.test"`

	Figures []string `koanf:"figures" default:"those that apply" doc:"what to draw, each as Y or Y/X, such as test_loss or gap/seconds"`
	Target  float64  `koanf:"target" default:"1e-4" doc:"the table gives the passes and seconds needed to reach this relative gap"`
	Ergodic *bool    `koanf:"ergodic" default:"true" doc:"also trace the running mean of the methods that have one"`
	Timed   bool     `koanf:"timed" doc:"run one at a time, so that seconds can be compared"`

	ReferenceTol  float64       `koanf:"reference_tol" default:"1e-9" doc:"solver.tol for the reference optimum"`
	ReferenceTime time.Duration `koanf:"reference_time" doc:"solver.max_time for the reference optimum"`
}

// Tune describes the paper's two-stage tuning, for the command compare. Zero means the default.
type Tune struct {
	Enabled     bool      `koanf:"enabled" doc:"tune the solver parameters that are not set"`
	Passes      float64   `koanf:"passes" default:"10" doc:"the passes of each trial in the first stage"`
	FinalPasses float64   `koanf:"final_passes" default:"the run's own budget" doc:"the passes of each trial in the second stage"`
	Beta        []float64 `koanf:"beta" default:"1e-4, 1e-3, 0.01, 0.1" doc:"values of solver.beta, in the first stage"`
	Lipschitz   []float64 `koanf:"lipschitz" default:"1, 2, 5 × 1e-5 to 0.1" doc:"values of solver.lipschitz, in the first stage"`
	Rho         []float64 `koanf:"rho" default:"1, 1.05, 1.1, 1.3" doc:"values of solver.rho, in the second stage"`
	Sigma       []float64 `koanf:"sigma" default:"the paper's three" doc:"values of solver.sigma, in the second stage"`

	// Params hold values for those of registered methods, in the second stage.
	Params map[string][]float64 `koanf:",remain"`
}

func (c Config) validateComparing() error {
	o, t := c.Compare, c.Tune
	below1 := func(key string, x float64) bool { return x > 0 && x < 1 || !c.isSet(key, x != 0) }
	positive := func(key string, x float64) bool { return x > 0 || !c.isSet(key, x != 0) }
	least := func(values []float64) float64 { return slices.Min(append([]float64{1}, values...)) }
	for _, rule := range []struct {
		key   string
		holds bool
		must  string
	}{
		{"compare.seeds", positive("compare.seeds", float64(o.Seeds)), "be at least 1"},
		{"compare.holdout", o.Holdout >= 0 && o.Holdout < 1, "be at least 0 and below 1"},
		{"compare.target", below1("compare.target", o.Target), "be above 0 and below 1"},
		{"compare.reference_tol", below1("compare.reference_tol", o.ReferenceTol), "be above 0 and below 1"},
		{"tune.passes", positive("tune.passes", t.Passes), "be above 0"},
		{"tune.final_passes", positive("tune.final_passes", t.FinalPasses), "be above 0"},
		{"tune.beta", least(t.Beta) > 0, "all be above 0"},
		{"tune.lipschitz", least(t.Lipschitz) > 0, "all be above 0"},
		{"tune.rho", least(t.Rho) >= 1, "all be at least 1"},
		{"tune.sigma", least(t.Sigma) >= 0, "all be at least 0"},
	} {
		if !rule.holds {
			return c.Origin(rule.key).Errorf("%s must %s", rule.key, rule.must)
		}
	}
	return nil
}
