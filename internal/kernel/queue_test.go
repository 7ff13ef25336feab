package kernel

import (
	"slices"
	"testing"
)

// Random updates of parts that overlap in every way must give the bits of running each in turn.
func TestQueueKeepsTheOrder(t *testing.T) {
	const period, parts = 2*stretch + 5, 6
	g, team := newGuarded(), NewTeam(3)
	defer team.Close()
	got, q := g.vector(parts*period), NewQueue(team, period)
	want := slices.Clone(got)
	q.Hold()
	for round := range 300 {
		length, op := []int{period, 2*period + 3, 7}[g.IntN(3)], Operation(1+g.IntN(int(OpSoftThreshold)))
		var at [4]int
		for i := range at {
			at[i] = period*g.IntN(parts-3) + g.IntN(8)/7*g.IntN(period)
		}
		on := func(v []float64) Update {
			return Update{op, v[at[0]:][:length], v[at[1]:][:length], v[at[2]:][:length], v[at[3]:][:length], 0.9, -0.5, 0.3}
		}
		q.Add(on(got))
		direct := on(want)
		if direct.run(0, length); round%20 == 19 {
			q.Flush()
			near(t, got, want, 0, "after", round+1)
			copy(got, g.vector(len(got))) // before products that feed on themselves leave only NaN
			copy(want, got)
		}
	}
}
