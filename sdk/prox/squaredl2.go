package prox

import "github.com/admmhost/admmhost/internal/spec"

// SquaredL2 is l2/2·‖x‖², the ridge penalty.
func SquaredL2(l2 float64) Penalty {
	return newElastic(spec.Numbers("squared-l2", l2), spec.NonNegative("prox.SquaredL2", "l2", l2), 0, l2)
}
