package sdk

import (
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// Problem is what Define returns. In full it is
//
//	minimise H1(x1) + F1(x1) + H2(w) + mean loss(w) + Penalties(w)  subject to  A1·x1 + A2·w = B.
//
// The weights w have one row a feature and one column an output, and x1 has as many columns. Most
// objectives need no x1, and call Minimize, Denoise, MinimizeSum or MinimizeTerms.
type Problem struct {
	// Loss is averaged over the data's rows. Set either Loss or Sum, or start from MinimizeTerms.
	Loss loss.Loss
	// Signal gives the weights one row a data row, on which Loss acts directly.
	Signal bool
	// Sum stands for the mean loss where that is not a linear model of the data.
	Sum       loss.Sum
	Penalties []prox.Penalty

	H1, H2 prox.Function // nil for 0
	F1     loss.Smooth   // nil for 0
	// A1 is -I and A2 is I when nil. There is no x1 unless one of H1, F1, A1, A2 and B is set.
	A1, A2 linop.Operator
	// B is row-major, with one row a row of A2 and one column an output. It is 0 when nil.
	B []float64
}

// TwoBlock is a Problem that is written out in its general form.
type TwoBlock = Problem

// Minimize is the mean loss of a linear model of the data, plus penalties on its weights.
func Minimize(rowLoss loss.Loss, penalties ...prox.Penalty) Problem {
	return Problem{Loss: rowLoss, Penalties: penalties}
}

// Denoise is the mean loss between a signal and the targets, plus penalties on the signal. The
// weights are the signal: they have one row a data row.
func Denoise(rowLoss loss.Loss, penalties ...prox.Penalty) Problem {
	return Problem{Loss: rowLoss, Signal: true, Penalties: penalties}
}

// MinimizeSum is the mean of a sum's terms, plus penalties on its weights. It needs no data.
func MinimizeSum(sum loss.Sum, penalties ...prox.Penalty) Problem {
	return Problem{Sum: sum, Penalties: penalties}
}

// MinimizeTerms is the sum of some penalties and constraints on rows × cols weights, with no loss
// and no intercept. Basis pursuit is
//
//	MinimizeTerms(n, 1, prox.L1(1), prox.Equal(b).Of(A))
func MinimizeTerms(rows, cols int, terms ...prox.Penalty) Problem {
	return Problem{Sum: problem.NoLoss(rows, cols), Penalties: terms}
}

// lower gives each penalty a block. The host fills in the operators that are left nil.
func (p Problem) lower() *problem.Problem {
	lowered := &problem.Problem{Loss: p.Loss, Signal: p.Signal, Sum: p.Sum, H2: p.H2}
	if p.H1 != nil || p.F1 != nil || p.A1 != nil || p.A2 != nil || p.B != nil {
		lowered.Blocks = []problem.Block{{H1: p.H1, F1: p.F1, A1: p.A1, A2: p.A2, B: p.B}}
	}
	for _, penalty := range p.Penalties {
		lowered.Blocks = append(lowered.Blocks, problem.Block{H1: penalty.Function, A2: penalty.Operator, B: penalty.Offset})
	}
	return lowered
}
