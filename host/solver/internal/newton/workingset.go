package newton

import (
	"slices"

	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/kernel"
)

// workingSet is the entries that a Newton model moves. All others are held at 0 by their separable terms.
type workingSet struct {
	entries []int32 // output by output, rising within each
	place   []int32 // each entry's in those, from 1, or 0
}

func (w *workingSet) assign(entries []int32, size, width int) {
	w.place = kernel.Sized(w.place, size)
	clear(w.place)
	slices.Sort(entries)
	starts := make([]int, width+1)
	for _, i := range entries {
		starts[int(i)%width+1]++
	}
	for c := range width {
		starts[c+1] += starts[c]
	}
	w.entries = make([]int32, len(entries))
	for _, i := range entries {
		w.entries[starts[int(i)%width]] = i
		starts[int(i)%width]++
		w.place[i] = int32(starts[int(i)%width])
	}
}

func (w *workingSet) has(entry int) bool { return entry < len(w.place) && w.place[entry] > 0 }

func (w *workingSet) holds(entries []int32) bool {
	return !slices.ContainsFunc(entries, func(i int32) bool { return !w.has(int(i)) })
}

func (w *workingSet) gather(v []float64) []float64 { return kernel.Gather(v, w.entries) }

// scan is the state of the optimality conditions, entry by entry.
type scan struct {
	moving          []int32 // entries away from 0, or with no kink there
	candidates      []kernel.Scored
	violating       int         // candidates that want to move
	inside, outside float64     // the largest excess of a member, and of another entry
	groups          []cone.Norm // what the candidates number, unless they are entries
}

// add lists an entry or a group at 0. Its score is positive if it wants to move, and else says how nearly.
func (s *scan) add(index int, score float64) {
	if s.candidates = append(s.candidates, kernel.Scored{Index: int32(index), Score: score}); score > 0 {
		s.violating++
	}
}

// choose returns the moving entries and the best candidates: those that want to move and a few
// more, but at most growth of them, or enough to fill the room. Both count entries. It reports
// whether some that want to move are left out. Another call can only choose fewer.
func (s *scan) choose(room, growth int) (entries []int32, growing bool) {
	unit, perSpare := 1, 4 // entries in a candidate, and moving ones for each that joins unasked
	if s.groups != nil && len(s.candidates) > 0 {
		total := 0
		for _, c := range s.candidates {
			total += len(s.groups[c.Index].Entries)
		}
		unit, perSpare = total/len(s.candidates), 10 // the length of a group's gradient varies less than an entry
	}
	count := min(s.violating+leastGrowth+len(s.moving)/perSpare/unit, max((room-len(s.moving))/unit, growth/unit, leastGrowth), len(s.candidates))
	entries, s.candidates = s.moving, kernel.Highest(s.candidates, count)
	for _, c := range s.candidates {
		if s.groups != nil {
			entries = append(entries, s.groups[c.Index].Entries...)
		} else {
			entries = append(entries, c.Index)
		}
	}
	return entries, count < s.violating
}
