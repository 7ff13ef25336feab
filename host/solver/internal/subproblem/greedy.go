package subproblem

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// greedyBlock takes Newton steps on the free entries that have moved most, where a factor of them all
// is too costly. A few columns that are nearly dependent, as rare words are, make sweeps drift for
// hundreds of rounds. Those entries stand out by how far they go, and one step takes them all the way.
type greedyBlock struct {
	mark   []float64 // x when the work began to count
	owed   float64   // work on slow rounds since
	factor freeFactor
	movers []kernel.Scored
}

func (g *greedyBlock) begin(x []float64) { g.mark, g.owed = append(g.mark[:0], x...), 0 }

// stepIfDue takes a step after every few slow rounds, on as many entries as cost a share of those.
func (g *greedyBlock) stepIfDue(s *activeSet, round float64, accuracy Accuracy) {
	d := s.d
	if g.owed += round; g.owed < greedyRounds*round {
		return
	}
	blocks, size := len(d.h.Ends()), leastGreedy
	for float64(blocks)*s.factorWork(size) < greedyShare*g.owed {
		size += size / 8
	}
	s.targets = s.targets[:0]
	for block := 0; block < blocks && size > leastGreedy; block++ {
		from, to := s.span(block)
		g.choose(d, from, to, size)
		if f := &g.factor; f.size > 0 && s.factorFree(f, accuracy.Team) {
			s.aim(f, accuracy.Stopped)
		}
	}
	if len(s.targets) > 0 {
		s.moveTowardsTargets()
	}
	g.begin(d.x)
}

// choose gives the factor the free entries in a range that have gone furthest.
func (g *greedyBlock) choose(d *descent, from, to, count int) {
	g.movers = g.movers[:0]
	for i := from; i < to; i++ {
		if d.isFree(i) {
			g.movers = append(g.movers, kernel.Scored{Index: int32(i), Score: math.Abs(d.x[i]-g.mark[i]) * math.Sqrt(d.h.Curvature(i))})
		}
	}
	f := &g.factor
	f.discard()
	for _, mover := range kernel.Highest(g.movers, count) {
		f.entries = append(f.entries, mover.Index)
	}
	slices.Sort(f.entries)
	f.size = len(f.entries)
}
