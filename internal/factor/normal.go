// Package factor solves sparse normal equations, (diag(d) + Σ Bᵀ·diag(c)·B)·x = r, many times over
// with the same matrices B and changing weights d and c.
package factor

import "github.com/admmhost/admmhost/internal/kernel"

// Normal is an analysed system and its latest factor. It is not safe for concurrent use.
type Normal struct {
	n      int
	blocks []*kernel.CSR
	short  triangular
	long   *lowRank // nil if no row is long
}

// triangular is a factor UᵀU of the diagonal and the short rows.
type triangular interface {
	factor(d []float64, c [][]float64) bool
	// forward and backward apply U⁻ᵀ and U⁻¹ in place.
	forward(x []float64, width int)
	backward(x []float64, width int)
	work() (factor, solve float64)
}

// rowRef names a row of one of the blocks.
type rowRef struct{ block, row int32 }

func (r rowRef) entries(blocks []*kernel.CSR) ([]int32, []float64) {
	return blocks[r.block].Row(int(r.row), nil)
}

func (r rowRef) weight(c [][]float64) float64 { return c[r.block][r.row] }

// Analyze orders the unknowns and lays out the factor for blocks of n columns, which must not
// change afterwards. It gives up as soon as the factor is known to pass maxEntries.
func Analyze(n int, blocks []*kernel.CSR, maxEntries int) (*Normal, bool) {
	f := &Normal{n: n, blocks: blocks}
	short, long := splitRows(n, blocks)
	if maxEntries -= lowRankEntries(n, len(long)); maxEntries < n {
		return nil, false
	}
	if reach := bandwidth(blocks, short); reach <= maxBandwidth && n*(reach+1) <= maxEntries {
		f.short = newBand(n, reach, blocks, short)
	} else if fronts, ok := newMultifrontal(n, blocks, short, maxEntries); ok {
		f.short = fronts
	} else {
		return nil, false
	}
	if len(long) > 0 {
		f.long = newLowRank(n, long)
	}
	return f, true
}

// Factor prepares Solve for d > 0 and c ≥ 0, where c[b] weights the rows of block b. It fails if
// the matrix is not finite, or not positive definite to working precision.
func (f *Normal) Factor(d []float64, c [][]float64) bool {
	return f.short.factor(d[:f.n], c) && (f.long == nil || f.long.factor(f.short, f.blocks, c))
}

// Solve overwrites the n×width right-hand side x with the solution.
func (f *Normal) Solve(x []float64, width int) {
	x = x[:f.n*width]
	f.short.forward(x, width)
	if f.long != nil {
		f.long.solve(x, width)
	}
	f.short.backward(x, width)
}

// Work returns the floating-point operations of a Factor, and of a Solve of width 1.
func (f *Normal) Work() (factor, solve float64) {
	factor, solve = f.short.work()
	if f.long != nil {
		n, k := float64(f.n), float64(len(f.long.rows))
		factor += k*solve/2 + n*k*k + k*k*k/3
		solve += 4*n*k + 2*k*k
	}
	return factor, solve
}

// resized returns n cells, reusing room's if it has enough.
func resized(room *[]float64, n int) []float64 {
	if cap(*room) < n {
		*room = make([]float64, n)
	}
	return (*room)[:n]
}
