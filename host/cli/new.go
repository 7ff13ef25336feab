package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host"
)

func newCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "new script|plugin|method NAME",
		Short: "Write a working objective or method to start from",
		Long: "Write a script, NAME.go, or a plugin or a method in a module of its own, NAME/. A method's module\n" +
			"builds into an admmhost that has the method. Nothing is overwritten.",
		Example: `  admmhost new script robust
  admmhost new plugin myloss
  admmhost new method my-admm`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: cobra.FixedCompletions([]string{"script", "plugin", "method"}, cobra.ShellCompDirectiveNoFileComp),
		RunE: func(_ *cobra.Command, args []string) error {
			next, err := host.WriteStarter(args[0], args[1])
			if err == nil {
				fmt.Println(strings.TrimSpace(next))
			}
			return err
		},
	}
}
