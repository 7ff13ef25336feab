package fitting

import (
	"cmp"
	"time"
)

const (
	// firstSave is the first pause between two saves. It doubles up to solver.checkpoint_interval.
	firstSave       = time.Second
	defaultInterval = 30 * time.Second
)

// Schedule says when a checkpoint is to be saved.
type Schedule struct {
	longest, pause time.Duration
	next           time.Time
}

// Schedule starts the first pause.
func (s *Session) Schedule() *Schedule {
	schedule := &Schedule{longest: cmp.Or(s.Config.Solver.CheckpointInterval, defaultInterval)}
	schedule.Advance()
	return schedule
}

// Due reports whether the pause is over.
func (s *Schedule) Due() bool { return time.Now().After(s.next) }

// Advance starts the next pause.
func (s *Schedule) Advance() {
	s.pause = min(max(2*s.pause, firstSave), s.longest)
	s.next = time.Now().Add(s.pause)
}
