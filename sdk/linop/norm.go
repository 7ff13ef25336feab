package linop

import (
	"math"
	"math/rand/v2"

	"github.com/admmhost/admmhost/internal/kernel"
)

const (
	// roundUp keeps a bound that is exact in real numbers a bound in floating point.
	roundUp = 1 + 1e-13
	// slack is how far a squared norm may lie above the true one: 1% of the norm.
	slack = 1.02
	// risk is the chance that the random start is so near orthogonal to the top singular vector
	// that the bound fails.
	risk = 1e-9
	// maxLanczosSteps is well past the steps that slack and risk can need.
	maxLanczosSteps = 200
)

// boundNorm bounds ‖op‖ from above, within slack, by Lanczos steps on AᵀA. known is a bound
// already at hand, or +Inf: the steps end as soon as they show it to be tight.
func boundNorm(op Operator, known float64) float64 {
	rows, cols := op.Dims()
	if rows == 0 || cols == 0 || known == 0 {
		return 0
	}
	work := make([]float64, rows+3*cols)
	image, previous, v, next := work[:rows], work[rows:][:cols], work[rows+cols:][:cols], work[rows+2*cols:]
	random := rand.New(rand.NewPCG(1, 2))
	for i := range v {
		v[i] = random.NormFloat64()
	}
	kernel.Scale(v, 1/math.Sqrt(kernel.Dot(v, v)), v)

	t := tridiagonal{limit: float64(cols) / (risk * risk)}
	upper, beta := known*known, 0.0
	for step := 1; step <= maxLanczosSteps; step++ {
		op.Apply(image, v, 1)
		op.Adjoint(next, image, 1)
		alpha := kernel.Dot(next, v)
		kernel.Combine3(next, 1, next, -alpha, v, -beta, previous)
		beta = math.Sqrt(kernel.Dot(next, next))
		if !(beta <= math.MaxFloat64) {
			return known
		}
		if step == 1 && alpha == 0 && beta == 0 {
			return 0
		}
		t.extend(alpha, beta)
		if beta == 0 || step%4 == 0 {
			upper = min(upper, t.bound())
		}
		if below, _ := t.evaluate(upper / slack); below || beta == 0 {
			break
		}
		previous, v, next = v, next, previous
		kernel.Scale(v, 1/beta, v)
	}
	return roundUp * math.Sqrt(upper)
}

// tridiagonal holds the recurrence of the Lanczos polynomials p. Each p(AᵀA) takes the start to
// one of a set of orthonormal vectors, so γ²·Σp(λ)² ≤ 1 for an eigenvalue λ in whose direction the
// start has length γ. Where the sum exceeds limit, an eigenvalue would need an improbably small γ.
type tridiagonal struct {
	alpha, beta, inverse []float64
	limit                float64
	radius               float64 // no root of a polynomial lies above it
}

func (t *tridiagonal) extend(alpha, beta float64) {
	t.radius = max(t.radius, math.Abs(alpha)+beta)
	if len(t.beta) > 0 {
		t.radius = max(t.radius, math.Abs(alpha)+beta+t.beta[len(t.beta)-1])
	}
	t.alpha, t.beta, t.inverse = append(t.alpha, alpha), append(t.beta, beta), append(t.inverse, 1/beta)
}

// evaluate reports whether x is known to lie below the top eigenvalue, or else above it.
func (t *tridiagonal) evaluate(x float64) (below, above bool) {
	if math.IsInf(x, 1) {
		return false, true
	}
	lagged, p, sum := 0.0, 1.0, 1.0
	for k, alpha := range t.alpha {
		lagged, p = t.beta[k]*p, ((x-alpha)*p-lagged)*t.inverse[k]
		if p <= 0 {
			return true, false
		}
		if p > 1e100 {
			// Only signs matter from here on, and the terms must not overflow.
			lagged, p, sum = lagged/p, min(p, 1), math.Inf(1)
		}
		sum += p * p
	}
	return false, sum >= t.limit
}

// bound is the least x, to a part in a thousand, that is known to lie above the top eigenvalue.
func (t *tridiagonal) bound() float64 {
	low, high := 0.0, 2*t.radius
	if _, above := t.evaluate(high); !above {
		return math.Inf(1)
	}
	for high-low > 1e-3*high {
		middle := (low + high) / 2
		if _, above := t.evaluate(middle); above {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}
