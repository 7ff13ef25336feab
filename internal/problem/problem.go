// Package problem is the two-block form that every objective is lowered to, and its encoding.
package problem

import (
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// Problem is
//
//	minimise h1(x1) + f1(x1) + h2(x2) + (1/n) Σ f2,i(x2)  subject to  A1 x1 + A2 x2 = b,
//
// with x1 and the constraint cut into Blocks. Every variable is a row-major matrix with one column
// an output. The data decide the number of outputs, unless Sum does.
type Problem struct {
	// Loss gives f2,i on row i's margins. Exactly one of Loss and Sum is set; see NoLoss.
	Loss loss.Loss
	// Signal says that row i's margins are row i of x2: there is no design matrix or intercept.
	Signal bool
	Sum    loss.Sum
	H2     prox.Function // may be nil
	Blocks []Block
}

// Block is one part of x1, with its penalty, its smooth term and its rows of the constraint.
// A penalty h of A·w - b is the block with H1 = h, A1 = -I, A2 = A and B = b.
type Block struct {
	H1     prox.Function // may be nil
	F1     loss.Smooth   // may be nil
	A1, A2 linop.Operator
	B      []float64 // nil for 0
}
