package kernel

import "math"

func sparseDotGo(index []int32, values, x []float64) float64 {
	var even, odd float64
	for ; len(index) >= 2 && len(values) >= 2; index, values = index[2:], values[2:] {
		even += values[0] * x[index[0]]
		odd += values[1] * x[index[1]]
	}
	if len(index) > 0 {
		even += values[0] * x[index[0]]
	}
	return even + odd
}

func sparseScaleGo(dst []float64, index []int32, values, x []float64) (total float64) {
	values = values[:len(index)]
	for k, i := range index {
		dst[k] = x[i] * values[k]
		total += dst[k] * values[k]
	}
	return total
}

func sparseKeepGo(toIndex []int32, toValues []float64, index []int32, values, scaled []float64, least float64) (kept int) {
	for k, i := range index {
		toIndex[kept], toValues[kept] = i, values[k]
		if math.Abs(scaled[k]) > least*math.Abs(values[k]) {
			kept++
		}
	}
	return kept
}

func pickGo(places, index []int32, wanted []uint8) (count int) {
	for k, i := range index {
		places[count] = int32(k)
		count += int(wanted[i])
	}
	return count
}

func sparseAxpyGo(a float64, index []int32, values, y []float64) {
	values = values[:len(index)]
	for k, i := range index {
		y[i] += a * values[k]
	}
}

func sparseOuterGo(h []float64, m int, index []int32, values []float64, weight float64) {
	for k, i := range index {
		sparseAxpyGo(weight*values[k], index[k:], values[k:], h[int(i)*m:][:m])
	}
}

func csrMarginsGo(z, w []float64, start []int, index []int32, values []float64, rows []int32, count int) {
	for i := range count {
		row := rowAt(rows, i)
		from, to := start[row], start[row+1]
		z[i] = sparseDotGo(index[from:to], values[from:to], w)
	}
}

func csrAccumulateGo(g, r []float64, start []int, index []int32, values []float64, rows []int32, count int) {
	for i := range count {
		row := rowAt(rows, i)
		from, to := start[row], start[row+1]
		sparseAxpyGo(r[i], index[from:to], values[from:to], g)
	}
}

func csrBlockMarginsGo(z, w []float64, width, span int, start []int, index []int32, values []float64, rows []int32, count int) {
	for i := range count {
		row, sums := rowAt(rows, i), z[i*width:][:span]
		clear(sums)
		for k := start[row]; k < start[row+1]; k++ {
			axpyGo(values[k], w[int(index[k])*width:][:span], sums)
		}
	}
}

func csrBlockAccumulateGo(g, r []float64, width, span int, start []int, index []int32, values []float64, rows []int32, count int) {
	for i := range count {
		row, factors := rowAt(rows, i), r[i*width:][:span]
		for k := start[row]; k < start[row+1]; k++ {
			axpyGo(values[k], factors, g[int(index[k])*width:])
		}
	}
}
