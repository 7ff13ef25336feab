package loss

import (
	"math"

	"github.com/admmhost/admmhost/internal/spec"
)

// SquaredHinge is max(0, 1 - y·z)², a support vector machine's loss for two classes.
func SquaredHinge() Loss {
	return envelope{width: 0.5, least: math.Inf(-1), targets: TwoClasses}.loss(spec.Atom{Name: "squared-hinge"}, nil)
}
