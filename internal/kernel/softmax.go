package kernel

import "math"

// Softmax sets each row of p to the probabilities of that row of z, and logSum, unless it is nil,
// to each row's log-sum-exp.
func Softmax(logSum, p, z []float64, width int) {
	if len(z) == 0 {
		return
	}
	if width >= longRow {
		softmaxRows(logSum, p, z, width)
		return
	}
	// Rows are turned into columns, a block at a time, so that every lane of a register is busy.
	const blockCells = 2048
	rows, step := len(z)/width, min(max(blockCells/width&^7, 8), 64)
	s := borrow()
	defer s.release()
	columns := s.a.take((width + 1) * step)
	for first := 0; first < rows; first += step {
		n := min(step, rows-first)
		sums := columns[width*step:][:n]
		transpose(columns, step, z[first*width:], width, n, width)
		softmaxColumns(sums, columns, step, width)
		transpose(p[first*width:], width, columns, step, width, n)
		if logSum != nil {
			copy(logSum[first:first+n], sums)
		}
	}
}

// longRow is the width from which a row keeps the registers busy by itself.
const longRow = 96

func softmaxRows(logSum, p, z []float64, width int) {
	for i := range len(z) / width {
		row, margins := head(p[i*width:], width), z[i*width:][:width]
		top := greatest(margins)
		expBelow(row, margins, top)
		total := sum(row)
		if scale(row, 1/total, row); logSum != nil {
			logSum[i] = top + math.Log(total)
		}
	}
}
