package cli

import (
	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/report"
)

func convertCommand() *cobra.Command {
	var to host.Destination
	command := &cobra.Command{
		Use:   "convert [CONFIG...] --data FILE --out DIR",
		Short: "Store data in a form that need not fit in memory",
		Long: "Convert data in any format into a folder of npy files. Given to --data, the folder is memory-mapped\n" +
			"and not loaded, so it can be larger than memory. The settings that choose columns, data.missing and\n" +
			"data.normalize are applied during the conversion.",
		Example: "  admmhost convert --data examples/data/digits.csv.gz --out digits --float32",
		RunE: func(command *cobra.Command, files []string) (err error) {
			if to.Dir, err = outFlag(command); err != nil {
				return err
			}
			converted, err := withHost(command, files, func(cfg config.Config, env host.Env) (report.Conversion, error) {
				return host.Convert(command.Context(), cfg, env, to)
			})
			if err != nil {
				return err
			}
			return show(command, converted)
		},
	}
	addDataFlags(command)
	command.Flags().String("out", "", "the `DIR` to write")
	command.Flags().BoolVar(&to.Float32, "float32", false, "store a dense matrix in single precision")
	_ = command.MarkFlagRequired("out")
	addJSONFlag(command)
	return command
}
