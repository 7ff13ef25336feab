// Package taut denoises a chain under total variation, exactly and in linear time.
//
// The running sums of the answer are a taut string through a tube around those of the data. The
// string is straight along each piece of the answer, and bends where it touches the tube.
package taut

import (
	"math"
)

// Chain is the problem of minimising Σ Weights[i]·(x[i] - Y[i])²/2 + Σ Bounds[i]·|x[i+1] - x[i]|.
type Chain struct {
	Y []float64
	// Weights may be 0, and are 1 if nil.
	Weights []float64
	// Bounds are positive. If they are nil, each is Bound.
	Bounds []float64
	Bound  float64
}

// Penalty is a function that is Strength·Σ|x[i+1] - x[i]| down each column.
type Penalty interface{ Strength() float64 }

// Grid is the differences in a picture whose pixels are numbered line by line: Factor times each
// pixel less the next in its line, and after those less the one below. A chain is one line.
type Grid struct {
	Lines, Length int
	Factor        float64
}

// Across counts the edges within lines.
func (g Grid) Across() int { return g.Lines * (g.Length - 1) }

// Edge gives the pixels that row k subtracts.
func (g Grid) Edge(k int) (from, to int) {
	if below := k - g.Across(); below >= 0 {
		return below, below + g.Length
	}
	from = k + k/(g.Length-1)
	return from, from + 1
}

// Operator is a linear map that may be a Grid, which spares a solver from reading its entries.
type Operator interface {
	// Grid has a Factor of 0 if it is none.
	Grid() Grid
}

// weightless keeps a slope finite where a piece has no weight yet.
const weightless = 0x1p-500

func (c *Chain) weight(i int) float64 {
	if c.Weights == nil {
		return 1
	}
	return c.Weights[i]
}

// bound is the tube's radius after entry i. The tube closes at the end.
func (c *Chain) bound(i int) float64 {
	switch {
	case i == len(c.Y)-1:
		return 0
	case c.Bounds == nil:
		return c.Bound
	}
	return c.Bounds[i]
}

// Solve writes the answer to x, which may be Y. Equal neighbours are equal to the bit.
//
// It finds one piece after another by looking ahead, as Condat (2013) does, which needs no memory.
// Smooth data make it read the same entries again and again, and then hulls take over.
func (c *Chain) Solve(x []float64) {
	const mostReadings = 12 // of each entry; hulls cost about as much
	var last piece
	for credit := len(x); last.end < len(x); {
		next, reached := c.scan(last)
		if credit += mostReadings*(next.end-last.end) - (reached - last.end); credit < 0 {
			c.pull(x, last)
			return
		}
		last = next.write(x, last)
	}
}

// piece is a run of equal entries that stops before end. Its flow is the multiplier of the jump
// there: the bound, with the jump's sign.
type piece struct {
	end         int
	value, flow float64
}

// write puts the piece after the last one. A jump against its flow is rounding, and is closed.
func (p piece) write(x []float64, last piece) piece {
	if (p.value-last.value)*last.flow < 0 {
		p.value = last.value
	}
	run := x[last.end:p.end]
	for i := range run {
		run[i] = p.value
	}
	return p
}

// Flows writes the multiplier of each x[i+1] - x[i], for the answer x. Each is within its bound, and
// on it at a jump.
//
// It returns the penalty at x, and the sum of the squares by which the flows miss the weighted residuals.
// With weights of 1, half of that is the duality gap.
func (c *Chain) Flows(flows, x []float64) (penalty, missed float64) {
	last := len(x) - 1
	y, next, weights, bounds, bound := c.Y[:last], x[1:][:last], c.Weights, c.Bounds, c.Bound
	flows = flows[:last]
	flow, own := 0.0, x[0]
	for i, value := range y {
		residual := own - value
		if weights != nil {
			residual *= weights[i]
		}
		if bounds != nil {
			bound = bounds[i]
		}
		if flow += residual; next[i] != own || math.Abs(flow) > bound {
			jump := next[i] - own
			held := math.Copysign(bound, jump)
			if jump == 0 {
				held = math.Copysign(bound, flow)
			}
			penalty, missed, flow, own = penalty+held*jump, missed+(flow-held)*(flow-held), held, next[i]
		}
		flows[i] = flow
	}
	flow += c.weight(last) * (own - c.Y[last])
	return penalty, missed + flow*flow
}
