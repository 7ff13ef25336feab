package main

import (
	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly

	"github.com/admmhost/admmhost/internal/kernel/gen/lane"
)

// stripWidth is the number of columns in a strip of eigenvectors.
const stripWidth = 32

// rotateStrip applies a chain of plane rotations, given as (cosine, sine) pairs, to rows 0 and 1 of
// a strip, then 1 and 2, and so on. The row that two rotations share stays in registers.
func (v *isa) rotateStrip() {
	row, turns, k := pointer("strip"), pointer("turns"), counter()
	cell := func(r, j int) mem { return at(row, nil, double, r*stripWidth+j*v.lanes) }
	carried := lane.Many(stripWidth/v.lanes, func(j int) vec { return v.load(cell(0, j), double, nil) })
	loop(k, length("turns"), 2, func() {
		c, s := v.broadcast(at(turns, k, double, 0), double), v.broadcast(at(turns, k, double, 1), double)
		for j, x := range carried {
			y := v.load(cell(1, j), double, nil)
			v.store(addProduct(mul(y, s), x, c), cell(0, j), double, nil)
			VFNMADD213PD(mul(y, c), s, x)
		}
		ADDQ(imm(stripWidth*double), row)
	})
	for j, x := range carried {
		v.store(x, cell(0, j), double, nil)
	}
}

func (v *isa) eigenRoutines() {
	v.procedure("rotateStrip", "strip, turns []float64", v.rotateStrip)
}
