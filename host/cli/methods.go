package cli

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/sdk/method"
)

func methodsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "methods",
		Short:   "List the solvers that solver.name can select, with their parameters",
		Example: "  admmhost methods",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return writeMethods(command.OutOrStdout(), solver.Methods())
		},
	}
}

func writeMethods(out io.Writer, methods []method.Method) error {
	var rows [][]string
	for _, m := range methods {
		rows = append(rows, []string{m.Name, m.Doc})
		for _, name := range m.Params.Names() {
			rows = append(rows, []string{"  solver." + name, describeParam(m.Params[name])})
		}
	}
	return report.Rows(out, rows)
}

func describeParam(p method.Param) string {
	facts := []string{p.Range(), fmt.Sprint("default ", p.Default)}
	if math.IsNaN(p.Default) {
		facts[1] = "default from the data"
	}
	if len(p.Trials) > 0 {
		facts = append(facts, fmt.Sprint("tuned over ", p.Trials))
	}
	return strings.TrimSpace(fmt.Sprintf("%s (%s)", p.Doc, strings.Join(facts, "; ")))
}

// ownMethodsHelp ends the help of a program that has methods of its own.
func ownMethodsHelp() string {
	var text strings.Builder
	if own := solver.Registered(); len(own) > 0 {
		text.WriteString("\n\nThis build adds these values of solver.name:\n\n")
		_ = writeMethods(&text, own) // it cannot fail
	}
	return text.String()
}

// writeUnsetParams follows a config's YAML with a comment on each of its method's parameters that it leaves out.
func writeUnsetParams(out io.Writer, cfg config.Config) error {
	own := solver.Find(cfg.Solver.Name).Params
	for _, name := range own.Names() {
		if key := "solver." + name; cfg.Origin(key) == (config.Origin{}) {
			if _, err := fmt.Fprintf(out, "# %s is unset: %s\n", key, strings.Join(strings.Fields(describeParam(own[name])), " ")); err != nil {
				return err
			}
		}
	}
	return nil
}
