package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host"
)

func buildCommand() *cobra.Command {
	var out string
	command := &cobra.Command{
		Use:   "build SCRIPT",
		Short: "Compile a script into a plugin binary",
		Long:  "Compile a script into a binary that --plugin takes. It needs the Go toolchain, but no go.mod.",
		Example: `  admmhost build robust.go
  admmhost build robust.go --out bin/robust`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFiles("go"),
		RunE: func(command *cobra.Command, args []string) error {
			out, err := host.Build(command.Context(), args[0], out, os.Stderr)
			if err != nil {
				return err
			}
			if filepath.Base(out) == out {
				out = "./" + out
			}
			fmt.Printf("built %s; run it with admmhost run --plugin %[1]s\n", out)
			return nil
		},
	}
	command.Flags().StringVarP(&out, "out", "o", "", "the binary's `FILE`; by default it is named after the script")
	return command
}
