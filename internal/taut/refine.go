package taut

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// Refiner solves chains that are like ones solved before. It holds only scratch space.
//
// Solve spends most of its time on mispredicted ends of pieces, where those are short. A Refiner
// keeps the old jumps, finds the values that they imply in loops without such branches, and calls
// Solve only around the places where the optimality conditions then fail.
type Refiner struct {
	pieceOf []int32
	// By piece, counted from 1: its end, the sum of the data up to there, the flow there, its value, its state.
	ends                []int32
	sums, flows, values []float64
	states              []state
}

type state uint8

const (
	kept   state = iota
	wrong        // its flows leave the tube, or a jump beside it is reversed
	merged       // it has been solved again with the next, so its end is no longer known to be a jump
)

// slack is the share of the bound by which a flow may exceed it, for the rounding of its sum.
const slack = 1e-11

// Refine replaces x, a guess that is not c.Y, by the answer.
func (r *Refiner) Refine(c *Chain, x []float64) {
	if c.Weights != nil || c.Bounds != nil {
		c.Solve(x)
		return
	}
	pieces := r.findJumps(c.Y, x)
	r.findValues(c, x, pieces)
	r.write(c, x)
	if !r.repair(c, x, pieces) {
		c.Solve(x)
	}
}

func (r *Refiner) findJumps(y, x []float64) (pieces int) {
	if n := len(y) + 1; len(r.ends) < n {
		r.pieceOf, r.ends, r.states = kernel.Sized(r.pieceOf, n), kernel.Sized(r.ends, n), kernel.Sized(r.states, n)
		r.sums, r.flows, r.values = kernel.Sized(r.sums, n), kernel.Sized(r.flows, n), kernel.Sized(r.values, n)
	}
	x, pieceOf, ends, sums := x[:len(y)], r.pieceOf[:len(y)], r.ends, r.sums[:len(r.ends)]
	origin, before, sum, pieces := y[0], math.Float64bits(x[0]), 0.0, 1
	for i, value := range y {
		now, jump := math.Float64bits(x[i]), 0
		if now != before {
			jump = 1
		}
		pieces, before, sum = pieces+jump, now, sum+(value-origin)
		pieceOf[i], ends[pieces], sums[pieces] = int32(pieces), int32(i+1), sum
	}
	return pieces
}

func (r *Refiner) findValues(c *Chain, x []float64, pieces int) {
	ends, sums, flows, values, states := r.ends[:pieces+1], r.sums[:pieces+1], r.flows[:pieces+1], r.values[:pieces+1], r.states[:pieces+1]
	clear(states)
	for k := 1; k < len(ends); k++ {
		flow := 0.0
		if end := ends[k]; k < pieces {
			flow = math.Copysign(c.Bound, x[end]-x[end-1])
		}
		flows[k], values[k] = flow, c.Y[0]+(sums[k]-sums[k-1]+(flow-flows[k-1]))/float64(ends[k]-ends[k-1])
		if (values[k]-values[k-1])*flows[k-1] < 0 {
			states[k-1], states[k] = wrong, wrong
		}
	}
}

func (r *Refiner) write(c *Chain, x []float64) {
	y, values, states := c.Y, r.values, r.states
	x, flow, limit := x[:len(y)], 0.0, c.Bound*(1+slack)
	for i, k := range r.pieceOf[:len(y)] {
		x[i] = values[k]
		if flow += x[i] - y[i]; flow > limit || flow < -limit {
			states[k] = wrong
		}
	}
}

// repair solves each run of wrong pieces between the flows at its ends, and widens it until the jumps
// there agree with those. It gives up once that has cost as much as solving the whole chain.
func (r *Refiner) repair(c *Chain, x []float64, pieces int) bool {
	credit := len(x)
	for k := 1; k <= pieces; k++ {
		for before, settled := k-1, r.states[k] == kept; !settled; {
			for ; k < pieces && r.states[k+1] == wrong; k++ {
				r.states[k] = merged
			}
			from, to := int(r.ends[before]), int(r.ends[k])
			if credit -= to - from; credit < 0 {
				return false
			}
			c.solvePart(x, from, to, r.flows[before], r.flows[k])
			if settled = true; before > 0 && (x[from]-x[from-1])*r.flows[before] < 0 {
				for r.states[before], settled = merged, false; r.states[before] == merged; {
					before--
				}
			}
			if k < pieces && (x[to]-x[to-1])*r.flows[k] < 0 {
				r.states[k+1], settled = wrong, false
			}
		}
	}
	return true
}

// solvePart solves some entries of a chain without weights, given the flows at both ends.
func (c *Chain) solvePart(x []float64, from, to int, in, out float64) {
	part := Chain{Y: x[from:to], Bound: c.Bound}
	copy(part.Y, c.Y[from:to])
	part.Y[0] -= in
	part.Y[to-from-1] += out
	part.Solve(part.Y)
}
