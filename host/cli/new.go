package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host"
)

func newCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "new script|plugin NAME",
		Short: "Write a working objective to start from",
		Long:  "Write a script, NAME.go, or a plugin in a module of its own, NAME/. Nothing is overwritten.",
		Example: `  admmhost new script robust
  admmhost new plugin myloss`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: cobra.FixedCompletions([]string{"script", "plugin"}, cobra.ShellCompDirectiveNoFileComp),
		RunE: func(_ *cobra.Command, args []string) error {
			next, err := host.WriteStarter(args[0], args[1])
			if err == nil {
				fmt.Println(strings.TrimSpace(next))
			}
			return err
		},
	}
}
