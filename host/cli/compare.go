package cli

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/experiment"
)

func compareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare [CONFIG...]",
		Short: "Compare solvers, with figures and a report",
		Long: "Run several solvers on the same problems, print a table, and save CSV files, figures and an HTML report.\n" +
			"By default the solvers are the five of the ACC-SADMM paper, and any of your own. A config file can list\n" +
			"several objectives, data sets, solvers and parameter values. Repeating the command, after Ctrl-C or\n" +
			"with changed settings, reuses the runs that are already finished.",
		Example: `  admmhost compare examples/compare.yaml
  admmhost compare --plugin lasso --data examples/data/digits.csv.gz --set params.mu=1e-3 --seeds 3 --out out/mine
  admmhost compare examples/paper/figure1.yaml --data-dir data --only a9a`,
		RunE: runCompare,
	}
	addObjectiveFlags(command)
	addDataFlags(command)
	flags := command.Flags()
	flags.String("data-dir", "", "the `DIR` that the data sets' files are in")
	flags.StringSlice("only", nil, "run only the objectives, data sets or solvers with these `NAMES`")
	flags.Int("seeds", 0, "run each method with `N` seeds")
	flags.Bool("tune", false, "tune the solver parameters that are not set, by the paper's grid search")
	flags.Bool("timed", false, "make one run at a time, so that seconds can be compared")
	flags.String("out", "", "save in `DIR` (default out/NAME, where NAME comes from the config files)")
	_ = command.MarkFlagDirname("data-dir")
	_ = command.MarkFlagDirname("out")
	addJSONFlag(command)
	addQuietFlag(command)
	return command
}

func runCompare(command *cobra.Command, files []string) error {
	out, err := outFlag(command)
	if err != nil {
		return err
	}
	summary, err := withHost(command, files, func(cfg config.Config, env host.Env) (*experiment.Comparison, error) {
		if only, _ := command.Flags().GetStringSlice("only"); len(only) > 0 {
			cfg.Compare.Only = only
		}
		return experiment.RunCompare(command.Context(), cfg, env, cmp.Or(out, defaultOut(files)))
	})
	if summary == nil {
		return err
	}
	if err != nil {
		summary.Status = host.Failed
		complain(err)
	}
	if err := show(command, summary); err != nil {
		return err
	}
	if summary.Status == host.Failed {
		return ended(exitFailure)
	}
	return endOf(summary.Status)
}

// defaultOut gives each set of config files a folder, so that a comparison can always go on.
func defaultOut(files []string) string {
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	}
	return filepath.Join("out", cmp.Or(strings.Join(names, "-"), "compare"))
}
