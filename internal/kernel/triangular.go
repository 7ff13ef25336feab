package kernel

// CholeskySolve overwrites the n×width b with the solution of UᵀU·x = b, given Cholesky's result.
func CholeskySolve(a []float64, n int, b []float64, width int) {
	Forward(a, n, n, b, width)
	Backward(a, n, n, b, width)
}

// Forward applies k rows of a factor of side n, as CholeskyRows leaves them, in the solution of
// Uᵀ·y = b: it finishes the first k rows of the n×width b and takes them out of the others.
func Forward(u []float64, k, n int, b []float64, width int) {
	u, b = head(u, k*n), head(b, n*width)
	if width == 1 {
		forwardVector(u, k, b)
		return
	}
	solveTransposed(u, n, k, b, width, width)
	Gemm(true, false, n-k, width, k, -1, u[k:], n, b, width, 1, b[k*width:], width)
}

// Backward is the matching step in the solution of U·x = y: given the later rows of b, it finishes
// the first k.
func Backward(u []float64, k, n int, b []float64, width int) {
	u, b = head(u, k*n), head(b, n*width)
	if width == 1 {
		backwardVector(u, k, b)
		return
	}
	Gemm(false, false, k, width, n-k, -1, u[k:], n, b[k*width:], width, 1, b, width)
	solveUpper(u, n, k, b, width, width)
}

// vectorRows is how many rows of a factor are applied to a vector at a time.
const vectorRows = 8

func forwardVector(u []float64, k int, x []float64) {
	var factors [vectorRows]float64
	n := len(x)
	for top := 0; top < k; top += vectorRows {
		bottom := min(top+vectorRows, k)
		forwardCorner(u[top*(n+1):], n, x[top:], factors[:bottom-top])
		rowSums(x[bottom:], factors[:bottom-top], u[top*n+bottom:], n, nil, rowGroup)
	}
}

// forwardCorner solves for as many of the first entries of x as factors has, and sets those to their negatives.
func forwardCorner[T float32 | float64](u []T, ld int, x, factors []float64) {
	for i := range factors {
		row, rest := u[i*ld:][i:len(factors)], x[i:len(factors)]
		// The reciprocal is off the chain of dependent operations, where a division would be on it.
		solved := rest[0] * (1 / float64(row[0]))
		rest[0], factors[i] = solved, -solved
		for j := 1; j < len(row); j++ {
			rest[j] -= solved * float64(row[j])
		}
	}
}

func backwardVector(u []float64, k int, x []float64) {
	var known [vectorRows]float64
	n := len(x)
	for bottom := k; bottom > 0; bottom -= vectorRows {
		top := max(bottom-vectorRows, 0)
		rowDots(known[:bottom-top], x[bottom:], u[top*n+bottom:], n, nil, -vectorRows)
		backwardCorner(u[top*(n+1):], n, x[top:], known[:bottom-top])
	}
}

// backwardCorner solves for the first entries of x, given their rows' products with the others.
func backwardCorner[T float32 | float64](u []T, ld int, x, known []float64) {
	for i := len(known) - 1; i >= 0; i-- {
		row, rest := u[i*ld:][i:len(known)], x[i:len(known)]
		total := rest[0] - known[i]
		for j := len(row) - 1; j > 0; j-- {
			total -= float64(row[j]) * rest[j]
		}
		rest[0] = total * (1 / float64(row[0]))
	}
}

// Up to this many rows of a block of vectors are substituted one by one.
const substitutedRows = 12

// solveTransposed overwrites the n×cols b with U⁻ᵀ·b.
func solveTransposed(u []float64, ld, n int, b []float64, ldb, cols int) {
	if cols == 0 {
		return
	}
	if n > substitutedRows {
		h := half(n)
		solveTransposed(u, ld, h, b, ldb, cols)
		Gemm(true, false, n-h, cols, h, -1, u[h:], ld, b, ldb, 1, b[h*ldb:], ldb)
		solveTransposed(u[h*ld+h:], ld, n-h, b[h*ldb:], ldb, cols)
		return
	}
	var factors [substitutedRows]float64
	for i := range n {
		for p := range i {
			factors[p] = -u[p*ld+i]
		}
		row := b[i*ldb:][:cols]
		rowSums(row, factors[:i], b, ldb, nil, rowGroup)
		scale(row, 1/u[i*ld+i], row)
	}
}

// solveUpper overwrites the n×cols b with U⁻¹·b.
func solveUpper(u []float64, ld, n int, b []float64, ldb, cols int) {
	if cols == 0 {
		return
	}
	if n > substitutedRows {
		h := half(n)
		solveUpper(u[h*ld+h:], ld, n-h, b[h*ldb:], ldb, cols)
		Gemm(false, false, h, cols, n-h, -1, u[h:], ld, b[h*ldb:], ldb, 1, b, ldb)
		solveUpper(u, ld, h, b, ldb, cols)
		return
	}
	var factors [substitutedRows]float64
	for i := n - 1; i >= 0; i-- {
		row := b[i*ldb:][:cols]
		if later := factors[:n-1-i]; len(later) > 0 {
			scale(later, -1, u[i*ld:][i+1:n])
			rowSums(row, later, b[(i+1)*ldb:], ldb, nil, rowGroup)
		}
		scale(row, 1/u[i*ld+i], row)
	}
}
