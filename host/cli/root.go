package cli

import (
	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/internal/spelling"
)

// rootCommand also returns a flag that is set once a command's own work has begun. An error before
// that is one of usage.
func rootCommand() (root *cobra.Command, started *bool) {
	started = new(bool)
	root = &cobra.Command{
		Use:   "admmhost",
		Short: "Solve large composite convex problems",
		Long: "admmhost minimises a loss over data plus penalties and constraints. The objective is a bundled\n" +
			"one, a Go script or a plugin." + ownMethodsHelp(),
		Example: `  admmhost run --plugin lasso --data examples/data/diabetes.csv --set params.mu=1 --out out
  admmhost predict out --data examples/data/diabetes.csv`,
		Version:            buildInfo().String(),
		SilenceErrors:      true,
		SilenceUsage:       true,
		DisableSuggestions: true, // they take any short word for cv or run; see meantCommand
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			err := command.ValidateRequiredFlags()
			if err == nil {
				err = command.ValidateFlagGroups()
			}
			if *started = err == nil; *started {
				err = checkRanks(command)
			}
			return err
		},
	}
	root.SetVersionTemplate("{{.Version}}\n")
	cobra.EnableCommandSorting = false
	root.AddCommand(
		runCommand(),
		pathCommand(),
		cvCommand(),
		predictCommand(),
		compareCommand(),
		describeCommand(),
		methodsCommand(),
		checkCommand(),
		newCommand(),
		buildCommand(),
		convertCommand(),
		configCommand(),
		versionCommand(),
	)
	addCompletion(root)
	return root, started
}

// meantCommand asks after the command of which an unknown first argument is a likely slip, or is empty.
func meantCommand(root *cobra.Command, args []string) string {
	if _, _, err := root.Find(args); err == nil {
		return ""
	}
	var names []string
	for _, command := range root.Commands() {
		names = append(names, command.Name())
	}
	if meant, found := spelling.Meant(args[0], names); found {
		return "; did you mean " + meant + "?"
	}
	return ""
}
