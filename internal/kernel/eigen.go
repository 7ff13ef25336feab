package kernel

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// SymEig reads the upper triangle of the n×n a, sets values to its eigenvalues in rising order, and
// overwrites row i of a with eigenvector i. It fails if a is not finite.
//
// It reduces a to tridiagonal form, solves that by divide and conquer, and reflects the vectors back.
func SymEig(values, a []float64, n int) bool { return SymEigShared(nil, values, a, n) }

// SymEigShared is SymEig with a team to share a large matrix's products.
func SymEigShared(team *Team, values, a []float64, n int) bool {
	return symEig(team, values, a, n, true)
}

// SymEigValues finds only the values, in about half the time. It overwrites a.
func SymEigValues(team *Team, values, a []float64, n int) bool {
	return symEig(team, values, a, n, false)
}

func symEig(team *Team, values, a []float64, n int, vectors bool) bool {
	values, a = head(values, n), head(a, n*n)
	Mirror(a, n)
	size := maxAbs(a)
	if !(size <= math.MaxFloat64) {
		return false
	}
	// Scaling by a power of two is exact, and keeps squares from overflowing or vanishing.
	_, exponent := math.Frexp(size)
	exponent = min(max(exponent, -1022), 1022)
	scale(a, math.Ldexp(1, -exponent), a)

	e := eigenPool.Get().(*eigenproblem)
	defer eigenPool.Put(e)
	e.resize(n)
	e.team = team
	e.tridiagonalize(a)
	e.negligible = epsilon * max(maxAbs(e.diagonal), maxAbs(e.beside))
	if vectors {
		if clear(e.vectors); !e.solve(0, n) {
			return false
		}
		e.reflectBack(a)
	} else if !e.sweeps(0, n, e.first.take(2*n), func(int, []float64) {}) {
		return false
	}
	for i, from := range e.rising(0, n) {
		if values[i] = math.Ldexp(e.diagonal[from], exponent); vectors {
			copy(a[i*n:][:n], e.vector(from))
		}
	}
	return true
}

const epsilon = 0x1p-52

var eigenPool = sync.Pool{New: func() any { return new(eigenproblem) }}

// eigenproblem is a tridiagonal matrix, its eigenvectors so far, and the room to find them.
type eigenproblem struct {
	n         int
	team      *Team
	symmetric Symmetric
	// beside[i] joins diagonal[i] and diagonal[i+1].
	diagonal, beside []float64
	// Row i of vectors belongs to diagonal[i].
	vectors []float64
	// change is the unit vector of the rank-one change that joins two halves.
	change     []float64
	negligible float64

	order, kept, grouped []int32
	sides                []side
	secular              secular
	room, first, second  buffer[float64]
}

func (e *eigenproblem) resize(n int) {
	room := e.room.take(n*n + 3*n)
	e.n, e.vectors, room = n, room[:n*n], room[n*n:]
	e.diagonal, e.beside, e.change = room[:n], room[n:2*n], room[2*n:]
	if len(e.order) < n {
		e.order, e.kept, e.grouped, e.sides = make([]int32, n), make([]int32, n), make([]int32, n), make([]side, n)
	}
}

// teamFor is the team, if that pays for a part of so many rows.
func (e *eigenproblem) teamFor(rows int) *Team {
	if rows < sharedSide {
		return nil
	}
	return e.team
}

func (e *eigenproblem) vector(i int32) []float64 { return e.vectors[int(i)*e.n:][:e.n] }

// rising lists lo..hi in the order of their eigenvalues.
func (e *eigenproblem) rising(lo, hi int) []int32 {
	order := e.order[:hi-lo]
	for i := range order {
		order[i] = int32(lo + i)
	}
	slices.SortFunc(order, func(i, j int32) int { return cmp.Compare(e.diagonal[i], e.diagonal[j]) })
	return order
}
