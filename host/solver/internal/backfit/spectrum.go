package backfit

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

const (
	// unlucky is the chance that a random start gives a bound that does not hold.
	unlucky = 1e-6
	// A least eigenvalue below leastUseful would take more than mostLanczos steps to bound, and gain little.
	leastUseful, mostLanczos = 0.03, 80
)

// convexity says how far the factors are from repeating each other. Under the rows' curvatures, the mean
// square of any change in the margins is at least
//
//	total·mean² + least·(Σ ofSlots·(effect - its factor's mean effect)² + Σ variances·weight²)
//
// where least is 1 for columns that are uncorrelated.
type convexity struct {
	curvature, ofSlots []float64
	means, variances   []float64 // of the other columns
	total, least       float64
	// reach bounds the square of any one margin's change, as a multiple of that right side.
	reach float64
}

// measureConvexity is for the descent's present curvatures. It also returns the number of passes that it
// took. The result is nil if some columns nearly repeat others.
func (d *descent) measureConvexity(seed uint64) (c *convexity, passes float64) {
	c = &convexity{curvature: slices.Clone(d.curvature), ofSlots: slices.Clone(d.ofSlots), total: kernel.Sum(d.curvature)}
	for k, j := range d.others {
		column := d.Columns.Of(j)
		mean := column.Dot(d.curvature) / c.total
		variance := d.ofOthers[k] - c.total*mean*mean
		if variance < 1e-6*d.ofOthers[k] {
			return nil, 0
		}
		c.means, c.variances = append(c.means, mean), append(c.variances, variance)
	}
	g := &correlations{descent: d, units: slices.Concat(c.ofSlots, c.variances), z: make([]float64, d.Held)}
	for k, h := range g.units {
		if h > 0 {
			g.units[k] = 1 / math.Sqrt(h)
		}
	}
	if c.least, passes = leastEigenvalue(g, rand.New(rand.NewPCG(seed, 5))); c.least < leastUseful {
		return nil, passes
	}
	c.reach = 1/c.total + g.leverage(c.means)/c.least
	return c, passes + 0.5
}

// correlations is the matrix of those between all slots and other columns, under the rows' curvatures.
type correlations struct {
	*descent
	units []float64 // which give each of them a mean square of 1, or are 0 for an empty one
	z     []float64
}

// project takes out the directions that move no margin but by a constant: a factor's common effect, and empty columns.
func (g *correlations) project(v []float64) {
	for k, unit := range g.units {
		if unit == 0 {
			v[k] = 0
		}
	}
	for _, f := range g.factors {
		roots := f.of(g.roots)
		kernel.Axpy(-kernel.Dot(roots, f.of(v))/kernel.Dot(roots, roots), roots, f.of(v))
	}
}

func (g *correlations) multiply(dst, v []float64) {
	kernel.Mul(dst, v, g.units)
	g.addUpEffects(g.z, dst)
	for k, j := range g.others {
		column := g.Columns.Of(j)
		column.AddTo(dst[g.slots+k], g.z)
	}
	kernel.Mul(g.z, g.z, g.curvature)
	kernel.Axpy(-kernel.Sum(g.z)/kernel.Sum(g.curvature), g.curvature, g.z)
	g.addUp(dst[:g.slots], g.z)
	for k, j := range g.others {
		column := g.Columns.Of(j)
		dst[g.slots+k] = column.Dot(g.z)
	}
	kernel.Mul(dst, dst, g.units)
}

// leverage bounds the squared length of any row, in these units and about the other columns' means.
func (g *correlations) leverage(means []float64) float64 {
	squares := make([]float64, len(g.units))
	kernel.Mul(squares, g.units, g.units)
	g.addUpEffects(g.z, squares)
	most := kernel.MaxAbs(g.z)
	for k, j := range g.others {
		most += math.Pow(g.Columns.Peak(j)+math.Abs(means[k]), 2) * squares[g.slots+k]
	}
	return most
}

// leastEigenvalue bounds that from below, by Lanczos's method. Each of its vectors has length 1, and is a
// polynomial in the matrix times the start. An eigenvalue at which that polynomial is huge would leave the start
// with almost no part along its eigenvector, and a random start has some.
func leastEigenvalue(g *correlations, random *rand.Rand) (least, steps float64) {
	const enough = 1.1 // a step that raises the bound by less is the last
	size := len(g.units)
	huge := math.Sqrt(float64(size)) / unlucky
	before, v, next := make([]float64, size), make([]float64, size), make([]float64, size)
	for k := range next {
		next[k] = random.NormFloat64()
	}
	g.project(next)
	var t tridiagonal
	for length := kernel.Norm(next); steps < mostLanczos; {
		before, v = v, before
		kernel.Scale(v, 1/length, next)
		g.multiply(next, v)
		diagonal := kernel.Dot(v, next)
		kernel.Combine3(next, 1, next, -diagonal, v, -length, before)
		g.project(next)
		length, steps = kernel.Norm(next), steps+1
		t = append(t, [2]float64{diagonal, length})
		last := least
		if least = t.lastAbove(huge); !(t.polynomial(leastUseful) > 0) || least > leastUseful && least < enough*last || !(length > 1e-8) {
			break
		}
	}
	return least, steps
}

// tridiagonal lists each Lanczos step's entry on the diagonal, and the one below that.
type tridiagonal [][2]float64

// polynomial is the magnitude at x of the last step's, or 0 unless x is below all its roots.
func (t tridiagonal) polynomial(x float64) float64 {
	before, value, below := 0.0, 1.0, 0.0
	for _, step := range t {
		if before, value, below = value, ((step[0]-x)*value-below*before)/step[1], step[1]; !(value > 0) {
			return 0
		}
	}
	return value
}

// lastAbove finds how far from 0 the polynomial stays above a height. The eigenvalues' mean is about 1.
func (t tridiagonal) lastAbove(height float64) (x float64) {
	for step := 0.5; step > 1e-3; step /= 2 {
		if t.polynomial(x+step) > height {
			x += step
		}
	}
	return x
}
