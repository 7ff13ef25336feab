package host

import (
	"cmp"
	"slices"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/mpi"
)

// CheckAlike refuses a job in which some rank's settings or files are not the leader's, since their
// sums would show no sign of it. Content names a file by what it holds. All ranks call it together.
func (e Env) CheckAlike(cfg config.Config, params Params, content func(path string) string) error {
	return checkAlike(e.Job, settingsOf(cfg, params), content)
}

func checkAlike(job *mpi.Job, settings map[string]setting, content func(path string) string) error {
	if job == nil {
		return nil
	}
	own := identityOf(settings, content)
	leaders := mpi.Broadcast(job, own)
	var err error
	if values, files := leaders.Changes(own); len(values) > 0 {
		key := values[max(0, slices.IndexFunc(values, func(key string) bool { return !settings[key].implied }))]
		err = fault.Input("%s is %s, but %s on rank 0; every rank needs the same settings",
			key, cmp.Or(own.Settings[key], "unset"), cmp.Or(leaders.Settings[key], "unset"))
	} else if len(files) > 0 {
		err = fault.Input("%s (%s) differs from the copy on rank 0; every rank needs the same files", settings[files[0]].text, files[0])
	}
	return job.Agree(err)
}

// checkAlike is Env.CheckAlike for what a run or a cross-validation depends on.
func (s *Session) checkAlike(job *mpi.Job) error {
	if job == nil {
		return nil
	}
	cfg := s.Config
	cfg.Data.Test, cfg.Data.TestLabels = "", "" // only the leader measures
	cfg.Compare, cfg.Tune = config.Compare{}, config.Tune{}
	return checkAlike(job, settingsOf(cfg, s.params), func(path string) string {
		if path == cfg.Data.Train && s.data.readInPart {
			return checksum(path, true) + " " + s.Train.Table.OfAllShares().Fingerprint()
		}
		return wholeChecksum(path)
	})
}
