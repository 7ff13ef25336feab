package kernel

// RowNumbers returns 0 to n-1.
func RowNumbers(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// Transpose returns a new matrix whose rows are the columns of a.
func (a *CSR) Transpose() *CSR {
	stored := a.Stored()
	t := &CSR{Rows: a.Cols, Cols: a.Rows, Index: make([]int32, stored), Value: make([]float64, stored)}
	// Filling row j moves next[j+1] from that row's start to its end, which leaves Start.
	next := make([]int, a.Cols+2)
	if stored > 0 {
		for _, j := range a.Index[a.Start[0]:a.Start[a.Rows]] {
			next[j+2]++
		}
	}
	for j := 2; j < len(next); j++ {
		next[j] += next[j-1]
	}
	toIndex, toValue := t.Index, t.Value
	for i := range a.Rows {
		index, values := a.Row(i, nil)
		for k, j := range index {
			at := next[j+1]
			next[j+1]++
			toIndex[at], toValue[at] = int32(i), values[k]
		}
	}
	t.Start = next[:a.Cols+1]
	return t
}

// Sized returns buffer with the given length. If it is too small, a new one with room to spare
// replaces it.
func Sized[T any](buffer []T, length int) []T {
	switch {
	case buffer == nil:
		return make([]T, length)
	case cap(buffer) < length:
		return make([]T, length, length+length/4)
	}
	return buffer[:length]
}
