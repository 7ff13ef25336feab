package kernel

import "math"

// sharedSide is the side of a square matrix from which a team gains on one product with it.
const sharedSide = 320

// Symmetric multiplies vectors by symmetric matrices. It holds the workers' sums.
type Symmetric struct{ sums buffer[float64] }

// Times sets dst to h·x. It halves the traffic by reading only the lower triangle of h and the blocks on its diagonal.
func (s *Symmetric) Times(team *Team, dst, h []float64, ld int, x []float64) {
	n, workers := len(x), team.Size()
	dst, h = head(dst, n), block(h, n, n, ld)
	if n < sharedSide || workers == 1 {
		symmetricRows(dst, h, ld, x, 0, n)
		return
	}
	edge := func(id int) int { // of parts of equal area
		if id == 0 {
			return 0
		}
		return min(max(roundUp(int(float64(n)*math.Sqrt(float64(id)/float64(workers))), symmetricBlock), wholeRows), n)
	}
	step := roundUp(n, 8)
	sums := s.sums.take(workers * step)
	team.Run(func(id int) { symmetricRows(sums[id*step:], h, ld, x, edge(id), edge(id+1)) })
	clear(dst)
	for id := range workers {
		Axpy(1, sums[id*step:][:edge(id+1)], dst)
	}
}

// symmetricRows sets dst[:to] to what the rows from to to, and their mirror image, give to the product.
func symmetricRows(dst, h []float64, ld int, x []float64, from, to int) {
	if clear(dst[:from]); from == 0 {
		from = min(to, wholeRows)
		rowDots(dst[:from], x[:from], h, ld, nil, rowGroup)
	}
	var own [symmetricBlock]float64
	for top := from; top < to; top += symmetricBlock {
		bottom := min(top+symmetricBlock, to)
		rowDotsAndSums(dst[top:bottom], x[:top], dst[:top], x[top:bottom], h[top*ld:], ld, nil, rowGroup)
		rowDots(own[:bottom-top], x[top:bottom], h[top*ld+top:], ld, nil, rowGroup)
		axpy(1, own[:bottom-top], dst[top:bottom])
	}
}
