package cli

import (
	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/report"
)

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [NAME | SCRIPT | CONFIG...]",
		Short: "Test an objective's mathematics",
		Long: "Test each piece of an objective at random points: that gradients match finite differences, that an\n" +
			"operator's adjoint is its transpose, that a prox matches its value, that functions are convex, and that\n" +
			"any stated bounds hold. If there is a fault, the exit code is 2.",
		Example: `  admmhost check robust.go
  admmhost check --plugin lasso --set 'params.loss=log(cosh(z-y))' --data examples/data/diabetes.csv`,
		RunE: check,
	}
	addObjectiveFlags(command)
	addDataFlags(command)
	addJSONFlag(command)
	return command
}

func check(command *cobra.Command, args []string) error {
	files, err := objectiveArgument(command, args)
	if err != nil {
		return err
	}
	checked, err := withHost(command, files, func(cfg config.Config, env host.Env) (report.Check, error) {
		return host.Check(command.Context(), cfg, env)
	})
	if err == nil {
		err = show(command, checked)
	}
	if err == nil && !checked.Passed {
		return ended(exitInput)
	}
	return err
}
