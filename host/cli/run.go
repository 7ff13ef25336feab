package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host"
)

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run [CONFIG...]",
		Short: "Fit one model, or solve one problem",
		Long: "Solve one problem, and print a summary. Give --out to save the model. Common settings are\n" +
			"data.target (the column to predict), data.standardize, and the objective's own parameters, such as\n" +
			"params.loss and params.mu, which `admmhost describe` lists.\n" +
			"\n" +
			"Flags override variables such as ADMMHOST_SOLVER__TOL, which override the config files. Ctrl-C saves\n" +
			"the best point so far, and a checkpoint for --resume. Under mpirun, the ranks divide the rows.",
		Example: `  admmhost run examples/digits.yaml
  admmhost run --plugin lasso --data examples/data/diabetes.csv --set params.mu=1 --out out
  admmhost run --resume out --set solver.max_passes=5000`,
		RunE: run,
	}
	addObjectiveFlags(command)
	addDataFlags(command)
	command.Flags().String("warm-start", "", "start from the saved model in `DIR`")
	command.Flags().String("out", "", "save the model, the trace and the config in `DIR`")
	addResumeFlag(command)
	command.MarkFlagsMutuallyExclusive("resume", "warm-start")
	addReportFlag(command)
	_ = command.MarkFlagDirname("warm-start")
	_ = command.MarkFlagDirname("out")
	addJSONFlag(command)
	addQuietFlag(command)
	return command
}

func run(command *cobra.Command, files []string) error {
	result, err := startOrResume(command, files, host.Run, host.Resume)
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
