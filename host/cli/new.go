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
		Long: "Write a working example for you to edit: a script (NAME.go), or a Go module (NAME/) with a plugin or a\n" +
			"method. A method's module builds into a copy of admmhost that includes the method. No file is overwritten.",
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
