package kernel

import "math"

// reflections is how many are gathered into one matrix product.
const reflections = 32

// tridiagonalize works from the last row up. It leaves in row i of a the vector u, zero from i on,
// of that step's reflection I - u·uᵀ.
//
// A reflection changes a by -(u·qᵀ + q·uᵀ). The changes wait in pending, as rows u, q, u, q ...,
// and in swapped, as -q, -u, -q, -u ..., so that their sum is pendingᵀ·swapped.
func (e *eigenproblem) tridiagonalize(a []float64) {
	n, ld := e.n, roundUp(e.n, 8)
	pending, swapped := e.first.take(2*reflections*ld), e.second.take(2*reflections*ld)
	var room [2 * reflections]float64
	count := 0
	clear(e.beside)
	for i := n - 1; i >= 0; i-- {
		row, factors := a[i*n:][:n], room[:count]
		for p := range factors {
			factors[p] = pending[p*ld+i]
		}
		rowSums(row[:i+1], factors, swapped, ld, nil, rowGroup)
		e.diagonal[i] = row[i]
		if clear(row[i:]); i == 0 {
			return
		}
		u, q := row[:i], pending[(count+1)*ld:][:i]
		e.beside[i-1] = reflection(u)

		e.symmetric.Times(e.team, q, a, n, u)
		rowDots(factors, u, pending, ld, nil, rowGroup)
		rowSums(q, factors, swapped, ld, nil, rowGroup)
		axpy(-dot(u, q)/2, u, q)
		copy(pending[count*ld:], u)
		scale(swapped[count*ld:][:i], -1, q)
		scale(swapped[(count+1)*ld:][:i], -1, u)

		if count += 2; count == len(room) {
			applyPending(e.teamFor(i), a, n, i, pending, swapped, ld)
			count = 0
		}
	}
}

// applyPending updates as much of the leading rows as Symmetric reads.
func applyPending(team *Team, a []float64, n, rows int, pending, swapped []float64, ld int) {
	for top := 0; top < rows && team == nil; top += wholeRows {
		updateRows(a, n, top, min(top+wholeRows, rows), pending, swapped, ld)
	}
	if panels := (rows + wholeRows - 1) / wholeRows; team != nil {
		team.Each(panels, func(i int) {
			top := (panels - 1 - i) * wholeRows // the longest first
			updateRows(a, n, top, min(top+wholeRows, rows), pending, swapped, ld)
		})
	}
}

func updateRows(a []float64, n, top, bottom int, pending, swapped []float64, ld int) {
	Gemm(true, false, bottom-top, bottom, 2*reflections, 1, pending[top:], ld, swapped, ld, 1, a[top*n:], n)
}

// reflection overwrites x with the u for which I - u·uᵀ moves all of x into its last element, and
// returns that element.
func reflection(x []float64) float64 {
	last := x[len(x)-1]
	rest := dot(x[:len(x)-1], x[:len(x)-1])
	if rest < epsilon*epsilon*epsilon*epsilon { // the matrix is scaled to about 1
		clear(x)
		return last
	}
	length := math.Copysign(math.Sqrt(rest+last*last), last)
	x[len(x)-1] += length
	scale(x, 1/math.Sqrt(length*(length+last)), x)
	return -length
}

// reflectBack applies the reflections in a to the vectors. Those in the rows of u multiply to
// I - uᵀ·T⁻¹·u, where T is the upper triangle of u·uᵀ with ones on its diagonal.
func (e *eigenproblem) reflectBack(a []float64) {
	n := e.n
	step := reflections
	if n > 16*reflections {
		step *= 3
	}
	for first := 2; first < n; first += step {
		count := min(step, n-first)
		u, cols := a[first*n:], first+count-1
		triangle, along := e.first.take(count*count), e.second.take(n*count)
		Gemm(false, true, count, count, cols, 1, u, n, u, n, 0, triangle, count)
		GemmShared(e.teamFor(n), false, true, n, count, cols, 1, e.vectors, n, u, n, 0, along, count)
		for i := range count {
			triangle[i*count+i] = 1
		}
		solveUpper(triangle, count, count, u, n, cols)
		GemmShared(e.teamFor(n), false, false, n, cols, count, -1, along, count, u, n, 1, e.vectors, n)
	}
}
