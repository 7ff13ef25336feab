package solver

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func exact(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

func rounded(v *big.Rat) float64 {
	f, _ := v.Float64()
	return f
}

// exactDot is x·y + plus, with no rounding.
func exactDot(x, y []float64, plus ...float64) *big.Rat {
	const bits = 2200 // as many as lie between the least and the greatest float64
	total, term := new(big.Float).SetPrec(bits), new(big.Float).SetPrec(bits)
	for i := range x {
		total.Add(total, term.Mul(big.NewFloat(x[i]), big.NewFloat(y[i])))
	}
	for _, v := range plus {
		total.Add(total, big.NewFloat(v))
	}
	r, _ := total.Rat(nil)
	return r
}

// eliminate turns the first n columns of a semidefinite matrix into zeros below the diagonal.
func eliminate(m [][]*big.Rat, n int) {
	for j := range n {
		for i := j + 1; i < len(m) && m[j][j].Sign() != 0; i++ {
			by := new(big.Rat).Quo(m[i][j], m[j][j])
			for k := j; k < len(m[i]); k++ {
				m[i][k] = new(big.Rat).Sub(m[i][k], new(big.Rat).Mul(by, m[j][k]))
			}
		}
	}
}

func exactGram(columns [][]float64) [][]*big.Rat {
	m := make([][]*big.Rat, len(columns))
	for i, a := range columns {
		for _, b := range columns {
			m[i] = append(m[i], exactDot(a, b))
		}
	}
	return m
}

// columnsOf includes the intercept's.
func columnsOf(e example) (columns [][]float64) {
	for j := range e.x.Cols {
		columns = append(columns, mat.Col(nil, j, mat.NewDense(e.x.Rows, e.x.Cols, e.x.Data)))
	}
	if e.data.Intercept {
		columns = append(columns, slices.Repeat([]float64{1}, e.x.Rows))
	}
	return columns
}

// ridgeOptimum is what elimination leaves of the targets' squares.
func ridgeOptimum(e example, l2 float64) float64 {
	m := exactGram(append(columnsOf(e), e.data.Y))
	for j := range e.x.Cols {
		m[j][j].Add(m[j][j], exactDot([]float64{l2}, []float64{float64(e.x.Rows)}))
	}
	last := len(m) - 1
	eliminate(m, last)
	return rounded(m[last][last]) / float64(2*e.x.Rows)
}

// illConditioned draws columns of a kind that a Gram matrix loses, and weights that use their
// weakest direction.
func (d dice) illConditioned(n, p int) (x *kernel.Dense, w []float64, kind string) {
	x, w = &kernel.Dense{Rows: n, Cols: p, Data: make([]float64, n*p)}, make([]float64, p)
	digits, origin := 12*d.Float64(), d.power(0, 9)
	kind = []string{"mixed", "mixed", "neighbours", "powers"}[d.IntN(4)]
	var qr mat.QR
	var rotation mat.Dense
	qr.Factorize(mat.NewDense(p, p, d.normals(p*p)))
	qr.QTo(&rotation)
	singular := func(k int) float64 { return math.Pow(10, -digits*float64(k)/float64(p-1)) }
	for row := range slices.Chunk(x.Data, p) {
		copy(row, d.normals(p))
		switch kind {
		case "mixed":
			clear(row)
			for k := range p {
				kernel.Axpy(singular(k)*d.NormFloat64(), rotation.RawRowView(k), row)
			}
		case "neighbours": // such as a start and an end time
			row[0] = origin * (10 + row[0])
			row[1] = row[0] + origin*singular(p-1)*10*row[1]
		case "powers":
			for j, t := 0, math.Pow(10, digits/3)/2+row[0]; j < min(p, 3); j++ {
				row[j] = math.Pow(t, float64(j+1))
			}
		}
	}
	switch copy(w, d.normals(p)); kind {
	case "mixed":
		clear(w)
		for k := range p {
			kernel.Axpy(d.NormFloat64()/singular(k)/float64(p), rotation.RawRowView(k), w)
		}
	case "neighbours":
		w[1] /= 10 * origin * singular(p-1)
		w[0] = -w[1]
	case "powers":
		t := math.Pow(10, digits/3) / 2
		copy(w, []float64{1 / t, -1 / (t * t), 1 / (t * t * t)})
	}
	return x, w, fmt.Sprintf("%s, %.1f digits", kind, digits)
}

func (d dice) normals(count int) []float64 {
	v := make([]float64, count)
	for i := range v {
		v[i] = d.NormFloat64()
	}
	return v
}

// claims counts how the solves of a property ended.
type claims struct{ all, converged, proven int }

// check fails for a claim that the reference refutes. value is the objective at the result's
// weights, and reference one that the optimum is not above.
func (c *claims) check(t *testing.T, name string, got Result, tol, value, reference, size float64) {
	t.Helper()
	c.all++
	gap, scale := value-reference, math.Abs(value)
	if got.Status != Converged {
		t.Logf("%s: %s after %.0f passes, at a gap of %.2g", name, got.Status, got.Passes, gap/scale)
	} else if c.converged++; got.Bounded {
		c.proven++
	}
	rounding := 1e-15 * (size + scale) // of this test's own sums
	switch {
	case got.Status == Infeasible || got.Status == Unbounded:
		t.Errorf("%s: %s, but it has an optimum", name, got.Status)
	case got.Bounded && gap > got.Gap*scale+rounding:
		t.Errorf("%s by %q: a gap of %.6g, above the bound of %.6g", name, got.Detail, gap/scale, got.Gap)
	case got.Status == Converged && gap > tol*scale+rounding:
		t.Errorf("%s by %q: converged at a gap of %.2g", name, got.Detail, gap/scale)
	case got.Status == Converged && math.Abs(got.Objective-value) > tol*scale+rounding:
		t.Errorf("%s by %q: reported %.12g for an objective of %.12g", name, got.Detail, got.Objective, value)
	}
}

func (c *claims) want(t *testing.T, percent int) {
	t.Helper()
	if t.Logf("%d of %d converged, %d with a proof", c.converged, c.all, c.proven); 100*c.converged < percent*c.all {
		t.Errorf("fewer than %d%% converged", percent)
	}
}

// checkLeastSquares solves the seed's ill-conditioned problem, and compares with exact arithmetic.
func (c *claims) checkLeastSquares(t *testing.T, seed uint64) {
	t.Helper()
	d := dice{rand.New(rand.NewPCG(seed, 11))}
	n, p := 12+d.IntN(40), 2+d.IntN(5)
	x, w, kind := d.illConditioned(n, p)
	if p > 3 && d.chance(0.3) {
		kind += ", twins"
		for row := range slices.Chunk(x.Data, p) {
			row[p-1] = 2 * row[p-2]
		}
	}
	e := example{loss: loss.Squared(), x: x, data: Data{X: x, Outputs: 1, Intercept: d.chance(0.7)}}
	offset, noise, l2 := 0.0, d.power(-2, 0), 0.0
	if d.chance(0.3) && e.data.Intercept {
		offset = d.power(3, 9.3)
	}
	for row := range slices.Chunk(x.Data, p) {
		e.data.Y = append(e.data.Y, rounded(exactDot(row, w, offset, noise*d.NormFloat64())))
	}
	if d.chance(0.3) {
		l2 = d.power(-3, 1) / kernel.Dot(w, w)
		e.penalties = []prox.Penalty{prox.SquaredL2(l2)}
	}
	if d.chance(0.3) {
		e.data.X = linop.Dense(n, p, x.Data).Entries()
	}
	e.name = fmt.Sprintf("seed %d: %d×%d %s, intercept=%v, offset %.0e, l2 %.0e", seed, n, p, kind, e.data.Intercept, offset, l2)
	got := solve(t, e, Options{Tol: 1e-6})
	value := l2 * kernel.Dot(got.Point.Weights, got.Point.Weights) / 2
	for i, y := range e.data.Y {
		residual := rounded(exactDot(x.Data[i*p:][:p], got.Point.Weights, got.Point.Intercept[0], -y))
		value += residual * residual / float64(2*n)
	}
	c.check(t, e.name, got, 1e-6, value, ridgeOptimum(e, l2), value)
}

func TestLeastSquaresAgreesWithExactRationals(t *testing.T) {
	var c claims
	for seed := range uint64(*examples) {
		c.checkLeastSquares(t, *firstSeed+seed)
	}
	c.want(t, 95)
}

// These seeds' last gradient comes from the Gram matrix, and their proof from margins that are rounded differently.
func TestBoundAllowsForGramRounding(t *testing.T) {
	var c claims
	for _, seed := range []uint64{103, 1967, 3635, 4391, 6342, 6404, 7553} {
		c.checkLeastSquares(t, seed)
	}
	c.want(t, 100)
}
