package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/config"
)

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run [CONFIG...]",
		Short: "Solve one problem",
		Long: "Solve one problem, and print a summary. Settings come from the config files in order, then from\n" +
			"variables such as ADMMHOST_SOLVER__TOL, then from flags. Ctrl-C saves the best point so far.",
		Example: `  admmhost run examples/digits.yaml
  admmhost run --plugin lasso --data examples/data/diabetes.csv --set params.mu=1 --out out`,
		RunE: run,
	}
	addObjectiveFlags(command)
	addDataFlags(command)
	command.Flags().String("warm-start", "", "start from the saved model in `DIR`")
	command.Flags().String("out", "", "save the model, the trace and the config in `DIR`")
	addReportFlag(command)
	_ = command.MarkFlagDirname("warm-start")
	_ = command.MarkFlagDirname("out")
	addJSONFlag(command)
	addQuietFlag(command)
	return command
}

func run(command *cobra.Command, files []string) error {
	out, err := outFlag(command)
	if err != nil {
		return err
	}
	result, err := withHost(command, files, func(cfg config.Config, env host.Env) (*host.Result, error) {
		return host.Run(command.Context(), cfg, env, out)
	})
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
