package host

import (
	"cmp"
	"context"
	"io"
	"runtime"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/build"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/internal/objective"
	"github.com/admmhost/admmhost/host/internal/program"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/internal/mpi"
	"github.com/admmhost/admmhost/sdk/method"
)

// What the commands of admmhost other than run, path, cv and compare do.

type (
	// Destination is where and how Convert writes.
	Destination = table.Destination
	// Job is the ranks that MPI has started. Only the command admmhost has one to put in an Env.
	Job = mpi.Job
)

// PredictFile applies the model saved at path to the file data.train, whose targets, if it has any,
// may be in data.labels. It writes the predictions as CSV to the file out, or else to fallback.
func PredictFile(ctx context.Context, path string, cfg config.Config, env Env, out string, fallback io.Writer) (report.Scores, error) {
	return fitting.PredictFile(ctx, path, cfg, env, out, fallback)
}

// Convert streams the config's training data into a folder that later runs map instead of reading.
func Convert(ctx context.Context, cfg config.Config, env Env, to Destination) (report.Conversion, error) {
	return fitting.Convert(ctx, cfg, env, to)
}

// Describe starts the config's objective, and gives its account of itself and of its parameters.
func Describe(ctx context.Context, cfg config.Config, env Env) (report.Description, error) {
	return fitting.Describe(ctx, cfg, env)
}

// Check tests the mathematics of the config's objective at random points: gradients, adjoints,
// proxes, convexity and stated bounds. It makes up the data and required numbers that are not given.
func Check(ctx context.Context, cfg config.Config, env Env) (report.Check, error) {
	return fitting.Check(ctx, cfg, env)
}

// Build compiles a script into a plugin binary, and returns its path: out, or if that is empty a
// name after the script's. It tells notice when it has to compile.
func Build(ctx context.Context, script, out string, notice io.Writer) (binary string, err error) {
	binary = program.Name(cmp.Or(out, build.DefaultOutput(script)), runtime.GOOS)
	return binary, build.Write(ctx, script, binary, notice)
}

// RegisterMethod makes a method's name a value of solver.name, and its parameters keys under solver and
// tune, for the rest of this program. Call it before any config is loaded.
func RegisterMethod(m method.Method) error { return config.RegisterMethod(m) }

// WriteStarter writes a working "script", "plugin" or "method", and returns what to tell
// the user next. Nothing is overwritten.
func WriteStarter(kind, name string) (next string, err error) { return build.New(kind, name) }

// ServeChild is the first call in the main function of an Env.Executable. If a host started this
// process, it serves a bundled objective, or a script through interpret, and exits. Otherwise it
// returns at once.
func ServeChild(interpret func(path string) error) { objective.ServeChild(interpret) }
