package config

import (
	"math"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/spelling"
)

// maxThreads is far above any machine's cores, and below what would exhaust it.
const maxThreads = 4096

// Validate reports a setting that no run could use. Load and With call it.
func (c Config) Validate() error {
	if err := c.Data.Validate(); err != nil {
		key, _, _ := strings.Cut(err.Error(), " ") // its messages start with the key
		return c.Origin(key).Errorf("%w", err)
	}
	if c.Objective.Plugin != "" && c.Objective.Script != "" {
		return c.Origin(scriptKey).Errorf("give %s or %s, not both", pluginKey, scriptKey)
	}
	if err := c.validateChoosing(); err != nil {
		return err
	}
	if err := c.validateComparing(); err != nil {
		return err
	}
	if err := c.validateFigure(); err != nil {
		return err
	}
	return c.validateSolver()
}

func (c Config) validateSolver() error {
	s := c.Solver
	if names := solver.Names(); !slices.Contains(names, s.Name) {
		return c.Origin("solver.name").Errorf("solver.name is %q%s The methods are %s",
			s.Name, spelling.Ending(s.Name, names), strings.Join(names, ", "))
	}
	// A zero that the user wrote is refused, since the solver would take it for "choose for me".
	positive := func(key string, x float64) bool { return x > 0 || x == 0 && c.Origin(key) == Origin{} }
	for _, rule := range []struct {
		key   string
		holds bool
		must  string
	}{
		{"solver.tol", s.Tol >= 0 && s.Tol < 1, "be at least 0 and below 1"},
		{"solver.tol", s.Tol > 0 || s.MaxPasses > 0 || s.MaxTime > 0, "be above 0 unless solver.max_passes or solver.max_time is given"},
		{"solver.max_passes", positive("solver.max_passes", s.MaxPasses), "be above 0"},
		{"solver.max_time", positive("solver.max_time", s.MaxTime.Seconds()), "be above 0"},
		{"solver.checkpoint_interval", positive("solver.checkpoint_interval", s.CheckpointInterval.Seconds()), "be above 0"},
		{"solver.threads", s.Threads >= 0 && s.Threads <= maxThreads, "be from 1 to 4096, or 0 for all cores"},
		{"solver.device", s.Device == "cpu", "be cpu"},
		{"solver.beta", positive("solver.beta", s.Beta), "be above 0"},
		{"solver.lipschitz", positive("solver.lipschitz", s.Lipschitz), "be above 0"},
		{"solver.batch", positive("solver.batch", float64(s.Batch)), "be at least 1"},
		{"solver.epoch_length", positive("solver.epoch_length", float64(s.EpochLength)), "be at least 1"},
		{"solver.sigma", s.Sigma == nil || *s.Sigma >= 0 && !math.IsInf(*s.Sigma, 0), "be at least 0"},
		{"solver.rho", positive("solver.rho", s.Rho) && (s.Rho == 0 || s.Rho >= 1), "be at least 1"},
	} {
		if !rule.holds {
			return c.Origin(rule.key).Errorf("%s must %s", rule.key, rule.must)
		}
	}
	return c.validateMethod()
}
