package subproblem

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

// Group is some entries of a model, whose Euclidean length is penalised.
type Group struct {
	// Entries lie output by output, Run of them in each.
	Entries []int32
	Run     int
	Weight  float64

	// The eigenvalues of the Hessian on each run, and its eigenvectors by rows unless Run is 1.
	// Where terms rule out a rotation, vectors holds each run's Hessian, and values a diagonal bound on it.
	values, vectors []float64
	terms           []prox.Scalar // of each entry, or nil if none has an l1 penalty or a bound
	regular         bool          // no eigenvalue is so small that the Hessian's ridge, which depends on the set, decides it
	resting         bool          // it stayed at 0 when a sweep last looked
}

// HessianChanged says that the next model's H differs from the last one's.
func (g *Group) HessianChanged() { g.values = g.values[:0] }

// Inherit takes the eigenvectors of the same group in another set, on which the Hessian was the same.
func (g *Group) Inherit(old *Group) {
	if old.regular {
		g.values, g.vectors, g.regular = old.values, old.vectors, true
	}
}

// decompose finds the eigenvectors of the Hessian on the group, with the separable terms' ridge. It
// leaves out what ties one output to another. Its work is not counted, since a resumed run repeats it.
func (g *Group) decompose(h hessian.Coordinates, ridge []prox.Scalar, coupled bool) {
	size, run := len(g.Entries), g.Run
	g.values, g.vectors = kernel.Sized(g.values, size), kernel.Sized(g.vectors, size*run)
	for from := 0; from < size; from += run {
		entries, values, matrix := g.Entries[from:][:run], g.values[from:][:run], g.vectors[from*run:][:run*run]
		for k, i := range entries {
			if k+1 < run {
				h.Rows(matrix[k*run:][k+1:run], entries[k:k+1], entries[k+1:])
			}
			values[k] = h.Curvature(int(i)) + ridge[i].L2
			matrix[k*(run+1)] = values[k]
		}
		if run > 1 && g.terms != nil {
			kernel.Mirror(matrix, run)
			for k := range values {
				values[k] = kernel.SumAbs(matrix[k*run:][:run])
			}
		} else if run > 1 {
			kernel.SymEig(values, matrix, run)
			g.regular = (from == 0 || g.regular) && values[0] > 10*leastEigenvalue*values[run-1]
			kernel.Lift(values, 1, values, leastEigenvalue*values[run-1])
		}
	}
	if coupled {
		kernel.Scale(g.values, coupledStiffness, g.values)
	}
}

// setTerms takes the entries' l1 penalties, and their bounds, which allow 0.
func (g *Group) setTerms(terms []prox.Scalar) {
	g.terms = nil
	if slices.ContainsFunc(g.Entries, func(i int32) bool { return !(Scalars{terms[i]}).RidgeOnly() }) {
		for _, i := range g.Entries {
			g.terms = append(g.terms, terms[i])
		}
	}
}

// holds reports whether the penalties can hold the group at 0 against the slopes.
func (g *Group) holds(slopes []float64) bool {
	if g.terms == nil {
		return kernel.Norm(slopes) <= g.Weight
	}
	total := 0.0
	for k, term := range g.terms {
		rest := Overflow(term, -slopes[k], term.L1)
		total += rest * rest
	}
	return total <= g.Weight*g.Weight
}

// minimise moves x, the group's entries, to the minimiser of the model in them. It overwrites the
// slopes, and returns the move's square under the Hessian. scratch is twice as long as x.
func (g *Group) minimise(x, slopes, scratch []float64) (progress float64) {
	at, linear := scratch[:len(x)], scratch[len(x):][:len(x)]
	switch {
	case g.Run == 1:
		return g.step(x, slopes)
	case g.terms != nil:
		return g.iterate(x, slopes, at, linear)
	}
	g.multiply(at, x)
	g.multiply(linear, slopes)
	progress = g.step(at, linear)
	g.rotateBack(x, at)
	return progress
}

