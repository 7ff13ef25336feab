package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	root, _ := rootCommand()
	for commands := []*cobra.Command{root}; len(commands) > 0; commands = commands[1:] {
		command := commands[0]
		if !strings.Contains(command.Example, command.CommandPath()) {
			t.Errorf("%s has no example of itself", command.CommandPath())
		}
		commands = append(commands, command.Commands()...)
	}
}
