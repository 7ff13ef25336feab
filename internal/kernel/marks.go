package kernel

import (
	"iter"
	"math"
	"math/bits"
)

// Marks has a bit for each entry of a vector, so that a loop can visit the few entries that matter.
type Marks []uint64

// Cleared returns marks for n entries with none set, in m's memory if that suffices.
func (m Marks) Cleared(n int) Marks {
	m = Sized(m, (n+63)/64)
	clear(m)
	return m
}

// Set marks entry i.
func (m Marks) Set(i int) { m[i/64] |= 1 << (i % 64) }

// Reaching marks each entry at which |x| + a·y is not below limit.
func (m Marks) Reaching(x []float64, a float64, y []float64, limit float64) {
	whole, y := len(x)/64, head(y, len(x))
	reaching(m[:whole], x, y, a, limit)
	reachingGo(m[whole:], x[64*whole:], y[64*whole:], a, limit)
}

// Nonzero marks the entries of x that are not 0.
func (m Marks) Nonzero(x []float64) { m.Reaching(x, 0, x, math.SmallestNonzeroFloat64) }

// All visits the marked entries in rising order.
func (m Marks) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for k, word := range m {
			for ; word != 0; word &= word - 1 {
				if !yield(64*k + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

func reachingGo(marks []uint64, x, y []float64, a, limit float64) {
	for i, v := range x[:min(len(x), 64*len(marks))] {
		if !(math.Abs(v)+a*y[i] < limit) {
			Marks(marks).Set(i)
		}
	}
}
