package kernel

// Cholesky32 is a Cholesky factor in a quarter of the memory: its triangle alone, in single precision.
type Cholesky32 struct {
	// Each panel has vectorRows rows, from the column of the first one's diagonal on.
	panels [][]float32
}

// NewCholesky32 rounds the result of Cholesky. It is nil if that is out of range.
func NewCholesky32(u []float64, n int) *Cholesky32 {
	c, room := &Cholesky32{}, make([]float32, n*(n+vectorRows)/2+vectorRows*vectorRows)
	for top := 0; top < n; top += vectorRows {
		ld, rows := n-top, min(vectorRows, n-top)
		for r := range rows {
			row := u[(top+r)*n:][top+r : n]
			if !(row[0] > 1e-30 && maxAbs(row) < 1e30) {
				return nil
			}
			narrow(room[r*ld:][r:ld], row)
		}
		c.panels, room = append(c.panels, room[:rows*ld]), room[rows*ld:]
	}
	return c
}

// Solve is CholeskySolve for one vector.
func (c *Cholesky32) Solve(x []float64) {
	var room [vectorRows]float64
	for k, u := range c.panels {
		rest := x[k*vectorRows:]
		factors := room[:len(u)/len(rest)]
		forwardCorner(u, len(rest), rest, factors)
		rowSums32(rest[len(factors):], factors, u[len(factors):], len(rest), nil, rowGroup)
	}
	for k := len(c.panels) - 1; k >= 0; k-- {
		u, rest := c.panels[k], x[k*vectorRows:]
		known := room[:len(u)/len(rest)]
		rowDots32(known, rest[len(known):], u[len(known):], len(rest), nil, -vectorRows)
		backwardCorner(u, len(rest), rest, known)
	}
}
