package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/checkpoint"
	"github.com/admmhost/admmhost/host/config"
)

// The two ways into a command's work. The last argument is the output folder.
type (
	starter[R any] func(context.Context, config.Config, host.Env, string) (R, error)
	resumer[R any] func(context.Context, *checkpoint.Checkpoint, config.Config, host.Env, string) (R, error)
)

func addResumeFlag(command *cobra.Command) {
	command.Flags().String("resume", "", "continue from the checkpoint in `DIR`, with its settings, and save there")
	_ = command.MarkFlagDirname("resume")
}

func startOrResume[R any](command *cobra.Command, files []string, start starter[R], resume resumer[R]) (none R, err error) {
	var saved *checkpoint.Checkpoint
	sources := config.Sources{Files: files}
	if dir := command.Flag("resume"); dir.Changed {
		if saved, err = checkpoint.Load(dir.Value.String()); err != nil {
			return none, err
		}
		if sources.Base = saved.Config; !command.Flag("out").Changed {
			_ = command.Flags().Set("out", dir.Value.String())
		}
	}
	out, err := outFlag(command)
	if err != nil {
		return none, err
	}
	return withSources(command, sources, func(cfg config.Config, env host.Env) (R, error) {
		if saved != nil {
			return resume(command.Context(), saved, cfg, env, out)
		}
		return start(command.Context(), cfg, env, out)
	})
}
