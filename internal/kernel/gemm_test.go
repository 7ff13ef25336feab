package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestGemm(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		shapes := [][3]int{{0, 3, 3}, {3, 0, 3}, {3, 3, 0}, {61, 290, 270}, {blockRows + 7, 35, 20}, {200, 10, 1100}, {5, 400, 70}}
		for n := range 70 {
			shapes = append(shapes, [3]int{1 + g.IntN(20), n, 1 + g.IntN(20)})
		}
		for _, shape := range shapes {
			for variant := range 4 {
				m, n, k, transA, transB := shape[0], shape[1], shape[2], variant&1 > 0, variant&2 > 0
				stored := func(rows, cols int, transposed bool) ([]float64, int) {
					if transposed {
						rows, cols = cols, rows
					}
					ld := cols + g.IntN(3)
					return g.vector(rows * ld), ld
				}
				a, lda := stored(m, k, transA)
				b, ldb := stored(k, n, transB)
				c, ldc := stored(m, n, false)
				want, beta := slices.Clone(c), float64(g.IntN(3))
				if beta == 0 && m*n > 0 {
					c[0] = math.NaN()
				}
				Gemm(transA, transB, m, n, k, -1.5, a, lda, b, ldb, beta, c, ldc)
				naive(transA, transB, m, n, k, -1.5, a, lda, b, ldb, beta, want, ldc)
				near(t, c, want, 1e-11, shape, variant)
			}
		}
	})
}

func TestGramMirrorAndSymmetricProduct(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		for _, shape := range [][2]int{{0, 3}, {4, 0}, {1, 1}, {7, 5}, {33, 9}, {54, 600}, {123, 40}, {301, 130}, {270, 520}} {
			m, rows := shape[0], shape[1]
			wide := g.vector(rows * m)
			h := g.vector(m * m)
			want := slices.Clone(h)
			for i := range m * min(rows, 1) {
				naive(true, false, 1, m-i, rows, 1, wide[i:], m, wide[i:], m, 1, want[i*m+i:], m)
			}
			Gram(h, m, wide, rows)
			near(t, h, want, 1e-11, "Gram", shape)

			Mirror(h, m)
			x, got, product := g.vector(m), g.vector(m), make([]float64, m)
			new(Symmetric).Times(nil, got, h, m, x)
			naive(true, false, m, 1, m, 1, h, m, x, 1, 0, product, 1)
			near(t, got, product, 1e-11, "symmetricTimes", shape)
		}
	})
}
