// Package cox is the partial likelihood of Cox's proportional hazards model, as a function of every
// row's margin. Its value, slopes, Hessian and conjugate each take one sweep over the rows in order
// of time. docs/engines.md gives the formulas.
package cox

import (
	"cmp"
	"math"
	"slices"
)

// Target is a row's outcome as one number: its time, which is 0 or more, negated if it was censored.
// A row that was censored at time 0 has the target -0.
func Target(time float64, event bool) float64 {
	if event {
		return math.Abs(time)
	}
	return math.Copysign(time, -1)
}

// IsEvent reports whether a Target ended in an event.
func IsEvent(target float64) bool { return !math.Signbit(target) }

// Ties says how events at the same time share their risk set.
type Ties int

// The ways of handling ties.
const (
	Efron   Ties = iota // each of d tied events takes a further 1/d of them out of the set
	Breslow             // each has the whole set
)

// RiskSets lists the rows from the latest time to the earliest, so that those at risk at any time
// are the first few. It leaves out rows of weight 0, and those censored before every event.
//
// The list is cut into blocks: the events at one time, or one censored row. An array that is said to
// be by block is read at each block's first place.
type RiskSets struct {
	// Least is the greatest lower bound of the loss, which it nears as the margins rank the events perfectly.
	Least float64

	order      []int32
	start, end []int32   // of each place's block
	weight     []float64 // with mean 1 over the rows that have any
	// event is an event's share of the mean, and 0 for a censored row. term is the mean of that
	// over the block, and kept the share of the block that is in the term's risk set.
	event, term, kept []float64
}

// NewRiskSets takes each row's Target, and its weight unless that is nil. Weights count only
// relative to each other.
func NewRiskSets(targets, weights []float64, ties Ties) *RiskSets {
	type row struct {
		key    uint64 // rises with the time, and at one time is less for an event
		weight float64
		number int32
	}
	rows, total := make([]row, 0, len(targets)), 0.0
	for i, target := range targets {
		bits, weight := math.Float64bits(target), 1.0
		if weights != nil {
			weight = weights[i]
		}
		if weight > 0 {
			rows, total = append(rows, row{bits<<1 | bits>>63, weight, int32(i)}), total+weight
		}
	}
	slices.SortFunc(rows, func(a, b row) int {
		if a.key != b.key {
			return cmp.Compare(b.key, a.key)
		}
		return cmp.Compare(a.number, b.number)
	})
	present := float64(len(rows))
	for len(rows) > 0 && !IsEvent(targets[rows[len(rows)-1].number]) {
		rows = rows[:len(rows)-1]
	}
	n := len(rows)
	s := &RiskSets{
		order: make([]int32, n), start: make([]int32, n), end: make([]int32, n),
		weight: make([]float64, n), event: make([]float64, n), term: make([]float64, n), kept: make([]float64, n),
	}
	for from, to := 0, 1; from < n; from, to = to, to+1 {
		event := IsEvent(targets[rows[from].number])
		for event && to < n && rows[to].key == rows[from].key {
			to++
		}
		for k := from; k < to; k++ {
			if s.order[k], s.weight[k] = rows[k].number, rows[k].weight/total*present; event {
				s.event[k] = rows[k].weight / total
			}
		}
		s.setBlock(from, to, ties)
	}
	return s
}

func (s *RiskSets) setBlock(from, to int, ties Ties) {
	size, total, weight := float64(to-from), sum(s.event[from:to]), sum(s.weight[from:to])
	for k := from; k < to; k++ {
		if s.start[k], s.end[k], s.term[k], s.kept[k] = int32(from), int32(to), total/size, 1; ties == Efron {
			s.kept[k] = float64(to-k) / size
		}
		if total > 0 {
			s.Least += s.term[k] * math.Log(s.kept[k]*weight)
		}
	}
}

// sum is for blocks, which are mostly too short for a kernel's call.
func sum(v []float64) (total float64) {
	for _, x := range v {
		total += x
	}
	return total
}

// Len counts the rows that are at risk at some event.
func (s *RiskSets) Len() int { return len(s.order) }

// Recession describes the loss far along a move of the margins. rate is the limit of its slope, which
// is 0 if every event moves as far as any row at risk with it. fades says that some row falls behind, so
// that the loss then falls for ever. Differences below the given share of the moves' range count as 0.
func (s *RiskSets) Recession(move []float64, share float64) (rate float64, fades bool) {
	low, high := math.Inf(1), math.Inf(-1)
	for _, i := range s.order {
		low, high = min(low, move[i]), max(high, move[i])
	}
	noise := share*(high-low) + 0x1p-48*max(high, -low)
	low, high = math.Inf(1), math.Inf(-1)
	for from := 0; from < s.Len(); from = int(s.end[from]) {
		block := s.order[from:s.end[from]]
		for _, i := range block {
			low, high = min(low, move[i]), max(high, move[i])
		}
		for k, i := range block {
			if high-move[i] > noise {
				rate += s.event[from+k] * (high - move[i])
			}
		}
		fades = fades || s.event[from] > 0 && high-low > noise
	}
	return rate, fades
}

// Concordance is Harrell's C-index. Of the pairs in which one row has an event while the other is
// still at risk, it is the weighted share in which the first has the higher rank; equal ranks count
// half. Ranks run from 0 to below the number of rows. It is NaN without such a pair.
func (s *RiskSets) Concordance(ranks []int32) float64 {
	tree := make([]float64, len(ranks)+1) // Fenwick's, of the weight at risk by rank
	below := func(rank int32) (total float64) {
		for ; rank > 0; rank &= rank - 1 {
			total += tree[rank]
		}
		return total
	}
	var wins, pairs, atRisk float64
	for from := 0; from < s.Len(); from = int(s.end[from]) {
		for k := from; k < int(s.end[from]) && s.event[k] > 0; k++ {
			rank := ranks[s.order[k]]
			wins, pairs = wins+s.event[k]*(below(rank)+below(rank+1))/2, pairs+s.event[k]*atRisk
		}
		for k := from; k < int(s.end[from]); k++ {
			for at := int(ranks[s.order[k]]) + 1; at < len(tree); at += at & -at {
				tree[at] += s.weight[k]
			}
			atRisk += s.weight[k]
		}
	}
	return wins / pairs
}
