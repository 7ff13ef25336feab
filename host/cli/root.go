package cli

import (
	"fmt"
	"strings"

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
		Long: "admmhost fits convex models: it minimises a loss over data, plus penalties and constraints. Choose a\n" +
			"bundled objective such as the lasso with --plugin, or write your own as a Go script or plugin." + ownMethodsHelp(),
		Example: `  admmhost cv --plugin lasso --data examples/data/diabetes.csv --set data.standardize=true --out out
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
	root.SetFlagErrorFunc(suggestSetting)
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

// suggestSetting answers an unknown flag that is the name of a setting, such as --target, with the way to give it.
func suggestSetting(command *cobra.Command, err error) error {
	flag, unknown := strings.CutPrefix(err.Error(), "unknown flag: --")
	if !unknown || command.Flag("set") == nil {
		return err
	}
	for _, key := range settingKeys(command) {
		if strings.HasSuffix("."+key, "."+strings.ReplaceAll(flag, "-", "_")) {
			return fmt.Errorf("%w; did you mean --set %s=VALUE?", err, key)
		}
	}
	return err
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
