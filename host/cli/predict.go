package cli

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/config"
)

func predictCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "predict MODEL --data FILE",
		Short: "Apply a saved model to data",
		Long: "Apply the model that run or cv saved in the folder MODEL. The predictions are written as CSV, to --out\n" +
			"or to standard output. If the data include the targets, metrics such as the RMSE follow on standard\n" +
			"error. With --json, standard output has only the metrics.",
		Example: `  admmhost predict out --data examples/data/diabetes.csv
  admmhost predict out --data examples/data/diabetes.csv --out predictions.csv --json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give the model's folder as the one argument, and the file with --data")
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE:              predict,
	}
	addDataFlags(command)
	_ = command.MarkFlagRequired("data")
	command.Flags().String("out", "", "write the predictions to this CSV `FILE`")
	addJSONFlag(command)
	return command
}

func predict(command *cobra.Command, args []string) error {
	out, err := outFlag(command)
	if err != nil {
		return err
	}
	cfg, err := loadConfig(command, config.Sources{})
	if err != nil {
		return err
	}
	var predictions io.Writer = os.Stdout
	if wantsJSON(command) {
		predictions = io.Discard
	}
	scores, err := host.PredictFile(command.Context(), args[0], cfg, host.Env{}, out, predictions)
	if err != nil {
		return err
	}
	if wantsJSON(command) {
		return show(command, scores)
	}
	return scores.WriteText(os.Stderr)
}
