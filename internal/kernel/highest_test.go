package kernel

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestHighestMatchesSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	byScore := func(a, b Scored) int { return cmp.Compare(b.Score, a.Score) }
	for range 300 {
		c, levels := make([]Scored, random.IntN(300)), 1<<random.IntN(12)
		for i := range c {
			c[i] = Scored{int32(i), float64(random.IntN(levels))}
		}
		count, given := random.IntN(len(c)+1)>>random.IntN(5), slices.Clone(c)
		got, want := slices.SortedFunc(slices.Values(Highest(c, count)), byScore), slices.SortedFunc(slices.Values(given), byScore)[:count]
		if !slices.EqualFunc(got, want, func(a, b Scored) bool { return a.Score == b.Score }) {
			t.Fatalf("the best %d of %d are %v, want %v", count, len(c), got, want)
		}
		if slices.SortFunc(c, func(a, b Scored) int { return cmp.Compare(a.Index, b.Index) }); !slices.Equal(c, given) {
			t.Fatal("entries were lost or changed")
		}
	}
}
