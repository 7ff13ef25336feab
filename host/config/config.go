// Package config merges defaults, files, variables and flags into one checked struct.
//
// A field with a koanf tag is a key: it is decoded, suggested, printed and documented from its
// tags alone. The tag path:"true" makes it relative to the file that sets it. A field of type Value
// or []Value takes settings of any shape, to be passed through Value.Under to Config.With.
package config

import (
	"fmt"
	"maps"
	"time"

	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/wire"
)

const (
	pluginKey = "objective.plugin"
	scriptKey = "objective.script"
)

// Config describes a run. Start from Default or Load.
type Config struct {
	Objective Objective `koanf:"objective"`
	// Params are spelt as in --set. They get their types from the objective, once it has started.
	Params  map[string]string `koanf:"params"`
	Data    Data              `koanf:"data"`
	Solver  Solver            `koanf:"solver"`
	Path    Path              `koanf:"path"`
	CV      CV                `koanf:"cv"`
	Compare Compare           `koanf:"compare"`
	Tune    Tune              `koanf:"tune"`
	Figure  Style             `koanf:"figure"`

	origins map[string]Origin
	files   []string
}

// Data holds the keys under data: the files, their columns, and the preprocessing.
type Data = table.Options

// Objective names what is minimised.
type Objective struct {
	Plugin  string        `koanf:"plugin" doc:"a bundled objective's name, or the path of a plugin binary"`
	Script  string        `koanf:"script" path:"true" doc:"a Go file with the objective, which is interpreted"`
	Compile bool          `koanf:"compile" doc:"compile the script first, which needs Go and makes its callbacks fast"`
	Timeout time.Duration `koanf:"timeout" default:"20s, more for large calls" doc:"the time limit for starting the objective, and for each call to it"`
}

// Solver holds the method and its budget. A parameter left at zero is chosen from the data.
type Solver struct {
	Name      string        `koanf:"name" doc:"the method; auto picks one from the problem"`
	Tol       float64       `koanf:"tol" doc:"the relative gap and constraint violation at which to stop; 0 runs until max_passes or max_time, one of which must then be set"`
	MaxPasses float64       `koanf:"max_passes" default:"enough to converge" doc:"the limit on passes over the data"`
	MaxTime   time.Duration `koanf:"max_time" doc:"the time limit for the solve, such as 90s or 2h; a bare number is seconds"`
	Seed      uint64        `koanf:"seed" default:"0" doc:"the random seed; the same seed and number of threads give identical results"`
	Threads   int           `koanf:"threads" default:"all cores" doc:"the limit on threads for loading, solving and predicting"`
	Device    string        `koanf:"device" doc:"where to solve; only cpu is supported"`
	WarmStart string        `koanf:"warm_start" path:"true" doc:"a saved model to start from; features are matched by name"`

	CheckpointInterval time.Duration `koanf:"checkpoint_interval" default:"30s" doc:"the time between checkpoints in --out; the first few come sooner"`

	Beta        float64  `koanf:"beta" default:"from the data" doc:"the penalty parameter β of the augmented Lagrangian"`
	Lipschitz   float64  `koanf:"lipschitz" default:"from the data" doc:"the Lipschitz constant L2 of the loss's gradient; a larger one gives shorter steps"`
	Batch       int      `koanf:"batch" default:"from the data" doc:"the rows in a mini-batch, B"`
	EpochLength int      `koanf:"epoch_length" default:"from the data" doc:"the steps in an epoch, m"`
	Sigma       *float64 `koanf:"sigma" default:"from the data" doc:"how fast the step of stoc-admm and opt-admm shrinks, σ"`
	Rho         float64  `koanf:"rho" default:"from the data" doc:"the factor by which a baseline's β grows each epoch, ρ"`

	// Params are those of registered methods, each a key of its own.
	Params map[string]float64 `koanf:",remain"`
}

// Default gives the lowest layer.
func Default() Config {
	return Config{
		Params: map[string]string{},
		Data:   table.DefaultOptions(),
		Solver: Solver{Name: "auto", Tol: 1e-6, Device: "cpu"},
	}
}

// SetParam sets one of the objective's parameters to a number, a bool, a string or a []string.
// Copies of the config keep their own params.
func (c *Config) SetParam(name string, value any) {
	params := map[string]string{}
	maps.Copy(params, c.Params)
	if list, ok := value.([]string); ok {
		value = wire.JoinList(list)
	}
	params[name] = fmt.Sprint(value)
	c.Params = params
}

// Origin says where a key was set. It is the zero Origin for a default.
func (c Config) Origin(key string) Origin { return c.origins[key] }

// Options gives the settings as the solver takes them.
func (s Solver) Options() solver.Options {
	return solver.Options{
		Name: s.Name, Tol: s.Tol, MaxPasses: s.MaxPasses, MaxTime: s.MaxTime, Seed: s.Seed, Threads: s.Threads,
		Beta: s.Beta, Lipschitz: s.Lipschitz, Rho: s.Rho, Sigma: s.Sigma, Batch: s.Batch, EpochLength: s.EpochLength,
		Params: s.declared(),
	}
}

// SetOptions is the reverse of Options.
func (s *Solver) SetOptions(o solver.Options) {
	s.Name, s.Tol, s.MaxPasses, s.MaxTime, s.Seed, s.Threads = o.Name, o.Tol, o.MaxPasses, o.MaxTime, o.Seed, o.Threads
	s.Beta, s.Lipschitz, s.Rho, s.Sigma, s.Batch, s.EpochLength = o.Beta, o.Lipschitz, o.Rho, o.Sigma, o.Batch, o.EpochLength
	s.Params = o.Params
}
