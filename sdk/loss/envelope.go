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
		s := min(max(residual*steepness, e.least), e.most)
		if value != nil {
			value[i] = s * (residual - e.width*s/2)
		}
		if slope != nil {
			slope[i] = sign * s
		}
	}
}

func (e envelope) curvature(dst, z, y []float64) {
	steepness := 1 / e.width
	for i := range z {
		dst[i] = 0
		if s := e.sign(y[i]) * (z[i] - y[i]) * steepness; s >= e.least && s <= e.most {
			dst[i] = steepness
		}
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
