// Package scratch lends out temporary vectors, so that hot methods do not allocate.
package scratch

import (
	"math/bits"
	"sync"
)

// Vector is a borrowed slice with arbitrary contents.
type Vector struct{ Data []float64 }

// pools[k] holds vectors with room for 2^k entries.
var pools [bits.UintSize]sync.Pool

// Get borrows a vector of n entries.
func Get(n int) *Vector {
	class := bits.Len(uint(max(n, 1) - 1))
	v, ok := pools[class].Get().(*Vector)
	if !ok {
		v = &Vector{Data: make([]float64, 1<<class)}
	}
	v.Data = v.Data[:n]
	return v
}

// Copy borrows a copy of x.
func Copy(x []float64) *Vector {
	v := Get(len(x))
	copy(v.Data, x)
	return v
}

// Release gives the vector back. Its data must not be used afterwards.
func (v *Vector) Release() { pools[bits.Len(uint(cap(v.Data)-1))].Put(v) }
