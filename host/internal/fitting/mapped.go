package fitting

import (
	"cmp"
	"context"
	"time"
)

// CheckData fails if a mapped file has been written to, so that what was computed may mix two sets of data.
func (s *Session) CheckData() error { return s.data.check() }

func (l loaded) check() error { return cmp.Or(l.train.CheckFiles(), l.test.CheckFiles()) }

// watchData spares a long solve from going on after CheckData fails. It returns when ctx ends.
func (s *Session) watchData(ctx context.Context, cancel context.CancelCauseFunc) {
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			if err := s.CheckData(); err != nil {
				cancel(err)
			}
		}
	}
}
