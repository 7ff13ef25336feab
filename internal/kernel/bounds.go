package kernel

// The assembly checks no bounds, so every exported routine checks sizes with these first.

// head returns the first n elements of x. Unlike x[:n], it never reaches into spare capacity.
func head[T float32 | float64 | int32 | int](x []T, n int) []T { return x[:len(x):len(x)][:n] }

// block returns the part of x that a rows×cols matrix with rows ld apart covers.
func block[T float32 | float64](x []T, rows, cols, ld int) []T {
	if rows == 0 || cols == 0 {
		return nil
	}
	if ld < cols && rows > 1 {
		panic("kernel: a matrix's rows overlap")
	}
	return head(x, (rows-1)*ld+cols)
}

// rowRun checks that a batch, which is not empty, lies within a matrix's rows. If it is a run of
// consecutive rows, rowRun returns the first and a nil list; otherwise 0 and the batch.
func rowRun(rows []int32, limit int) (first int, listed []int32) {
	last := rows[len(rows)-1]
	run := rows[0] >= 0 && int(last)-int(rows[0]) == len(rows)-1 && highestOver(rows, int(rows[0]), 1) == 0
	if run && int(last) >= limit || !run && highestOver(rows, 0, 0) >= limit {
		panic("kernel: row out of range")
	}
	if run {
		return int(rows[0]), nil
	}
	return 0, rows
}

// rowAt returns the i-th of the listed rows, which are all rows if the list is nil.
func rowAt(rows []int32, i int) int {
	if rows == nil {
		return i
	}
	return int(rows[i])
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// evenStep returns the step, a multiple of unit and near most, that cuts n into equal parts.
func evenStep(n, most, unit int) int {
	if n <= most {
		return n
	}
	parts := (n + most - 1) / most
	return roundUp((n+parts-1)/parts, unit)
}
