package kernel

import "math"

// Cholesky overwrites the upper triangle of the n×n a with U, where a = UᵀU, and leaves the rest
// alone. It reports whether a is positive definite.
func Cholesky(a []float64, n int, team *Team) bool { return CholeskyRows(a, n, n, team) }

// CholeskyRows is Cholesky for only the first k rows, which is all that a holds, of a matrix of side n.
func CholeskyRows(a []float64, k, n int, team *Team) bool {
	return eliminate(head(a, k*n), n, k, n, team)
}

const (
	// Up to this many rows are eliminated one by one.
	unblockedRows = 24
	// Below this many multiplications a step is not worth sharing.
	sharedWork = 1 << 20
)

// half splits n so that both parts fill whole tiles.
func half(n int) int {
	if n > 96 {
		return roundUp(n/2-12, 24)
	}
	return roundUp(n/2-2, tileRows)
}

func eliminate(a []float64, ld, k, n int, team *Team) bool {
	if k <= unblockedRows {
		return eliminateEach(a, ld, k, n)
	}
	h := half(k)
	if team.Size() == 1 || h*h*(n-h) < sharedWork {
		if !eliminate(a, ld, h, n, nil) {
			return false
		}
		GramRows(a[h*ld+h:], ld, k-h, n-h, -1, a[h:], ld, h, 1)
	} else {
		if !eliminate(a, ld, h, h, team) {
			return false
		}
		shareUpdate(a, ld, h, k, n, team)
	}
	return eliminate(a[h*ld+h:], ld, k-h, n-h, team)
}

// shareUpdate finishes the first h rows, whose triangle is factored, and takes them out of rows h..k.
func shareUpdate(a []float64, ld, h, k, n int, team *Team) {
	workers, rows, cols := float64(team.Size()), k-h, n-h
	team.Run(func(worker int) {
		edge := func(w int) int { return min(roundUp(int(float64(cols*w)/workers), 8), cols) }
		solveTransposed(a, ld, h, a[h+edge(worker):], ld, edge(worker+1)-edge(worker))
	})
	team.Run(func(worker int) {
		// The edges cut the trapezoid into equal areas.
		edge := func(w int) int {
			left := float64(cols*cols) - float64(rows*(2*cols-rows)*w)/workers
			return min(roundUp(cols-int(math.Sqrt(left)), tileRows), rows)
		}
		if top, bottom := edge(worker), edge(worker+1); top < bottom {
			GramRows(a[(h+top)*(ld+1):], ld, bottom-top, cols-top, -1, a[h+top:], ld, h, 1)
		}
	})
}

func eliminateEach(a []float64, ld, k, n int) bool {
	var factors [unblockedRows]float64
	for i := range k {
		row := a[i*ld:][i:n]
		for p := range i {
			factors[p] = -a[p*ld+i]
		}
		rowSums(row, factors[:i], a[i:], ld, nil, rowGroup)
		if !(row[0] > 0 && row[0] <= math.MaxFloat64) {
			return false
		}
		scale(row, 1/math.Sqrt(row[0]), row)
	}
	return true
}
