package newton

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/kernel"
)

// This file spares wide dense data, and paths, their passes. The gradient outside the working set is estimated, and
// only the columns that may be over their threshold are read.

// screens reports whether an estimate is at hand that costs less than a pass, and nearly every weight has a
// threshold to compare it with.
func (it *iteration) screens() bool {
	densePath := it.copied && !it.Linear.Sparse && it.sparsifies()
	if !it.wideDense() && !densePath && !it.holdsAllColumns() || it.Cols > 1 || it.splits() || !it.Linear.RowByRow() || it.earlier == 0 && !it.Linear.Quantizes() {
		return false
	}
	if it.Groups != nil {
		return it.Linear.Quantizes() && len(it.Groups.Outside) < it.Weights/copiedPerPass
	}
	return len(it.Unthresholded()) < it.Weights/copiedPerPass
}

// holdsAllColumns reports whether a path on sparse data has made enough passes to pay for a copy by columns.
// That and the screen's gradients more than double the data's memory, so they are only for data where it is little.
func (it *iteration) holdsAllColumns() bool {
	const perEntry, perColumn, mostBytes = 12, 160, 32 << 20
	return it.earlier > passesForCopy && it.manyShortColumns() && perEntry*it.Linear.Stored+perColumn*it.Weights <= mostBytes
}

// gradientShare is the cost of the gradient outside the set, as a share of an exact one's. Groups end on
// exact ones.
func (it *iteration) gradientShare() float64 {
	if it.screening && it.Linear.Quantizes() && it.Groups == nil {
		return scanShare
	}
	return 1
}

// readCost is that of reading a copied column by itself, over its cost in a pass. A short one is mostly waited for.
func (it *iteration) readCost() int {
	if it.Linear.Sparse {
		return 10 * readPerPass
	}
	return readPerPass
}

// screen completes the gradient by an estimate, and reports false where none will serve.
func (it *iteration) screen() bool {
	it.readSet()
	s, known := it.Linear.Screen, it.set.gather(it.gradient)
	defer func() {
		for at, i := range it.set.entries {
			it.gradient[i], s.Slack[i] = known[at], 0
		}
	}()
	if it.Groups != nil {
		s.Scan(it.gradient)
		it.Passes += scanShare / 2
		return it.groupViolates()
	}
	if it.earlier == 0 {
		s.Scan(it.gradient)
	} else {
		// Columns are read in place of learning, until that has cost as much.
		if s.Recall(it.gradient) {
			doubtful := it.doubtful()
			it.columnsRead += it.readCost()*len(doubtful) + copiedPerPass*it.Linear.Columns.Missing(doubtful)
			if float64(it.columnsRead) < it.gradientShare()*float64(it.Weights) {
				it.read(doubtful)
				return true
			}
		}
		s.Learn(it.gradient)
		it.columnsRead = 0
	}
	it.Passes += it.gradientShare() / 2
	doubtful := it.doubtful()
	if it.surelyViolated(doubtful) { // so the point is not the answer, whatever the others do
		it.read(slices.DeleteFunc(doubtful, func(i int32) bool { return it.TermOf(int(i)).L1 > 0 }))
		return true
	}
	// A solve on its own saves its multipliers, which an estimate gives only to the default tolerance.
	if copiedPerPass*len(doubtful) > it.Weights || it.earlier == 0 && it.Tol < estimatedTol {
		return false
	}
	it.read(doubtful)
	return true
}

// doubtful lists the entries outside the set that may want to move.
func (it *iteration) doubtful() []int32 {
	slack, list := it.Linear.Screen.Slack, it.listed[:0]
	for i := range it.Near(it.gradient, slack, screenedShare).All() {
		if term := it.TermOf(i); !it.set.has(i) && !(subproblem.Excess(term, 0, -it.gradient[i])+slack[i] < (screenedShare-1)*term.L1) {
			list = append(list, int32(i))
		}
	}
	it.listed = list
	return list
}

// surelyViolated reports whether the entry that seems furthest over its threshold is over it beyond doubt.
// The next set will then have one that moves.
func (it *iteration) surelyViolated(doubtful []int32) bool {
	worst, sure := 0.0, false
	for _, i := range doubtful {
		term := it.TermOf(int(i))
		if over := subproblem.Excess(term, 0, -it.gradient[i]); term.L1 > 0 && over > worst*term.L1 {
			worst, sure = over/term.L1, over > it.Linear.Screen.Slack[i]
		}
	}
	return sure
}

// groupViolates reads the group outside the set that seems furthest over its threshold, and reports whether it is
// indeed about so far over. An estimate is too loose to prove that a group is within its threshold, so it serves only
// to choose the next set.
func (it *iteration) groupViolates() bool {
	var worst cone.Norm
	most, ridgeOnly := 0.0, it.Separable.RidgeOnly()
	for _, norm := range it.Groups.Norms {
		if it.set.has(int(norm.Entries[0])) {
			continue
		}
		if over, _ := it.groupExcess(norm, ridgeOnly); over > most*norm.Weight {
			worst, most = norm, over/norm.Weight
		}
	}
	if most == 0 {
		return false
	}
	it.read(worst.Entries)
	over, _ := it.groupExcess(worst, ridgeOnly)
	return over > most*worst.Weight/2
}

// read makes the gradient exact on some entries.
func (it *iteration) read(entries []int32) {
	it.Linear.Columns.Hold(entries)
	it.Linear.Point.GradientOn(it.gradient, entries)
	for _, i := range entries {
		it.Linear.Screen.Slack[i] = 0
	}
}

// expandOnSupport is the first expansion on wide data. Its set is the point's support, and is not kept.
func (it *iteration) expandOnSupport(x []float64) (value float64) {
	entries := support(x)
	if copiedPerPass*len(entries) > it.Size {
		return it.expand(x)
	}
	it.set.assign(entries, it.Size, it.width())
	value = it.Linear.Point.OnSet(x, entries)
	it.Passes, it.onSet, it.partial = it.Passes+0.5, true, true
	it.complete()
	it.set = workingSet{place: it.set.place[:0]}
	return value
}

// slack is how far each entry of the gradient may be off, or nil where it is exact.
func (it *iteration) slack() []float64 {
	if !it.screened {
		return nil
	}
	return it.Linear.Screen.Slack
}

// support lists the entries of x that are not 0.
func support(x []float64) []int32 {
	entries, marks := []int32{}, kernel.Marks{}.Cleared(len(x))
	marks.Nonzero(x)
	for i := range marks.All() {
		entries = append(entries, int32(i))
	}
	return entries
}