// step is minimise for a Hessian that is the diagonal matrix of values.
func (g *Group) step(x, slopes []float64) (progress float64) {
	linear := slopes
	for k, curvature := range g.values {
		linear[k] = curvature*x[k] - slopes[k]
	}
	for k, term := range g.terms {
		linear[k] = Overflow(term, linear[k], term.L1)
	}
	length := g.length(linear)
	if g.terms != nil && g.Weight > 0 && length > 0 {
		length = g.lengthInBounds(linear, length)
	}
	for k, curvature := range g.values {
		next := 0.0
		if length > 0 {
			next = g.entry(linear, k, length)
		}
		progress, x[k] = progress+curvature*(next-x[k])*(next-x[k]), next
	}
	return progress
}

// entry is one of the minimiser's, given its length.
func (g *Group) entry(linear []float64, k int, length float64) float64 {
	x := linear[k] / (g.values[k] + g.Weight/length)
	if g.terms == nil {
		return x
	}
	return min(max(x, g.terms[k].Lower), g.terms[k].Upper)
}

// lengthInBounds is the length that the entries have when they are given it. Bounds can only shorten it.
func (g *Group) lengthInBounds(linear []float64, unbounded float64) float64 {
	isLong := func(length float64) bool {
		squares := 0.0
		for k := range linear {
			x := g.entry(linear, k, length)
			squares += x * x
		}
		return squares < length*length
	}
	binds := false
	for k, term := range g.terms {
		x := g.entry(linear, k, unbounded)
		binds = binds || x != 0 && (x == term.Lower || x == term.Upper)
	}
	const mostHalvings = 200 // enough for a bound of any size that rounding does not hide
	low, high := 0.0, unbounded
	for range mostHalvings {
		if !binds || high-low <= 1e-15*high {
			break
		}
		if middle := (low + high) / 2; isLong(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

// iterate takes proximal gradient steps, which read no data, until they gain little.
func (g *Group) iterate(x, slopes, move, change []float64) (progress float64) {
	const mostSteps, little = 10, 0.01
	for range mostSteps {
		copy(move, x)
		copy(change, slopes)
		gain := g.step(x, change)
		if progress += gain; !(gain > little*progress) {
			break
		}
		kernel.Combine(move, 1, x, -1, move)
		g.multiply(change, move)
		kernel.Axpy(1, change, slopes)
	}
	return progress
}

// length is that of the minimiser of Σ (values·x²/2 - linear·x) + Weight·‖x‖. It is the t at which
// Σ (linear / (values·t + Weight))² is 1. Newton's method rises to it from 0, on the inverse root of
// that sum, which is straight where the values are equal.
func (g *Group) length(linear []float64) (t float64) {
	if g.Weight == 0 {
		return 1 // any will do
	}
	const mostSteps = 50
	for range mostSteps {
		sum, fall := 0.0, 0.0
		for k, curvature := range g.values {
			inverse := 1 / (curvature*t + g.Weight)
			square := linear[k] * linear[k] * inverse * inverse
			sum, fall = sum+square, fall+square*curvature*inverse
		}
		if !(sum > 1) {
			break
		}
		step := sum * (math.Sqrt(sum) - 1) / fall
		if t += step; step < 1e-9*t { // and the next would be lost in rounding
			break
		}
	}
	return t
}

// multiply applies each run's matrix in vectors.
func (g *Group) multiply(dst, v []float64) {
	for from := 0; from < len(dst); from += g.Run {
		kernel.RowDots(dst[from:][:g.Run], v[from:][:g.Run], g.vectors[from*g.Run:], g.Run)
	}
}

func (g *Group) rotateBack(dst, v []float64) {
	clear(dst)
	for k, along := range v {
		kernel.Axpy(along, g.vectors[k*g.Run:][:g.Run], dst[k-k%g.Run:])
	}
}
