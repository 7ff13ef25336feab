package quasinewton

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
)

// bfgs corrects a kronecker B₀ by the last steps S and the changes Y that they made in the gradient. It is the compact form of
// Byrd, Nocedal and Schnabel (1994): B = B₀ - U·N⁻¹·Uᵀ, with U = [B₀S, Y].
type bfgs struct {
	first          *kronecker
	steps, changes [][]float64 // the oldest first
	// pinned says that the last pair stays the last, so that the model keeps its curvature.
	pinned bool

	// With the ridge, B's inverse is B₀'s plus solvedᵀ·mix·solved.
	solved kernel.Dense
	mix    mat.Dense
}

// record copies a step and its change, unless they show no curvature.
func (q *bfgs) record(step, change []float64) {
	curvature := kernel.Dot(step, change)
	if !(curvature > singleRounding*kernel.Norm(step)*kernel.Norm(change)) {
		return
	}
	push := func(list [][]float64, v []float64) [][]float64 {
		var room []float64
		if len(list) == memory {
			room, list = list[0], slices.Delete(list, 0, 1)
		}
		room = slices.Grow(room[:0], len(v))[:len(v)]
		kernel.Scale(room, 1/math.Sqrt(curvature), v)
		if q.pinned && len(list) > 0 {
			return slices.Insert(list, len(list)-1, room)
		}
		return append(list, room)
	}
	q.steps, q.changes = push(q.steps, step), push(q.changes, change)
}

// factor prepares solve for a ridge on the weights, and reports whether it could. It overwrites the two variables.
func (q *bfgs) factor(ridge float64, scratch, other []float64) bool {
	m, size := len(q.steps), len(scratch)
	if q.solved.Rows = 0; !q.first.factor(ridge, scratch, other) {
		return false
	}
	if m == 0 {
		return true
	}
	q.solved = kernel.Dense{Rows: 2 * m, Cols: size, Data: slices.Grow(q.solved.Data[:0], 2*memory*size)[:2*m*size]}
	u, middle, products := slices.Collect(slices.Chunk(q.solved.Data, size)), mat.NewSymDense(2*m, nil), make([]float64, 2*m)
	for i, step := range q.steps {
		q.first.times(u[i], step)
		copy(u[m+i], q.changes[i])
		kernel.RowDots(products[:i+1], step, q.solved.Data, size)
		kernel.RowDots(products[m:m+i], step, q.solved.Data[m*size:], size)
		for j := range i {
			middle.SetSym(i, j, products[j])
			middle.SetSym(i, m+j, products[m+j])
		}
		middle.SetSym(i, i, products[i])
		middle.SetSym(m+i, m+i, -1) // record has scaled each pair's product to 1
	}
	for i, row := range slices.Backward(u) { // so that the rows before it are still U's
		q.first.solve(scratch, row)
		kernel.RowDots(products[:i+1], scratch, q.solved.Data, size)
		for j, product := range products[:i+1] {
			middle.SetSym(i, j, middle.At(i, j)-product)
		}
		copy(row, scratch)
	}
	if q.mix.Reset(); q.mix.Inverse(middle) != nil {
		q.solved.Rows, q.steps, q.changes = 0, nil, nil
	}
	return true
}

// solve writes the product of the inverse, with the ridge, and v.
func (q *bfgs) solve(dst, v []float64) {
	q.first.solve(dst, v)
	if n := q.solved.Rows; n > 0 {
		products, mixed := make([]float64, n), mat.NewVecDense(n, nil)
		kernel.RowDots(products, v, q.solved.Data, len(v))
		mixed.MulVec(&q.mix, mat.NewVecDense(n, products))
		q.solved.Accumulate(dst, mixed.RawVector().Data, 1, kernel.RowNumbers(n))
	}
}

func (q *bfgs) persist(a *state.Archive) {
	count := len(q.steps)
	a.Flags(Prefix+"pinned", &q.pinned)
	if a.Ints(Prefix+"pairs", &count); a.Loading {
		q.steps, q.changes = nil, nil
		for range min(count, memory) {
			q.steps, q.changes = append(q.steps, make([]float64, q.first.Size())), append(q.changes, make([]float64, q.first.Size()))
		}
	}
	for i := range q.steps {
		a.Vector(fmt.Sprint(Prefix, "step", i), q.steps[i])
		a.Vector(fmt.Sprint(Prefix, "change", i), q.changes[i])
	}
}
