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
		Short: "Choose one or two parameters by cross-validation, and refit",
		Long: "Score a path of values by k-fold cross-validation, and refit the chosen one on all the rows. The keys\n" +
			"under path set the values, and those under cv the folds. Ctrl-C saves the scores that are finished,\n" +
			"and a checkpoint for --resume.",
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
	flags.String("choose", "", "the `MODEL` to refit: best (the default), or 1se for the simplest that is nearly as good")
	_ = command.RegisterFlagCompletionFunc("metric", cobra.FixedCompletions(config.Metrics(), cobra.ShellCompDirectiveNoFileComp))
	_ = command.RegisterFlagCompletionFunc("choose", cobra.FixedCompletions([]string{"best", "1se"}, cobra.ShellCompDirectiveNoFileComp))
	return command
}
