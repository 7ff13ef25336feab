package loss

import (
	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
	"github.com/admmhost/admmhost/internal/spec"
)

// Logistic is log(1 + exp(-y·z)), for two classes.
func Logistic() Loss {
	return &entrywiseDual{entrywise{
		base:      base{atom: spec.Atom{Name: "logistic"}, traits: Traits{Targets: TwoClasses, Link: LogitLink, Lipschitz: 0.25}},
		eval:      kernel.Logistic,
		curvature: func(dst, z, _ []float64) { kernel.LogisticCurvature(dst, z) },
	}, logisticConjugate}
}

// logisticConjugate is p·log(p) + (1 - p)·log(1 - p), at the wrong class's probability p = -u·y.
func logisticConjugate(value, u, y []float64) {
	other := scratch.Get(len(value))
	defer other.Release()
	kernel.Mul(value, u, y)
	copy(other.Data, value)
	floats.AddConst(1, other.Data)
	kernel.Scale(value, -1, value)
	xLogX(value)
	xLogX(other.Data)
	kernel.Axpy(1, other.Data, value)
}
