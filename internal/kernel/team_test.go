package kernel

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"
)

func TestTeamRunsEachWorkerOnce(t *testing.T) {
	for _, team := range []*Team{nil, NewTeam(0), NewTeam(2), NewTeam(7)} {
		counts := make([]int, team.Size())
		for round := range 500 {
			switch round {
			case 100, 200:
				time.Sleep(3 * spinLimit) // the workers fall asleep
			case 490:
				team.Close()
			}
			team.Run(func(worker int) { counts[worker]++ })
		}
		team.Close()
		if slices.Min(counts) != 500 || slices.Max(counts) != 500 {
			t.Errorf("workers ran %v times", counts)
		}
	}
}

func TestTeamMayBeUsedFromItsOwnJob(t *testing.T) {
	team := NewTeam(3)
	defer team.Close()
	var calls atomic.Int32
	team.Run(func(int) { team.Run(func(int) { calls.Add(1) }) })
	if calls.Load() != 9 {
		t.Fatalf("%d calls, want 9", calls.Load())
	}
}

func TestTeamHandsAPanicToTheCaller(t *testing.T) {
	team := NewTeam(2)
	defer team.Close()
	for culprit := range 2 {
		func() {
			defer func() {
				if got := recover(); got != "failed" {
					t.Errorf("recovered %v", got)
				}
			}()
			team.Run(func(worker int) {
				if worker == culprit {
					panic("failed")
				}
			})
		}()
	}
}
