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

// Select returns the columns j with position[j] ≥ 0, renumbered to position[j], which must keep
// their order and stay below cols.
func (a *CSR) Select(position []int32, cols int) *CSR {
	kept := 0
	if a.Rows > 0 {
		for _, j := range a.Index[a.Start[0]:a.Start[a.Rows]] {
			kept += int(^uint32(position[j]) >> 31)
		}
	}
	// Every entry is written and only the kept ones advance, so one spare cell is needed.
	start, toIndex, toValue := make([]int, a.Rows+1), make([]int32, kept+1), make([]float64, kept+1)
	at := 0
	for i := range a.Rows {
		index, values := a.Row(i, nil)
		for k, j := range index {
			p := position[j]
			toIndex[at], toValue[at] = p, values[k]
			at += int(^uint32(p) >> 31)
		}
		start[i+1] = at
	}
	return &CSR{Rows: a.Rows, Cols: cols, Start: start, Index: toIndex[:kept], Value: toValue[:kept]}
}
