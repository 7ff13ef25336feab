package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/experiment"
	"github.com/admmhost/admmhost/host/solver"
)

func pathCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "path [CONFIG...]",
		Short: "Fit a model for each of a series of penalties",
		Long: "Solve for a decreasing series of values of one parameter, starting each solve from the previous\n" +
			"solution. For a penalty, the series starts at the smallest value that makes every penalised weight 0;\n" +
			"the settings path.max, path.ratio and path.values change it. Ctrl-C saves the finished fits, and a\n" +
			"checkpoint for --resume.",
		Example: `  admmhost path --plugin lasso --data examples/data/diabetes.csv --set data.standardize=true --out out --report
  admmhost path examples/digits.yaml --param mu2 --set path.values=[0.01,0.001]`,
		RunE: func(command *cobra.Command, files []string) error {
			return study(command, files, experiment.RunPath, experiment.ResumePath, func(r *experiment.PathResult) solver.Status { return r.Status })
		},
	}
	addStudyFlags(command, "save the fits, their weights and the settings in `DIR`")
	return command
}

// addStudyFlags adds the flags that path and cv share.
func addStudyFlags(command *cobra.Command, outUsage string) {
	addObjectiveFlags(command)
	addDataFlags(command)
	flags := command.Flags()
	flags.String("param", "", "the `NAME` of the parameter to vary (default: the main penalty, such as mu)")
	flags.String("count", "", "the `NUMBER` of values (default 100)")
	flags.String("out", "", outUsage)
	_ = command.MarkFlagDirname("out")
	addResumeFlag(command)
	addReportFlag(command)
	addJSONFlag(command)
	addQuietFlag(command)
}

// study runs a path or a cross-validation, and shows as much of it as was finished.
func study[R interface {
	comparable
	WriteText(io.Writer) error
}](command *cobra.Command, files []string, start starter[R], resume resumer[R], status func(R) solver.Status) error {
	result, err := startOrResume(command, files, start, resume)
	if result == *new(R) {
		return err
	}
	if err = errors.Join(err, show(command, result)); err == nil {
		return endOf(status(result))
	}
	if complain(err); host.IsInputError(err) {
		return ended(exitInput)
	}
	return ended(exitFailure)
}
