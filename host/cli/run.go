package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/checkpoint"
	"github.com/admmhost/admmhost/host/config"
)

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run [CONFIG...]",
		Short: "Solve one problem",
		Long: "Solve one problem, and print a summary. Settings come from the config files in order, then from\n" +
			"variables such as ADMMHOST_SOLVER__TOL, then from flags. Ctrl-C saves the best point so far,\n" +
			"and a checkpoint for --resume. Under mpirun, the ranks divide the rows.",
		Example: `  admmhost run examples/digits.yaml
  admmhost run --plugin lasso --data examples/data/diabetes.csv --set params.mu=1 --out out
  admmhost run --resume out --set solver.max_passes=5000`,
		RunE: run,
	}
	addObjectiveFlags(command)
	addDataFlags(command)
	command.Flags().String("warm-start", "", "start from the saved model in `DIR`")
	command.Flags().String("out", "", "save the model, the trace and the config in `DIR`")
	command.Flags().String("resume", "", "go on from the checkpoint in `DIR`, with its settings, and save there")
	command.MarkFlagsMutuallyExclusive("resume", "warm-start")
	_ = command.MarkFlagDirname("resume")
	addReportFlag(command)
	_ = command.MarkFlagDirname("warm-start")
	_ = command.MarkFlagDirname("out")
	addJSONFlag(command)
	addQuietFlag(command)
	return command
}

func runOrResume(command *cobra.Command, files []string) (*host.Result, error) {
	var saved *checkpoint.Checkpoint
	sources := config.Sources{Files: files}
	if resume := command.Flag("resume"); resume.Changed {
		var err error
		if saved, err = checkpoint.Load(resume.Value.String()); err != nil {
			return nil, err
		}
		if sources.Base = saved.Config; !command.Flag("out").Changed {
			_ = command.Flags().Set("out", resume.Value.String())
		}
	}
	out, err := outFlag(command)
	if err != nil {
		return nil, err
	}
	return withSources(command, sources, func(cfg config.Config, env host.Env) (*host.Result, error) {
		if saved != nil {
			return host.Resume(command.Context(), saved, cfg, env, out)
		}
		return host.Run(command.Context(), cfg, env, out)
	})
}

func run(command *cobra.Command, files []string) error {
	result, err := runOrResume(command, files)
	if result == nil {
		return err
	}
	summary := result.Summary()
	if err != nil {
		summary.Error = err.Error()
	}
	if err = errors.Join(err, show(command, summary)); err != nil {
		complain(err)
		return ended(exitFailure)
	}
	return endOf(result.Status)
}
