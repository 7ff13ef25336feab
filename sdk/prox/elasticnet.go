package prox

import (
	"cmp"

	"github.com/admmhost/admmhost/internal/spec"
)

// ElasticNet is mu·Σ|x| + l2/2·‖x‖².
func ElasticNet(mu, l2 float64) Penalty {
	err := cmp.Or(spec.NonNegative("prox.ElasticNet", "mu", mu), spec.NonNegative("prox.ElasticNet", "l2", l2))
	return newElastic(spec.Numbers("elastic-net", mu, l2), err, mu, l2)
}
