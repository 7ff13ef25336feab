package loss

import (
	"math"

	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/spec"
)

// envelope is the family of losses whose slope is the residual z - y over width, clipped to
// [least, most]: a corner rounded by a parabola. For two classes the residual is y·z - 1.
type envelope struct {
	width, least, most float64
	targets            Targets
}

func (e envelope) loss(atom spec.Atom, err error) *hinged {
	traits := Traits{Targets: e.targets, Lipschitz: 1 / e.width, Residual: e.targets == Numbers}
	return &hinged{entrywiseDual{entrywise{base{atom: atom, err: err, traits: traits}, e.eval, e.curvature}, e.conjugate}, e}
}

// hinged is an envelope as a Loss.
type hinged struct {
	entrywiseDual
	shape envelope
}

func (l *hinged) Hinge(y float64) cone.Hinge {
	e := l.shape
	if e.sign(y) < 0 {
		e.least, e.most = -e.most, -e.least
	}
	return cone.Hinge{Least: e.least, Most: e.most, Width: e.width, Offset: y}
}

// sign is the residual's derivative in z.
func (e envelope) sign(y float64) float64 {
	if e.targets == TwoClasses {
		return math.Copysign(1, y)
	}
	return 1
}

func (e envelope) eval(value, slope, z, y []float64) {
	steepness := 1 / e.width
	for i := range z {
		sign := e.sign(y[i])
		residual := sign * (z[i] - y[i])
		s := clamp(residual*steepness, e.least, e.most)
		if value != nil {
			value[i] = s * (residual - e.width*s/2)
		}
		if slope != nil {
			slope[i] = sign * s
		}
	}
}

// clamp chooses on bits, which takes no branch, and is quicker than min and max with their care for NaN.
func clamp(x, least, most float64) float64 {
	bits, leastBits, mostBits := math.Float64bits(x), math.Float64bits(least), math.Float64bits(most)
	if x < least {
		bits = leastBits
	}
	if x > most {
		bits = mostBits
	}
	return math.Float64frombits(bits)
}

func (e envelope) curvature(dst, z, y []float64) {
	steepness := 1 / e.width
	inside := math.Float64bits(steepness)
	for i := range z {
		// On bits the choices take no branch, which would be mispredicted for every other row.
		s, curvature := e.sign(y[i])*(z[i]-y[i])*steepness, uint64(0)
		if s >= e.least {
			curvature = inside
		}
		if s > e.most {
			curvature = 0
		}
		dst[i] = math.Float64frombits(curvature)
	}
}

func (e envelope) conjugate(value, u, y []float64) {
	slack := rounding * min(e.most-e.least, 1)
	least, most := e.least*(1+rounding)-slack, e.most*(1+rounding)+slack
	for i := range u {
		value[i] = u[i] * (y[i] + e.width*u[i]/2)
		if s := e.sign(y[i]) * u[i]; s < least || s > most {
			value[i] = math.Inf(1)
		}
	}
}
