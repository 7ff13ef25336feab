package subproblem

import (
	"fmt"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Factors is what descents hand on to those of later models: cached Cholesky factors on the entries that
// were free. An old factor still points across a narrow valley, at the cost of one sweep.
type Factors struct {
	// Room is the most numbers that the factors may hold.
	Room float64

	factors    []freeFactor
	owed       float64 // work on slow descents since the last factoring
	parts      descentParts
	blockParts blockParts
}

// freeFactor is the inverse of a model's Hessian on some entries: a Cholesky factor, and a
// correction of rank one for each entry that has left or joined since.
type freeFactor struct {
	entries []int32 // each row's place in the model; spare rows follow the factored ones
	size    int     // of the factor
	u       []float64

	rows    []int32   // that each correction is for
	gains   []float64 // 0 for a row that left, else the inverse of its pivot
	vectors []float64 // how the other rows best follow a unit move in that one
}

// Besides a place in the model, a row's entry may be one of these.
const (
	vacant = -1 // the inverse has zeros there
	lost   = -2 // the model no longer has it, but the inverse does
)

// Renumber follows the models' entries to new places. That of one left out is negative.
func (g *Factors) Renumber(place func(old int32) int32) {
	for _, f := range g.factors {
		for k, i := range f.entries {
			if i < 0 {
				continue
			}
			if f.entries[k] = place(i); f.entries[k] < 0 {
				f.entries[k] = lost
			}
		}
	}
}

// Renew has the factors made again after the next sweep. If there are none yet, it counts the given work
// as spent on slow rounds.
func (g *Factors) Renew(foreseen float64) {
	if g.owed += foreseen; len(g.factors) > 0 {
		g.discard()
		g.owed = math.MaxFloat32
	}
}

// Work is about the cost of making them again.
func (g *Factors) Work(h hessian.Coordinates) (work float64) {
	for _, f := range g.factors {
		work += hessian.CholeskyWork(f.size) + h.GatherWork(f.size)
	}
	return work
}

// Forget leaves only the memory of the factors.
func (g *Factors) Forget() { g.factors, g.owed = g.factors[:0], 0 }

func (g *Factors) discard() {
	for id := range g.factors {
		g.factors[id].discard()
	}
}

// discard leaves an empty factor, whose memory the next can use.
func (f *freeFactor) discard() {
	f.entries, f.size, f.rows, f.gains, f.vectors = f.entries[:0], 0, f.rows[:0], f.gains[:0], f.vectors[:0]
}

// spare is the number of rows that may join a factor, and half that of its corrections.
func (f *freeFactor) spare() int { return f.size/8 + 2 }

// solve writes the inverse times r.
func (f *freeFactor) solve(v, r []float64) {
	copy(v, r[:f.size])
	clear(v[f.size:])
	kernel.CholeskySolve(f.u, f.size, v, 1)
	for id, k := range f.rows {
		vector := f.vectors[id*len(v):][:len(v)]
		if gain := f.gains[id]; gain != 0 {
			kernel.Axpy(gain*kernel.Dot(vector, r), vector, v)
		} else {
			kernel.Axpy(-v[k], vector, v)
			v[k] = 0
		}
	}
}

func (f *freeFactor) solveWork() float64 {
	return float64(f.size) * (40 + float64(f.size+2*len(f.rows))/5)
}

// nextVector is where the next correction's vector goes.
func (f *freeFactor) nextVector() []float64 {
	f.vectors = slices.Grow(f.vectors, max(len(f.entries), min(len(f.vectors), 1<<20)))
	return f.vectors[len(f.vectors):][:len(f.entries)]
}

func (f *freeFactor) correct(k int, entry int32, gain float64) {
	f.entries[k], f.rows, f.gains = entry, append(f.rows, int32(k)), append(f.gains, gain)
	f.vectors = f.vectors[:len(f.vectors)+len(f.entries)]
}

// vacate holds row k still from now on. It returns how the others best follow a unit move in that
// row, or nil if rounding has left nothing of it. unit is scratch.
func (f *freeFactor) vacate(k int, unit []float64) []float64 {
	vector := f.nextVector()
	clear(unit)
	unit[k] = 1
	if f.solve(vector, unit); !(vector[k] > 0) {
		return nil
	}
	kernel.Scale(vector, 1/vector[k], vector)
	f.correct(k, vacant, 0)
	return vector
}

// admit puts an entry in the vacant row k, given its column of the Hessian and its curvature.
func (f *freeFactor) admit(k int, entry int32, column []float64, curvature float64) {
	vector := f.nextVector()
	f.solve(vector, column)
	// A negative pivot shows how far the factor is off, and so how small a one it can tell from 0.
	pivot := max(math.Abs(curvature-kernel.Dot(vector, column)), factorRidge*curvature)
	kernel.Scale(vector, -1, vector)
	vector[k] = 1
	f.correct(k, entry, 1/pivot)
}

// Persist saves or restores the factors, for models of the given size.
func (g *Factors) Persist(a *state.Archive, size int) {
	count := len(g.factors)
	a.Floats("guide.owed", &g.owed)
	if a.Ints("guide.count", &count); a.Loading {
		g.factors = make([]freeFactor, min(max(count, 0), size))
	}
	for id := range g.factors {
		g.factors[id].persist(a, fmt.Sprint("guide.", id), size)
	}
}

func (f *freeFactor) persist(a *state.Archive, name string, size int) {
	places := make([]int32, len(f.entries)) // shifted, so that none is negative
	for k, i := range f.entries {
		places[k] = i - lost
	}
	a.Indices(name+".entries", &places, size-lost)
	a.Indices(name+".rows", &f.rows, len(places))
	a.Ints(name+".size", &f.size)
	if a.Loading {
		f.size = min(max(f.size, 0), len(places))
		f.entries, f.u = places, hessian.Square(nil, f.size)
		f.gains, f.vectors = make([]float64, len(f.rows)), make([]float64, len(f.rows)*len(places))
		for k := range places {
			f.entries[k] += lost
		}
	}
	a.Vector(name+".factor", f.u[:f.size*f.size])
	a.Vector(name+".gains", f.gains)
	a.Vector(name+".vectors", f.vectors)
}
