package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host/config"
)

func configCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "config [CONFIG...]",
		Short: "Print the settings that a run would use",
		Long:  "Print, as YAML, the configuration that run would use with the same files, variables and flags.",
		Example: `  admmhost config examples/digits.yaml --set solver.tol=1e-4
  admmhost config --plugin lasso --data examples/data/diabetes.csv --set params.mu=1 > lasso.yaml`,
		RunE: func(command *cobra.Command, files []string) error {
			cfg, err := loadConfig(command, config.Sources{Files: files})
			if err != nil {
				return err
			}
			if err := cfg.GuessParamPaths().WriteYAML(os.Stdout); err != nil {
				return err
			}
			return writeUnsetParams(os.Stdout, cfg)
		},
	}
	addObjectiveFlags(command)
	addDataFlags(command)
	return command
}
