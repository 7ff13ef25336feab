package cli

import (
	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/report"
)

func describeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "describe [NAME | SCRIPT | CONFIG...]",
		Short: "Show an objective's parameters",
		Example: `  admmhost describe --plugin fusedlasso
  admmhost describe lasso`,
		RunE: func(command *cobra.Command, args []string) error {
			files, err := objectiveArgument(command, args)
			if err != nil {
				return err
			}
			description, err := withHost(command, files, func(cfg config.Config, env host.Env) (report.Description, error) {
				return host.Describe(command.Context(), cfg, env)
			})
			if err != nil {
				return err
			}
			return show(command, description)
		},
	}
	addObjectiveFlags(command)
	addJSONFlag(command)
	return command
}
