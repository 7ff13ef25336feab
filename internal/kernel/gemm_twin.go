package kernel

import "runtime"

func tileGo(c []float64, ldc int, a []float64, rowStep, depthStep int, b []float64, ldb, rows, cols, depth int, alpha, beta float64, _ []float64) {
	tileOf(c, ldc, a, rowStep, depthStep, b, ldb, rows, cols, depth, alpha, beta)
}

func tile32Go(c []float32, ldc int, a []float32, rowStep, depthStep int, b []float32, ldb, rows, cols, depth int, _ []float64, _ int) {
	tileOf(c, ldc, a, rowStep, depthStep, b, ldb, rows, cols, depth, 1, 0)
}

func tileOf[T float32 | float64](c []T, ldc int, a []T, rowStep, depthStep int, b []T, ldb, rows, cols, depth int, alpha, beta T) {
	for i := 0; i < rows; i += 2 {
		top, bottom := a[i*rowStep:], a[min(i+1, rows-1)*rowStep:]
		for j := 0; j < cols; j += 4 {
			width := min(4, cols-j)
			sums := twoRowsTimes(top, bottom, depthStep, b[j:], ldb, width, depth)
			for r := range min(2, rows-i) {
				row := c[(i+r)*ldc+j:][:width]
				if beta == 0 {
					clear(row)
				}
				for col := range row {
					row[col] = alpha*sums[r][col] + beta*row[col]
				}
			}
		}
	}
}

// twoRowsTimes multiplies two rows by up to four columns, with the sums in registers if there are four.
func twoRowsTimes[T float32 | float64](top, bottom []T, step int, b []T, ldb, width, depth int) (sums [2][4]T) {
	if width < 4 {
		for k := range depth {
			for col, y := range b[k*ldb:][:width] {
				sums[0][col] += top[k*step] * y
				sums[1][col] += bottom[k*step] * y
			}
		}
		return sums
	}
	var s0, s1, s2, s3, t0, t1, t2, t3 T
	for k := range depth {
		u, v, y := top[k*step], bottom[k*step], (*[4]T)(b[k*ldb:k*ldb+4])
		s0, s1, s2, s3 = s0+u*y[0], s1+u*y[1], s2+u*y[2], s3+u*y[3]
		t0, t1, t2, t3 = t0+v*y[0], t1+v*y[1], t2+v*y[2], t3+v*y[3]
	}
	return [2][4]T{{s0, s1, s2, s3}, {t0, t1, t2, t3}}
}

func spreadGo[To, From float32 | float64](dst []To, src []From, width, step int) {
	for at := 0; len(src) > 0; at += step {
		run := src[:min(width, len(src))]
		for j, v := range run {
			dst[at+j] = To(v)
		}
		src = src[len(run):]
	}
}

func spread32Go(dst, src []float32, width, step int) { spreadGo(dst, src, width, step) }

func spreadWidenedGo(dst []float64, src []float32, width, step int) { spreadGo(dst, src, width, step) }

func prefetchGo([]float64) {}

func prefetch32Go([]float32) {}

func transposeBlocksGo(dst []float64, ldd int, src []float64, lds, rows, cols int) {
	for i := range rows {
		for j := range cols {
			dst[j*ldd+i] = src[i*lds+j]
		}
	}
}

// peakGo makes a register's worth of multiplications and additions a step, touching no memory.
func peakGo(steps int) {
	var a, b, c, d, e, f, g, h float64
	for x := float64(steps); steps > 0; steps -= 2 {
		a, b, c, d, e, f, g, h = a*x+x, b*x+x, c*x+x, d*x+x, e*x+x, f*x+x, g*x+x, h*x+x
	}
	runtime.KeepAlive(a + b + c + d + e + f + g + h)
}
