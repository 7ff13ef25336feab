package prox

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/lowrank"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/sdk/linop"
)

// QuadraticForm is mu/2·xᵀQx, summed over the columns of x, for a symmetric positive semidefinite Q
// whose entries are listed row by row. It is SquaredL2 of a Cholesky factor, which it finds at once.
func QuadraticForm(mu float64, q []float64) Penalty {
	const name = "prox.QuadraticForm"
	n := max(int(math.Round(math.Sqrt(float64(len(q))))), 1)
	err := cmp.Or(spec.NonNegative(name, "mu", mu), spec.Length(name, "the square Q", len(q), n*n), spec.Finite(name, "Q", q...))
	if err == nil {
		if root, ok := lowrank.Root(q, n); ok {
			return SquaredL2(mu).Of(linop.Dense(len(root)/n, n, root))
		}
		err = fault.Input("%s: Q is not symmetric and positive semidefinite", name)
	}
	return SquaredL2(0).Of(refusal(err))
}
