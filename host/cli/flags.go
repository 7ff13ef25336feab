package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/plugins"
)

// keyOfFlag lists the flags that are short for a key. A command has those that it adds.
var keyOfFlag = []struct{ flag, key string }{
	{"plugin", "objective.plugin"},
	{"script", "objective.script"},
	{"compile", "objective.compile"},
	{"data", "data.train"},
	{"labels", "data.labels"},
	{"warm-start", "solver.warm_start"},
	{"data-dir", "compare.data_dir"},
	{"seeds", "compare.seeds"},
	{"timed", "compare.timed"},
	{"tune", "tune.enabled"},
	{"param", "path.param"},
	{"count", "path.count"},
	{"param2", "cv.param2"},
	{"folds", "cv.folds"},
	{"metric", "cv.metric"},
	{"choose", "cv.choose"},
}

// addObjectiveFlags also makes the command's arguments complete as config files.
func addObjectiveFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.String("plugin", "", "the objective's `NAME` ("+strings.Join(plugins.Names(), ", ")+"), or the path of a plugin")
	flags.String("script", "", "a Go `FILE` that defines the objective")
	flags.Bool("compile", false, "compile the script first, which needs Go")
	command.MarkFlagsMutuallyExclusive("plugin", "script")
	command.ValidArgsFunction = completeFiles("yaml", "yml", "toml", "json")
	_ = command.RegisterFlagCompletionFunc("plugin", completePlugins)
	_ = command.RegisterFlagCompletionFunc("script", completeFiles("go"))
}

func addDataFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.String("data", "", "the data `FILE`, or - for standard input")
	flags.String("labels", "", "a `FILE` of targets, if the data file has none")
	flags.StringArray("set", nil, "a setting as `KEY=VALUE`, such as data.target=price; may be repeated")
	_ = command.RegisterFlagCompletionFunc("set", completeSettings)
}

func addJSONFlag(command *cobra.Command) {
	command.Flags().Bool("json", false, "print one JSON object on standard output")
}

func addReportFlag(command *cobra.Command) {
	command.Flags().Bool("report", false, "also save figures and an HTML page; needs --out")
}

func addQuietFlag(command *cobra.Command) {
	command.Flags().BoolP("quiet", "q", false, "show no progress, and nothing that the objective prints")
}

func wantsJSON(command *cobra.Command) bool {
	wanted, _ := command.Flags().GetBool("json")
	return wanted
}

// loadConfig merges the files, the environment and the command's flags. It also holds the whole
// process, its garbage collector included, to solver.threads.
func loadConfig(command *cobra.Command, sources config.Sources) (config.Config, error) {
	assignments, _ := command.Flags().GetStringArray("set")
	overrides, err := config.Set(assignments...)
	if err != nil {
		return config.Config{}, err
	}
	for _, short := range keyOfFlag {
		if flag := command.Flag(short.flag); flag != nil && flag.Changed {
			overrides = append(overrides, config.Text(short.key, flag.Value.String(), "--"+short.flag))
		}
	}
	sources.Env, sources.Overrides = os.Environ(), overrides
	cfg, err := config.Load(sources)
	if threads := cfg.Solver.Threads; err == nil && threads > 0 && threads < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(threads)
	}
	return cfg, err
}

// outFlag refuses an empty --out, as from an unset shell variable, which would save nothing.
func outFlag(command *cobra.Command) (string, error) {
	flag := command.Flag("out")
	if flag.Changed && flag.Value.String() == "" {
		return "", fault.Input("--out is empty")
	}
	if wantsReport, _ := command.Flags().GetBool("report"); wantsReport && !flag.Changed {
		return "", fault.Input("--report needs a folder to write in: give --out DIR")
	}
	return flag.Value.String(), nil
}

// withHost loads the config and does the work, showing its progress on standard error.
func withHost[T any](command *cobra.Command, files []string, work func(config.Config, host.Env) (T, error)) (T, error) {
	return withSources(command, config.Sources{Files: files}, work)
}

func withSources[T any](command *cobra.Command, sources config.Sources, work func(config.Config, host.Env) (T, error)) (result T, err error) {
	cfg, err := loadConfig(command, sources)
	if err != nil {
		return result, err
	}
	env := host.Env{Job: jobOf(command)}
	env.Report, _ = command.Flags().GetBool("report")
	if env.Executable, err = os.Executable(); err != nil {
		return result, err
	}
	if quiet, _ := command.Flags().GetBool("quiet"); !quiet && env.Job.Leads() {
		env.Meter = report.NewMeter(os.Stderr)
		defer env.Meter.Close()
	}
	return work(cfg, env)
}

// show prints an account on standard output, as JSON if --json asks. That its reader has left,
// or its terminal has hung up, changes nothing about how the work ended.
func show[T interface{ WriteText(io.Writer) error }](command *cobra.Command, account T) (err error) {
	if wantsJSON(command) {
		err = report.JSON(os.Stdout, account)
	} else {
		err = account.WriteText(os.Stdout)
	}
	if isClosedPipe(err) || command.Context().Err() != nil && errors.Is(err, syscall.EIO) {
		return nil
	}
	return err
}

// objectiveArgument lets a lone argument that is no config file stand for --script or --plugin.
// It returns the config files.
func objectiveArgument(command *cobra.Command, args []string) ([]string, error) {
	flags := command.Flags()
	if len(args) != 1 || config.IsFile(args[0]) || flags.Changed("plugin") || flags.Changed("script") {
		return args, nil
	}
	if filepath.Ext(args[0]) == ".go" {
		return nil, flags.Set("script", args[0])
	}
	return nil, flags.Set("plugin", args[0])
}
