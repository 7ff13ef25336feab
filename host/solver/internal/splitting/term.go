package splitting

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/prox"
)

// term is h(A·x - b).
type term struct {
	// Span is its place in vectors that have an entry for each entry of every term's argument.
	instance.Span
	block *instance.Block // nil for a term that is not a block, such as a signal's loss
	h     prox.Function   // nil where the scalars differ from entry to entry
	// scalars is nil unless h is separable.
	scalars subproblem.Scalars
	a       linop.Operator // nil for the identity
	b       []float64      // nil for 0
	cols    int
}

func newTerm(block *instance.Block, cols int) *term {
	t := &term{Span: instance.Span{To: block.Dual.Len()}, block: block, h: block.H1, a: block.A2, b: block.B, cols: cols}
	if t.scalars = subproblem.ScalarsOf(t.h, t.Len(), cols); len(t.scalars) > 1 {
		t.h = nil
	}
	if scale, multiple := linop.Multiple(t.a); multiple && scale == 1 {
		t.a = nil
	}
	return t
}

func (t *term) rows() int { return t.Len() / t.cols }

// image writes A·x - b.
func (t *term) image(dst, x []float64) {
	if t.a == nil {
		copy(dst, x)
	} else {
		t.a.Apply(dst, x, t.cols)
	}
	kernel.Axpy(-1, t.b, dst)
}

// addAdjoint adds scale·Aᵀy to dst. spare is as long as that.
func (t *term) addAdjoint(dst []float64, scale float64, y, spare []float64) {
	if t.a != nil {
		t.a.Adjoint(spare, y, t.cols)
		y = spare
	}
	kernel.Axpy(scale, y, dst)
}

func (t *term) value(z []float64) (total float64) {
	if t.h != nil {
		return t.h.Value(z, t.cols)
	}
	for i, entry := range z {
		total += t.scalars[i].Value(entry)
	}
	return total
}

// prox takes the same penalty ρ for every entry.
func (t *term) prox(dst, v []float64, rho float64) {
	if t.h != nil {
		t.h.Prox(dst, v, t.cols, 1/rho)
		return
	}
	for i, entry := range v {
		dst[i] = scalarProx(t.scalars[i], entry, rho)
	}
}

// scalarProx leaves a free entry exactly as it is, so that its multiplier is exactly 0.
func scalarProx(s prox.Scalar, v, rho float64) float64 {
	step := 1 / rho
	s.L1, s.L2 = step*s.L1, step*s.L2
	return s.Minimize(1, v)
}

func (t *term) hasConjugate() bool {
	_, known := t.h.(prox.Dual)
	return known || t.h == nil
}

// shrink is the largest share of u, up to 1, at which the conjugate is finite.
func (t *term) shrink(u []float64) float64 {
	if t.h != nil {
		return t.h.(prox.Dual).Shrink(u, t.cols)
	}
	share := 1.0
	for i, entry := range u {
		if least, most := t.scalars[i].Domain(); entry > most || entry < least {
			share = min(share, min(max(entry, least), most)/entry)
		}
	}
	return share + 0
}

// keepSigns sets to 0 the entries of a separable term's multiplier that no scaling would bring into the
// conjugate's domain.
func (t *term) keepSigns(u []float64) {
	for i := 0; i < len(u) && t.scalars != nil; i++ {
		if least, most := t.scalars.At(i).Domain(); u[i] > 0 && most == 0 || u[i] < 0 && least == 0 {
			u[i] = 0
		}
	}
}

// conjugate is that of x ↦ h(x - b), at a u within its domain. It also returns the magnitude of its parts.
func (t *term) conjugate(u []float64) (value, size float64) {
	if t.h != nil {
		value = t.h.(prox.Dual).Conjugate(u, t.cols)
	} else {
		value = t.scalars.Conjugate(1, u)
	}
	return value + kernel.Dot(t.b, u), math.Abs(value) + kernel.DotAbs(t.b, u)
}

func (t *term) constrains() bool { return t.block != nil && t.block.Constrains() }

func (t *term) lowersRank() bool { return t.h != nil && t.h.Traits().LowRank }

func (t *term) isBarrier() bool { return t.h != nil && t.h.Traits().Barrier }

// every reports whether there are scalars, and each passes the test.
func every(scalars subproblem.Scalars, test func(prox.Scalar) bool) bool {
	return scalars != nil && !slices.ContainsFunc(scalars, func(s prox.Scalar) bool { return !test(s) })
}

func isFixed(s prox.Scalar) bool { return s.Lower == s.Upper }
func isFree(s prox.Scalar) bool  { return s == prox.Free() }

// isQuadratic reports whether the term is a sum of squares, with one curvature a row.
func (t *term) isQuadratic() bool {
	if t.scalars == nil || !t.scalars.RidgeOnly() {
		return false
	}
	for i, s := range t.scalars {
		if s != t.scalars[i-i%t.cols] {
			return false
		}
	}
	return true
}

// proxWork is about the cost of a prox. One that needs eigenvectors grows with the matrix's shorter side.
func (t *term) proxWork() float64 {
	work := 5 * float64(t.Len())
	if t.scalars == nil && (t.lowersRank() || t.constrains()) {
		work += float64(t.Len()) * float64(min(t.rows(), t.cols)) / 2
	}
	if t.h != nil && t.h.Spec().HasCall() {
		work += subproblem.CallWork
	}
	return work
}

// slope writes a quadratic's gradient at z.
func (t *term) slope(dst, z []float64) {
	if len(t.scalars) == 1 {
		kernel.Scale(dst, t.scalars[0].L2, z)
		return
	}
	for i, s := range t.scalars {
		dst[i] = s.L2 * z[i]
	}
}
