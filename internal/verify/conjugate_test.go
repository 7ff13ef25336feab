package verify_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/internal/verify"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// l1WithBall is the l1 norm, with a conjugate that is constant within a radius.
func l1WithBall(radius, constant float64) *problem.Problem {
	l1 := prox.L1(1)
	return &problem.Problem{H2: prox.Custom(prox.Funcs{Value: l1.Value, Prox: l1.Prox, Conjugate: func(u []float64, _ int) float64 {
		if floats.Norm(u, math.Inf(1)) > radius {
			return math.Inf(1)
		}
		return constant
	}}).Function}
}

// huberWithRange is Huber's loss, with a conjugate that is finite within a radius.
func huberWithRange(radius, curvature float64) *problem.Problem {
	return &problem.Problem{Loss: loss.Custom(loss.Funcs{Eval: loss.Huber(1).Eval, Conjugate: func(value, u, y []float64, _ int) {
		for i := range u {
			if value[i] = u[i] * (y[i] + curvature*u[i]/2); math.Abs(u[i]) > radius {
				value[i] = math.Inf(1)
			}
		}
	}})}
}

func TestConjugatesAreChecked(t *testing.T) {
	for name, c := range map[string]struct {
		problem *problem.Problem
		sound   bool
	}{
		"a norm":                  {l1WithBall(1, 0), true},
		"a ball too wide":         {l1WithBall(1.1, 0), false},
		"no ball":                 {l1WithBall(math.Inf(1), 0), false},
		"a ball too narrow":       {l1WithBall(0.9, 0), false},
		"a constant":              {l1WithBall(1, -0.1), false},
		"a loss":                  {huberWithRange(1, 1), true},
		"a loss without a domain": {huberWithRange(math.Inf(1), 1), false},
		"a loss's wrong factor":   {huberWithRange(1, 0.5), false},
	} {
		for _, depth := range []verify.Depth{verify.Quick, verify.Thorough} {
			findings := verify.Problem(c.problem, verify.Shape{Rows: 9, Cols: 1}, depth)
			if c.sound != (findings == nil) || !c.sound && findings[0].Check != "conjugate" {
				t.Errorf("%s at depth %d: %v", name, depth, findings)
			}
		}
	}
}
