package kernel

import (
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
)

var installBLAS sync.Once

// UseBLAS makes gonum use the matrix products and triangular solves of this package.
func UseBLAS() { installBLAS.Do(func() { blas64.Use(fastBLAS{}) }) }

// fastBLAS leaves to gonum the routines and layouts that its factorisations do not lean on.
type fastBLAS struct{ gonum.Implementation }

func (fastBLAS) Dgemm(tA, tB blas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	Gemm(tA != blas.NoTrans, tB != blas.NoTrans, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
}

func (f fastBLAS) Dsyrk(ul blas.Uplo, tA blas.Transpose, n, k int, alpha float64, a []float64, lda int, beta float64, c []float64, ldc int) {
	if ul != blas.Upper {
		f.Implementation.Dsyrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc)
		return
	}
	p := product{
		m: n, n: n, k: k, alpha: alpha, beta: beta, c: c, ldc: ldc, upper: true,
		a: newOperand(a, n, k, lda, tA != blas.NoTrans), b: newOperand(a, k, n, lda, tA == blas.NoTrans),
	}
	p.run()
}

func (f fastBLAS) Dtrsm(side blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int) {
	switch {
	case side != blas.Left || ul != blas.Upper || d != blas.NonUnit || alpha != 1:
		f.Implementation.Dtrsm(side, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	case tA == blas.NoTrans:
		solveUpper(block(a, m, m, lda), lda, m, block(b, m, n, ldb), ldb, n)
	default:
		solveTransposed(block(a, m, m, lda), lda, m, block(b, m, n, ldb), ldb, n)
	}
}

func (f fastBLAS) Dgemv(tA blas.Transpose, m, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	if incX != 1 || incY != 1 || m == 0 || n == 0 || alpha == 0 {
		f.Implementation.Dgemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY)
		return
	}
	s := borrow()
	defer s.release()
	var result []float64
	if a = block(a, m, n, lda); tA == blas.NoTrans {
		result = s.a.take(m)
		rowDots(result, head(x, n), a, lda, nil, rowsAhead(8*n))
	} else {
		result = s.a.take(n)
		clear(result)
		rowSums(result, head(x, m), a, lda, nil, rowsAhead(8*n))
	}
	scale(result, alpha, result)
	blend(head(y, len(result)), result, beta)
}
