package kernel

func rowDotsGo(z, w, data []float64, ld int, rows []int32, _ int) {
	for i := range z {
		z[i] = dotGo(w, data[rowAt(rows, i)*ld:])
	}
}

func rowDots32Go(z, w []float64, data []float32, ld int, rows []int32, _ int) {
	for i := range z {
		z[i] = dotGo(w, data[rowAt(rows, i)*ld:])
	}
}

func rowSumsGo(g, r, data []float64, ld int, rows []int32, _ int) {
	for i, a := range r {
		axpyGo(a, data[rowAt(rows, i)*ld:][:len(g)], g)
	}
}

func rowSums32Go(g, r []float64, data []float32, ld int, rows []int32, _ int) {
	for i, a := range r {
		axpyGo(a, data[rowAt(rows, i)*ld:][:len(g)], g)
	}
}

func rowDotsAndSumsGo(z, w, g, r, data []float64, ld int, rows []int32, ahead int) {
	rowDotsGo(z, w, data, ld, rows, ahead)
	rowSumsGo(g, r, data, ld, rows, ahead)
}

func rowDeviationsGo[T float32 | float64](g, squares, origin, r []float64, data []T, ld int, rows []int32, _ int) {
	for i, weight := range r {
		for j, value := range data[rowAt(rows, i)*ld:][:len(g)] {
			apart := float64(value) - origin[j]
			g[j] += weight * apart
			squares[j] += weight * apart * apart
		}
	}
}

func rowDeviations32Go(g, squares, origin, r []float64, data []float32, ld int, rows []int32, ahead int) {
	rowDeviationsGo(g, squares, origin, r, data, ld, rows, ahead)
}

func gatherLineGo(dst [][]float64, data []float64, columns []int32, ld, from int) {
	gatherEight(dst, data, columns, ld, from)
}
