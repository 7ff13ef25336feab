package main

import (
	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly
	"github.com/mmcloughlin/avo/operand"

	"github.com/admmhost/admmhost/internal/kernel/gen/lane"
)

// stripColumns is the kernel's constant of that name.
const stripColumns = 128

// overStrip runs body on each register's worth of a strip's columns, for four rows at a time and then for
// one. It gets the number of the first row, the rows, and the column.
func (v *isa) overStrip(body func(i gpr, rows []gpr, j gpr)) {
	i, row, step := counter(), pointer("data"), stride("ld", double)
	for _, n := range []int{4, 1} {
		loop(i, slot(Param("count")), n, func() {
			rows := lane.Many(n, func(int) gpr {
				defer ADDQ(step, row)
				return copyOf(row)
			})
			j := counter()
			loop(j, copyOf(imm(stripColumns)), v.lanes, func() { body(i, rows, j) })
		})
	}
}

// stripMoments takes each column into its totals, and prefetches four rows further on. The totals are five runs
// of stripColumns: low, high, the weighted sums of the differences from the origin and of their squares, and the origin.
func (v *isa) stripMoments() {
	totals, weights, ahead := pointer("totals"), pointer("weights"), stride("ld", 4*double)
	v.overStrip(func(i gpr, rows []gpr, j gpr) {
		run := func(k int) mem { return at(totals, j, double, k*stripColumns) }
		t := lane.Many(5, func(k int) vec { return v.load(run(k), double, nil) })
		later := address(at(ahead, j, double, 0))
		for k, row := range rows {
			PREFETCHT0(at(row, later, 1, 0))
			x := v.load(at(row, j, double, 0), double, nil)
			apart := sub(x, t[4])
			weighted := mul(apart, v.broadcast(at(weights, i, double, k), double))
			t[0], t[1], t[2] = apply(VMINPD, t[0], x), apply(VMAXPD, t[1], x), add(t[2], weighted)
			addProduct(t[3], weighted, apart)
		}
		for k, total := range t[:4] {
			v.store(total, run(k), double, nil)
		}
	})
}

// stripBytes rounds each entry's distance from its centre, times inverse, to a byte, and adds up the
// squares of what that leaves.
func (v *isa) stripBytes() {
	squares := pointer("squares")
	shift := v.constant(0x1.8p52) // a sum with it is a whole number, which lies in its last bits
	v.overStrip(func(i gpr, rows []gpr, j gpr) {
		read := func(base gpr) vec { return v.load(at(base, j, double, 0), double, nil) }
		total, from, by, out := read(squares), read(pointer("centre")), read(pointer("inverse")), copyOf(i)
		IMUL3Q(operand.U32(stripColumns), out, out)
		ADDQ(pointer("dst"), out)
		for k, row := range rows {
			left := sub(read(row), from)
			shifted := addProduct(apply(VORPD, shift, shift), left, by)
			whole := sub(shifted, shift)
			VFMSUB213PD(whole, by, left)
			addProduct(total, left, left)
			if to := at(out, j, 1, k*stripColumns); v.wide {
				bytes := XMM()
				VPMOVQB(shifted, bytes)
				VMOVQ(bytes, to)
			} else {
				numbers := XMM()
				VCVTPD2DQY(whole, numbers)
				VPACKSSDW(numbers, numbers, numbers)
				VPACKSSWB(numbers, numbers, numbers)
				VMOVD(numbers, to)
			}
		}
		v.store(total, at(squares, j, double, 0), double, nil)
	})
}

// stripSums writes the sum of a strip's rows of bytes, each times its r, in single precision.
func (v *isa) stripSums() {
	const registers, ahead = 8, 16 * stripColumns
	g, r, count, j, lanes := pointer("g"), pointer("r"), length("r"), counter(), v.bytes/single
	loop(j, copyOf(imm(stripColumns)), registers*lanes, func() {
		sums, row, i := v.zeros(registers), address(at(pointer("data"), j, 1, 0)), counter()
		loop(i, count, 1, func() {
			PREFETCHT0(at(row, nil, 1, ahead))
			PREFETCHT0(at(row, nil, 1, ahead+64))
			factor := v.broadcast(at(r, i, single, 0), single)
			for k, sum := range sums {
				x := v.vector()
				VPMOVSXBD(at(row, nil, 1, k*lanes), x)
				VCVTDQ2PS(x, x)
				VFMADD231PS(factor, x, sum)
			}
			ADDQ(operand.U32(stripColumns), row)
		})
		for k, sum := range sums {
			v.store(sum, at(g, j, single, k*lanes), single, nil)
		}
	})
}

func (v *isa) screeningRoutines() {
	v.procedure("stripMoments", "totals, weights, data []float64, ld, count int", v.stripMoments)
	v.procedure("stripBytes", "dst []int8, squares, centre, inverse, data []float64, ld, count int", v.stripBytes)
	v.procedure("stripSums", "g, r []float32, data []int8", v.stripSums)
	v.procedure("reaching", "marks []uint64, x, y []float64, a, limit float64", v.reaching)
}
