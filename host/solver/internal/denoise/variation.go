package denoise

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spline"
	"github.com/admmhost/admmhost/internal/taut"
	"github.com/admmhost/admmhost/sdk/prox"
)

// variation is a block that is a sum of absolute differences between entries. Each difference is an
// edge, whose flow is its multiplier. Flows are kept in the block's part of the dual, and converted there.
type variation struct {
	*instance.Block
	cols      int
	strengths subproblem.Scalars
	// The operator is known by its entries or, if those are nil, as a grid.
	entries *kernel.CSR
	grid    taut.Grid
}

// edge is the penalty bound·|x[to] - x[from]|.
type edge struct {
	from, to int32
	bound    float64
}

// variationOf reports false for a block of another kind.
func variationOf(b instance.Penalty, cols int) (variation, bool) {
	v := variation{Block: b.Block, cols: cols, strengths: b.Terms}
	if h, ok := b.H1.(taut.Penalty); ok && b.Identity {
		v.strengths, v.grid = subproblem.Scalars{{L1: h.Strength()}}, taut.Grid{Lines: 1, Length: b.Dual.Len() / cols, Factor: -1}
		return v, h.Strength() > 0 && b.Dual.Len() > cols
	}
	if b.Terms == nil || b.B != nil || slices.ContainsFunc(b.Terms, func(term prox.Scalar) bool { term.L1 = 0; return term != prox.Free() }) {
		return v, false
	}
	if op, ok := b.A2.(taut.Operator); ok && op.Grid().Factor != 0 {
		v.grid = op.Grid()
		return v, true
	}
	if op, ok := b.A2.(spline.Differences); ok && op.Order() > 1 {
		return v, false
	}
	if v.entries = b.A2.Entries(); v.entries == nil {
		return v, false
	}
	for row := range v.entries.Rows {
		values := v.entries.Value[v.entries.Start[row]:v.entries.Start[row+1]]
		if len(values) != 0 && (len(values) != 2 || values[0] != -values[1] || values[0] == 0) {
			return v, false
		}
	}
	return v, true
}

// edges counts them, with those whose bound is 0.
func (v *variation) edges() int {
	if v.Identity {
		return v.Dual.Len() - v.cols
	}
	return v.Dual.Len()
}

// row gives the row as factor·(x[from] - x[to]).
func (v *variation) row(i int) (from, to int, factor float64) {
	if v.entries == nil {
		from, to = v.grid.Edge(i)
		return from, to, v.grid.Factor
	}
	k := v.entries.Start[i]
	if k == v.entries.Start[i+1] {
		return 0, 0, 0
	}
	return int(v.entries.Index[k]), int(v.entries.Index[k+1]), v.entries.Value[k]
}

// edge k joins two entries of one column.
func (v *variation) edge(k int) edge {
	i, c := k, 0
	if v.cols > 1 {
		i, c = k/v.cols, k%v.cols
	}
	from, to, factor := v.row(i)
	return edge{int32(from*v.cols + c), int32(to*v.cols + c), v.strengths.At(k).L1 * math.Abs(factor)}
}

// gain bounds the sum of a row's magnitudes in the block's operator.
func (v *variation) gain() float64 {
	if v.entries == nil {
		return 2 * math.Abs(v.grid.Factor)
	}
	return 2 * kernel.MaxAbs(v.entries.Value)
}

// toMultipliers converts flows for the objective times scale.
func (v *variation) toMultipliers(dual []float64, scale float64) {
	if v.entries != nil {
		v.eachRow(dual, func(flow, factor float64) float64 { return -flow / (scale * factor) })
		return
	}
	if v.Identity { // the penalty takes the differences itself, so an entry has the net flow into it
		clear(dual[v.edges():])
		after, before, share := dual[v.cols:], dual[:v.edges()], 1/scale
		for i, flow := range slices.Backward(before) {
			after[i] = (flow - after[i]) * share
		}
		kernel.Scale(dual[:v.cols], -share, dual)
		return
	}
	kernel.Scale(dual, -1/(scale*v.grid.Factor), dual)
}

// toFlows is the inverse of toMultipliers.
func (v *variation) toFlows(dual []float64, scale float64) {
	if !v.Identity {
		v.eachRow(dual, func(multiplier, factor float64) float64 { return -multiplier * scale * factor })
		return
	}
	kernel.Scale(dual, -scale, dual)
	for i := v.cols; i < len(dual); i++ {
		dual[i] += dual[i-v.cols]
	}
}

// eachRow converts the entries of each row that is not empty.
func (v *variation) eachRow(dual []float64, convert func(value, factor float64) float64) {
	for i := range len(dual) / v.cols {
		_, _, factor := v.row(i)
		for k := i * v.cols; k < (i+1)*v.cols && factor != 0; k++ {
			dual[k] = convert(dual[k], factor)
		}
	}
}
