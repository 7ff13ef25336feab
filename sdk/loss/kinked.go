package loss

import "github.com/admmhost/admmhost/internal/spec"

// Hinge is max(0, 1 - y·z), for two classes: the loss of a support vector machine.
func Hinge() Loss {
	return newKinked(envelope{least: -1, targets: TwoClasses}, spec.Atom{Name: "hinge"}, nil)
}

// Absolute is |z - y|, which fits the median.
func Absolute() Loss {
	return newKinked(envelope{least: -1, most: 1}, spec.Atom{Name: "absolute"}, nil)
}

// Kinked is a Loss that is straight on each side of a corner at z = y. Its Traits say so.
type Kinked interface {
	Dual
	// Slopes gives those before and after the corner.
	Slopes(y float64) (least, most float64)
	// Rounded is the loss with its corner rounded over the width: its Moreau envelope. For two classes
	// it takes any y but 0, as the place of the corner for the class of that sign.
	Rounded(width float64) Loss
}

// kinked is an envelope of width 0.
type kinked struct{ hinged }

func newKinked(e envelope, atom spec.Atom, err error) Loss {
	traits := Traits{Targets: e.targets, Residual: e.targets == Numbers, Kinked: true}
	flat := func(dst, _, _ []float64) { clear(dst) }
	return &kinked{hinged{entrywiseDual{entrywise{base{atom: atom, err: err, traits: traits}, e.evalKinked, flat}, e.conjugate}, e}}
}

func (l *kinked) Slopes(y float64) (least, most float64) {
	h := l.Hinge(y)
	return h.Least, h.Most
}

func (l *kinked) Rounded(width float64) Loss {
	e := l.shape
	e.width = width
	return e.loss(spec.Numbers("rounded "+l.atom.Name, e.least, e.most, width), nil)
}

// evalKinked gives the corner a slope of 0, which lies between those of every loss here.
func (e envelope) evalKinked(value, slope, z, y []float64) {
	for i := range z {
		sign := e.sign(y[i])
		residual := sign * (z[i] - y[i])
		if value != nil {
			value[i] = max(e.least*residual, e.most*residual)
		}
		if slope != nil {
			slope[i] = sign * (e.least*float64(spec.Flag(residual < 0)) + e.most*float64(spec.Flag(residual > 0)))
		}
	}
}
