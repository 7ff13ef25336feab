package host

import (
	"context"
	"fmt"
	"slices"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/dataset"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/mpi"
)

// CheckRanks refuses data that only one of the job's ranks could read.
func (e Env) CheckRanks(cfg config.Config) error {
	paths := []string{cfg.Data.Train, cfg.Data.Labels, cfg.Data.Test, cfg.Data.TestLabels}
	if i := slices.IndexFunc(paths, isPipe); e.Job != nil && i >= 0 {
		return fault.Input("%s is a pipe, and every rank needs to read the data; give a file", paths[i])
	}
	return nil
}

// openShare is Open with only this rank's share of the rows. The leader alone has the test data.
func openShare(ctx context.Context, cfg config.Config, env Env) (*Session, error) {
	if err := env.CheckRanks(cfg); err != nil {
		return nil, err
	}
	if !env.Job.Leads() {
		cfg.Data.Test, cfg.Data.TestLabels = "", ""
	}
	s, err := openAlike(ctx, cfg, env, nil, env.Job)
	if err != nil {
		return nil, err
	}
	// Once any rank's objective has failed, every rank's sums are NaN, as a failed callback's answers are.
	env.Job.Watch(s.Err)
	s.planMemory(env.Job.Neighbours())
	s.Train.memory, s.Train.onDisk = env.Job.Least(s.Train.memory), env.Job.Any(s.Train.onDisk)
	return s, nil
}

func shareOf(job *mpi.Job) dataset.Share {
	if job == nil {
		return dataset.Share{}
	}
	return dataset.Share{Rank: job.Rank(), Ranks: job.Size(), Sum: job.Sum}
}

// runAlone leaves to the leader a problem whose sum cannot be divided.
func (s *Session) runAlone(ctx context.Context, env Env, task *Task, from *origin, out string) (*Result, error) {
	if !s.job.Leads() {
		return nil, nil
	}
	s.job = nil
	if s.data.whole != nil && task.Problem.Signal {
		table, err := s.data.whole()
		if err != nil {
			return nil, err
		}
		s.Train, s.data.unscaled = wholeSample(s, table), nil
		s.planMemory(1)
	}
	result, err := s.run(ctx, env, from, out)
	if result != nil {
		result.remarks = append(result.remarks, "a signal, or a sum of the objective's own, is not divided among ranks, so the first solved it alone")
	}
	return result, err
}

func (t *Task) session() *Session { return t.fitter.sample.session }

// job gives the ranks that solve the task together, or nil.
func (t *Task) job() *mpi.Job { return t.session().job }

func trafficNote(job *mpi.Job) string {
	sums, bytes := job.Traffic()
	return fmt.Sprintf("%d ranks shared the rows; each gave %.3g MB to %d sums", job.Size(), float64(bytes)/1e6, sums)
}
