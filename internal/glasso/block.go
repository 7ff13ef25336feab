package glasso

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

const (
	// tolerance is the most that an entry of W may move in the last sweep, over alpha.
	tolerance = 1e-5
	maxSweeps = 500
	// maxCycles limits the coordinate descent on one active set.
	maxCycles = 200
	// cyclesPerLeap is about the cost of a leap.
	cyclesPerLeap = 8
)

// block is the problem of one connected group of nodes. w estimates the covariance, Θ⁻¹.
type block struct {
	n       int
	alpha   float64
	s, w    []float64
	columns []regression

	fitted, gram, residual []float64
	factor, direction      []float64
	active                 []bool
}

// regression holds the nonzero coefficients of one node on the others, which are those of Θ's column.
type regression struct {
	index []int
	beta  []float64
}

func newBlock(s []float64, n int, alpha float64) *block {
	b := &block{
		n: n, alpha: alpha, s: s, w: make([]float64, n*n), columns: make([]regression, n),
		fitted: make([]float64, n), residual: make([]float64, n), direction: make([]float64, n), active: make([]bool, n),
	}
	// Shrunk towards I, the start is feasible and positive definite even where S is singular,
	// and each update keeps it so.
	kernel.Scale(b.w, 1-alpha/kernel.MaxAbs(s), s)
	for i := range n {
		b.w[i*n+i] = 1
	}
	return b
}

func (b *block) solve() bool {
	moved := b.alpha
	for range maxSweeps {
		accuracy := moved / 100
		moved = 0
		for j := range b.n {
			moved = max(moved, b.update(j, accuracy))
		}
		if moved <= tolerance*b.alpha && accuracy <= tolerance*b.alpha {
			return true
		}
		if math.IsNaN(moved) {
			return false
		}
		moved = min(moved, b.alpha)
	}
	return false
}

// update solves node j's lasso, writes its row and column of W, and returns their greatest change.
func (b *block) update(j int, accuracy float64) float64 {
	r, row := &b.columns[j], b.w[j*b.n:][:b.n]
	for growing := true; growing; growing = b.admit(r, j, accuracy) {
		b.descend(r, j, accuracy)
		clear(b.fitted)
		for k, i := range r.index {
			if r.beta[k] != 0 {
				kernel.Axpy(r.beta[k], b.w[i*b.n:][:b.n], b.fitted)
			}
		}
	}
	r.dropZeros()
	b.fitted[j] = 1
	kernel.Axpy(-1, b.fitted, row)
	moved := kernel.MaxAbs(row)
	copy(row, b.fitted)
	for i, v := range row {
		b.w[i*b.n+j] = v
	}
	return moved
}

// descend runs coordinate descent over the regression's own nodes, on a compact copy of their W.
func (b *block) descend(r *regression, j int, accuracy float64) {
	m := len(r.index)
	b.gram = slices.Grow(b.gram[:0], m*m)[:m*m]
	residual := b.residual[:m]
	for k, i := range r.index {
		row := b.gram[k*m:][:m]
		for l, other := range r.index {
			row[l] = b.w[i*b.n+other]
		}
		residual[k] = b.s[j*b.n+i] - kernel.Dot(row, r.beta)
	}
	for cycle := 1; cycle <= maxCycles; cycle++ {
		if cycle%cyclesPerLeap == 0 {
			b.leap(r, residual)
		}
		moved := 0.0
		for k, old := range r.beta {
			pull := residual[k] + old
			r.beta[k] = pull - min(max(pull, -b.alpha), b.alpha)
			if change := r.beta[k] - old; change != 0 {
				kernel.Axpy(-change, b.gram[k*m:][:m], residual)
				moved += math.Abs(change)
			}
		}
		if !(moved > accuracy) {
			return
		}
	}
}

// leap takes a Newton step on the nonzero coefficients, as far as their signs hold. Collinear
// columns would keep coordinate descent crawling.
func (b *block) leap(r *regression, residual []float64) {
	m := len(r.beta)
	b.factor = append(b.factor[:0], b.gram...)
	direction := b.direction[:m]
	for k, beta := range r.beta {
		direction[k] = residual[k] - math.Copysign(b.alpha, beta)
		if beta != 0 {
			continue
		}
		for l := range m {
			b.factor[k*m+l], b.factor[l*m+k] = 0, 0
		}
		b.factor[k*m+k], direction[k] = 1, 0
	}
	if !kernel.Cholesky(b.factor, m, nil) {
		return
	}
	kernel.CholeskySolve(b.factor, m, direction, 1)
	step := 1.0
	for k, beta := range r.beta {
		if beta*direction[k] < 0 {
			step = min(step, -beta/direction[k])
		}
	}
	for k, d := range direction {
		r.beta[k] += step * d
		kernel.Axpy(-step*d, b.gram[k*m:][:m], residual)
	}
}

// admit adds the nodes that most break the optimality conditions, and reports whether there were any.
func (b *block) admit(r *regression, j int, accuracy float64) bool {
	clear(b.active)
	b.active[j] = true
	for _, i := range r.index {
		b.active[i] = true
	}
	excess, worst := b.residual, 0.0
	for i, s := range b.s[j*b.n:][:b.n] {
		excess[i] = math.Abs(s-b.fitted[i]) - b.alpha
		if !b.active[i] && excess[i] > worst {
			worst = excess[i]
		}
	}
	if worst <= accuracy {
		return false
	}
	for i, e := range excess {
		if !b.active[i] && e >= worst/2 {
			r.index, r.beta = append(r.index, i), append(r.beta, 0)
		}
	}
	return true
}

func (r *regression) dropZeros() {
	kept := 0
	for k, beta := range r.beta {
		if beta != 0 {
			r.index[kept], r.beta[kept] = r.index[k], beta
			kept++
		}
	}
	r.index, r.beta = r.index[:kept], r.beta[:kept]
}
