package kernel

import "math"

func standardizeSinglesGo(dst []float32, a float64, x []float32, centre, unit []float64) {
	for i := range dst {
		dst[i] = float32((float64(x[i]) - centre[i]) * unit[i] * a)
	}
}

func combine32Go(dst []float32, a float64, x []float64, b float64, y []float64) {
	for i := range dst {
		dst[i] = float32(a*x[i] + b*y[i])
	}
}

// columnSizesGo takes more rows into each column's sum of squares or, for four terms a word, its greatest magnitude.
func columnSizesGo(dst, src []float32, ld, rows, terms int) {
	for i := range rows {
		for j, x := range src[i*ld:][:len(dst)] {
			if terms == 2 {
				dst[j] += x * x
			} else {
				dst[j] = max(dst[j], x, -x)
			}
		}
	}
}

// roundToWordsGo makes each word of the entries of so many rows, scaled and rounded, and flips some of its bits.
// For bytes it also takes 128 times their sum from the offset.
func roundToWordsGo(dst []float32, offsets []int32, src []float32, ld int, scales, noise []float32, factor float32, flip uint32, terms int) {
	bits := 32 / terms
	for j := range dst {
		word := flip
		for r := range terms {
			x := int32(math.RoundToEven(float64(src[r*ld+j]*(factor*scales[j]) + noise[16*r+j])))
			if word ^= uint32(x) & (1<<bits - 1) << (r * bits); terms == 4 {
				offsets[j] -= 128 * x
			}
		}
		dst[j] = math.Float32frombits(word)
	}
}

func integerTileGo(c []float32, ldc int, a []float32, rowStep, depthStep int, b []float32, ldb, rows, cols, depth int,
	_ []float64, _ int, rowUnits, colUnits []float32, offsets []int32, terms int,
) {
	for i := range rows {
		for j := range cols {
			sum := offsets[j]
			for k := range depth {
				x, y := math.Float32bits(a[i*rowStep+k*depthStep]), math.Float32bits(b[k*ldb+j])
				for shift := 0; shift < 32; shift += 32 / terms {
					if terms == 2 {
						sum += int32(int16(x>>shift)) * int32(int16(y>>shift))
					} else {
						sum += int32(uint8(x>>shift)) * int32(int8(y>>shift))
					}
				}
			}
			c[i*ldc+j] = float32(sum) * rowUnits[i] * colUnits[j]
		}
	}
}

// addTileGo is made of routines that NEON has.
func addTileGo(c []float64, ldc int, sums []float32, ld, rows, cols int, alpha, beta float64) {
	var room [64]float64
	for i := range rows {
		row, wide := c[i*ldc:][:cols], room[:cols]
		if alpha == 1 && beta == 1 {
			addSingles(row, sums[i*ld:][:cols])
			continue
		}
		if widen(wide, sums[i*ld:][:cols]); beta == 0 {
			scale(row, alpha, wide)
		} else {
			combine(row, alpha, wide, beta, row)
		}
	}
}
