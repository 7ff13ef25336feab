package kernel

// Gram adds panelᵀ·panel, for a rows×m panel, to the upper triangle of the m×m h.
func Gram(h []float64, m int, panel []float64, rows int) {
	for r := range rows {
		row := panel[r*m:][:m]
		for i, v := range row {
			axpy(v, row[i:], h[i*m+i:][:m-i])
		}
	}
}

// Gram32 is Gram in single-precision arithmetic, added into double.
func Gram32(h []float64, m int, panel []float32, rows int) {
	for r := range rows {
		row := panel[r*m:][:m]
		for i, v := range row {
			for j := i; j < m; j++ {
				h[i*m+j] += float64(v * row[j])
			}
		}
	}
}

// Mirror copies the upper triangle of the m×m h to the lower.
func Mirror(h []float64, m int) {
	const block = 16
	for top := 0; top < m; top += block {
		for left := 0; left <= top; left += block {
			for i := top; i < min(top+block, m); i++ {
				for j := left; j < min(left+block, i); j++ {
					h[i*m+j] = h[j*m+i]
				}
			}
		}
	}
}

// SymMul sets dst to h·x for a full symmetric m×m h. They must not overlap.
func SymMul(dst, h, x []float64, m, width int) {
	if width > 1 {
		Gemm(false, false, m, width, m, 1, h, m, x, width, 0, dst, width)
		return
	}
	for i := range m {
		dst[i] = Dot(h[i*m:][:m], x)
	}
}
