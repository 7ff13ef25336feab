package main

import (
	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly

	"github.com/admmhost/admmhost/internal/kernel/gen/lane"
)

// rowPass is a pass over dense rows, four at a time, that takes their products with w into z
// (dots), adds them, times r, to g (sums), or does both on one reading.
type rowPass struct {
	*isa
	size        int
	dots, sums  bool
	count, cols mem
}

// row finds the i-th row, listed or consecutive, or the last if there are not so many.
func (p rowPass) row(i gpr) gpr {
	INCQ(i)
	DECQ(atMost(i, p.count))
	list := pointer("rows")
	unless(list, JEQ, imm(0), func() { MOVL(at(list, i, single, 0), i.As32()) })
	IMULQ(slot(Param("ld")), i)
	return address(at(pointer("data"), i, p.size, 0))
}

// group handles n rows from the i-th, and prefetches as many that lie ahead.
func (p rowPass) group(i gpr, n int) {
	rows := lane.Many(n, func(r int) gpr { return p.row(plus(i, r)) })
	var later []gpr
	if n > 1 && p.dots != p.sums {
		later = lane.Many(n, func(r int) gpr { return p.row(address(at(integer("ahead"), i, 1, r))) })
	}
	for _, row := range later {
		PREFETCHT0(at(row, copyOf(p.cols), p.size, -1)) // a row need not start on a cache line
	}
	var w, g gpr
	var products, factors []vec
	if p.sums {
		r := pointer("r")
		factors = lane.Many(n, func(k int) vec { return p.broadcast(at(r, i, double, k), double) })
		g = pointer("g")
	}
	if p.dots {
		w, products = pointer("w"), p.zeros(n)
	}
	turnsALine := 64 / (p.lanes * p.size)
	p.sweep(p.cols, turnsALine, func(s span) {
		for _, row := range later {
			if s.turn == 0 {
				PREFETCHT0(s.in(row, p.size))
			}
		}
		p.step(s, rows, w, g, products, factors)
	})
	if p.dots {
		storeTotals(products, at(pointer("z"), i, double, 0))
	}
}

func (p rowPass) step(s span, rows []gpr, w, g gpr, products, factors []vec) {
	var weights, sum vec
	if p.dots {
		weights = s.read(w)
	}
	if p.sums {
		sum = s.read(g)
	}
	for r, row := range rows {
		x := s.readAs(row, p.size)
		if p.dots {
			addProduct(products[r], x, weights)
		}
		if p.sums {
			addProduct(sum, x, factors[r])
		}
	}
	if p.sums {
		s.write(sum, g)
	}
}

// storeTotals stores the sum of each of one or four registers. It adds in the same order either
// way, so that a row's product does not depend on its place in a batch.
func storeTotals(xs []vec, to mem) {
	if len(xs) == 1 {
		VMOVSD(total(xs[0]), to)
		return
	}
	for r := 0; r < len(xs); r += 2 {
		a, b := narrow(xs[r], 16, add), narrow(xs[r+1], 16, add)
		VMOVUPD(add(apply(VUNPCKLPD, a, b), apply(VUNPCKHPD, a, b)), to.Offset(r*double))
	}
}

// deviations adds n rows from the i-th, less an origin and times their weights r, to g, and the
// same with the differences squared to squares.
func (p rowPass) deviations(i gpr, n int) {
	rows := lane.Many(n, func(r int) gpr { return p.row(plus(i, r)) })
	r, g, squares, origin := pointer("r"), pointer("g"), pointer("squares"), pointer("origin")
	weights := lane.Many(n, func(k int) vec { return p.broadcast(at(r, i, double, k), double) })
	p.sweep(p.cols, 1, func(s span) {
		first, second, from := s.read(g), s.read(squares), s.read(origin)
		for k, row := range rows {
			apart := sub(s.readAs(row, p.size), from)
			weighted := mul(apart, weights[k])
			first = add(first, weighted)
			addProduct(second, weighted, apart)
		}
		s.write(first, g)
		s.write(second, squares)
	})
}

func (v *isa) rowRoutines() {
	define := func(name, vectors, element string, p rowPass, group func(p rowPass, i gpr, n int)) {
		v.procedure(name, vectors+" []float64, data []"+element+", ld int, rows []int32, ahead int", func() {
			count, cols := "r", "g"
			if p.dots {
				count, cols = "z", "w"
			}
			p.isa, p.count, p.cols = v, slot(Param(count).Len()), slot(Param(cols).Len())
			i := counter()
			for _, n := range []int{4, 1} {
				loop(i, p.count, n, func() { group(p, i, n) })
			}
		})
	}
	define("rowDots", "z, w", "float64", rowPass{size: double, dots: true}, rowPass.group)
	define("rowDots32", "z, w", "float32", rowPass{size: single, dots: true}, rowPass.group)
	define("rowSums", "g, r", "float64", rowPass{size: double, sums: true}, rowPass.group)
	define("rowSums32", "g, r", "float32", rowPass{size: single, sums: true}, rowPass.group)
	define("rowDotsAndSums", "z, w, g, r", "float64", rowPass{size: double, dots: true, sums: true}, rowPass.group)
	define("rowDeviations", "g, squares, origin, r", "float64", rowPass{size: double}, rowPass.deviations)
	define("rowDeviations32", "g, squares, origin, r", "float32", rowPass{size: single}, rowPass.deviations)
}
