package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/experiment"
	"github.com/admmhost/admmhost/host/solver"
)

func cvCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cv [CONFIG...]",
		Short: "Choose the penalty by cross-validation, and fit that model",
		Long: "Score a series of penalties by k-fold cross-validation, and fit the chosen one to all the rows. Give\n" +
			"--out to save that model. The series is the one that `admmhost path` uses, and the settings under cv\n" +
			"control the folds. Ctrl-C saves the finished fits, and a checkpoint for --resume.",
		Example: `  admmhost cv --plugin lasso --data examples/data/diabetes.csv --set data.standardize=true --out out --report
  admmhost cv --plugin lasso --data examples/data/diabetes.csv --param2 l2 --metric rmse --choose 1se`,
		RunE: func(command *cobra.Command, files []string) error {
			return study(command, files, experiment.RunCV, experiment.ResumeCV, func(r *experiment.CVResult) solver.Status { return r.Status })
		},
	}
	addStudyFlags(command, "save the refitted model and the scores in `DIR`")
	flags := command.Flags()
	flags.String("param2", "", "the `NAME` of a second parameter to vary")
	flags.String("folds", "", "the `NUMBER` of folds (default 10)")
	flags.String("metric", "", "the score's `NAME`: "+strings.Join(config.Metrics(), ", ")+" (default loss)")
	flags.String("choose", "", "the `MODEL` to refit: best (the default), or 1se for the simplest within one standard error of it")
	_ = command.RegisterFlagCompletionFunc("metric", cobra.FixedCompletions(config.Metrics(), cobra.ShellCompDirectiveNoFileComp))
	_ = command.RegisterFlagCompletionFunc("choose", cobra.FixedCompletions([]string{"best", "1se"}, cobra.ShellCompDirectiveNoFileComp))
	return command
}
