package prox

import "github.com/admmhost/admmhost/internal/spec"

// L1 is mu·Σ|x|, the lasso's penalty.
func L1(mu float64) Penalty {
	return newElastic(spec.Numbers("l1", mu), spec.NonNegative("prox.L1", "mu", mu), mu, 0)
}
