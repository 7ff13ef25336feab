package kernel

import "math"

func stripMomentsGo(totals, weights, data []float64, ld, count int) {
	low, high, sums, squares, origin := stripTotals(totals)
	for i := range count {
		for j, x := range data[i*ld:][:stripColumns] {
			low[j], high[j] = min(low[j], x), max(high[j], x)
			weighted := (x - origin[j]) * weights[i]
			sums[j], squares[j] = sums[j]+weighted, squares[j]+weighted*(x-origin[j])
		}
	}
}

func stripBytesGo(dst []int8, squares, centre, inverse, data []float64, ld, count int) {
	for i := range count {
		for j, x := range data[i*ld:][:stripColumns] {
			x = (x - centre[j]) * inverse[j]
			whole := math.RoundToEven(x)
			dst[i*stripColumns+j] = int8(whole)
			squares[j] += (x - whole) * (x - whole)
		}
	}
}

func stripSumsGo(g, r []float32, data []int8) {
	clear(g)
	for i, factor := range r {
		for j, x := range data[i*stripColumns:][:stripColumns] {
			g[j] += factor * float32(x)
		}
	}
}
