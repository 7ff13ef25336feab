package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/plugins"
)

// addCompletion adds cobra's own completion and help commands, with examples.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	examples := map[string]string{
		"help":       "admmhost help run",
		"completion": "source <(admmhost completion bash)",
		"bash":       "source <(admmhost completion bash)",
		"zsh":        "source <(admmhost completion zsh)",
		"fish":       "admmhost completion fish | source",
		"powershell": "admmhost completion powershell | Out-String | Invoke-Expression",
	}
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		if example, ok := examples[command.Name()]; ok {
			command.Example = "  " + example
		}
		if command.Name() == "completion" { // without a Run, an unknown shell would exit 0
			command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
		}
		for _, child := range command.Commands() {
			visit(child)
		}
	}
	visit(root)
}

func completeFiles(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}

func completePlugins(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return withPrefix(plugins.Names(), typed), cobra.ShellCompDirectiveDefault
}

func completeSettings(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var offers []string
	if strings.HasPrefix(typed, "solver.name=") {
		for _, name := range solver.Names() {
			offers = append(offers, "solver.name="+name)
		}
		return withPrefix(offers, typed), cobra.ShellCompDirectiveNoFileComp
	}
	for _, key := range settingKeys(command) {
		offers = append(offers, key+"=")
	}
	return withPrefix(offers, typed), cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
}

// settingKeys lists the keys that --set takes, with the params of a bundled objective that has been named.
func settingKeys(command *cobra.Command) []string {
	keys := config.Keys()
	plugin, _ := command.Flags().GetString("plugin")
	bundled, _ := plugins.Find(plugin)
	for name := range bundled.Params {
		keys = append(keys, "params."+name)
	}
	return keys
}

func withPrefix(words []string, prefix string) (matching []string) {
	for _, word := range words {
		if strings.HasPrefix(word, prefix) {
			matching = append(matching, word)
		}
	}
	return matching
}
