package kernel

import "math"

// Gram adds panelᵀ·panel, for a rows×m panel, to the upper triangle of the m×m h.
func Gram(h []float64, m int, panel []float64, rows int) { GramRows(h, m, m, m, 1, panel, m, rows, 1) }

// GramRows sets the m×n h, on and above its diagonal, to the first m rows of alpha·panelᵀ·panel,
// plus beta·h. The panel is rows×n.
func GramRows(h []float64, ldh, m, n int, alpha float64, panel []float64, ld, rows int, beta float64) {
	p := product{
		m: m, n: n, k: rows, alpha: alpha, beta: beta, c: h, ldc: ldh, upper: true,
		a: newOperand(panel, m, rows, ld, true), b: newOperand(panel, rows, n, ld, false),
	}
	p.run()
}

// GramColumns adds alpha·panel·panelᵀ, for an m×depth panel, to the upper triangle of the m×m h.
func GramColumns(team *Team, h []float64, ldh, m int, alpha float64, panel []float64, depth int) {
	edge := func(id int) int { return m - int(float64(m)*math.Sqrt(1-float64(id)/float64(team.Size()))) } // of equal areas
	team.Run(func(id int) {
		from, rows := edge(id), edge(id+1)-edge(id)
		if rows == 0 {
			return
		}
		p := product{
			m: rows, n: m - from, k: depth, alpha: alpha, beta: 1, c: h[from*(ldh+1):], ldc: ldh, upper: true,
			a: newOperand(panel[from*depth:], rows, depth, depth, false), b: newOperand(panel[from*depth:], depth, m-from, depth, true),
		}
		p.run()
	})
}

// A symmetric matrix is handled in whole blocks along its diagonal, of which the first is larger.
const (
	symmetricBlock = 16
	wholeRows      = 6 * symmetricBlock
)

// Mirror copies the upper triangle of the m×m h to the lower.
func Mirror(h []float64, m int) {
	for top := 0; top < m; top += symmetricBlock {
		bottom := min(top+symmetricBlock, m)
		transpose(h[top*m:], m, h[top:], m, top, bottom-top)
		for i := top; i < bottom; i++ {
			for j := top; j < i; j++ {
				h[i*m+j] = h[j*m+i]
			}
		}
	}
}

// GatherUpper writes the upper triangle of the m×m h on the listed rows and columns, which count
// from first.
func GatherUpper(dst, h []float64, m int, index []int32, first int) {
	size := len(index)
	for k, i := range index {
		to, from := dst[k*size:][k:size], h[(int(i)-first)*m:][:m]
		for l, j := range index[k:] {
			to[l] = from[int(j)-first]
		}
	}
}
