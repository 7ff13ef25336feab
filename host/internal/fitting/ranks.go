package fitting

import (
	"context"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/identity"
	"github.com/admmhost/admmhost/host/internal/ranks"
	"github.com/admmhost/admmhost/internal/mpi"
)

// openShare is Open with only this rank's share of the rows. The leader alone has the test data.
func openShare(ctx context.Context, cfg config.Config, env Env) (*Session, error) {
	if err := ranks.CheckPipes(env.Job, cfg); err != nil {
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

// runAlone leaves to the leader a problem whose sum cannot be divided.
func (s *Session) runAlone(ctx context.Context, env Env, task *Task, from *origin, out string) (*Result, error) {
	if !s.job.Leads() {
		return nil, nil
	}
	s.job = nil
	if s.data.whole != nil && task.Problem.Signal {
		data, err := s.data.whole()
		if err != nil {
			return nil, err
		}
		if s.Train, err = wholeSample(s, data); err != nil {
			return nil, err
		}
		s.data.unscaled = nil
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

// checkAlike is ranks.CheckAlike for what a run or a cross-validation depends on.
func (s *Session) checkAlike(job *mpi.Job) error {
	if job == nil {
		return nil
	}
	cfg := s.Config
	cfg.Data.Test, cfg.Data.TestLabels = "", "" // only the leader measures
	cfg.Compare, cfg.Tune = config.Compare{}, config.Tune{}
	return ranks.CheckAlike(job, identity.Settings(cfg, s.params), func(path string) string {
		if path == cfg.Data.Train && s.data.readInPart {
			return identity.SampledChecksum(path) + " " + s.Train.Table.OfAllShares().Fingerprint()
		}
		return identity.WholeChecksum(path)
	})
}
