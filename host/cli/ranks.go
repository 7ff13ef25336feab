package cli

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/mpi"
)

type jobKey struct{}

// executeAsRank is execute in a process that MPI may have started. Only the first rank prints, and
// its exit code is the job's.
func executeAsRank(ctx context.Context, args []string) int {
	rank, _ := mpi.Launched()
	if rank > 0 {
		if nowhere, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
			os.Stdout, os.Stderr = nowhere, nowhere // a crash still shows
		}
	}
	job, err := mpi.Join()
	if err != nil {
		complain(err)
		return exitInput
	}
	defer job.Close()
	if code := execute(context.WithValue(ctx, jobKey{}, job), job, args); rank == 0 {
		return code
	}
	return 0
}

func jobOf(command *cobra.Command) *mpi.Job {
	job, _ := command.Context().Value(jobKey{}).(*mpi.Job)
	return job
}

// checkRanks refuses a command that every rank would do all of.
func checkRanks(command *cobra.Command) error {
	if jobOf(command) != nil && !slices.Contains([]string{"run", "cv", "compare", "version", "help"}, command.Name()) {
		return fault.Input("only run, cv and compare divide their work among ranks; start %s as one process", command.Name())
	}
	if slices.Contains([]string{"run", "path", "cv", "compare"}, command.Name()) {
		return mpi.CheckSlurm()
	}
	return nil
}
