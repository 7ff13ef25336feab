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
	apart       bool // the rows are a list of slices, read from an entry on
	count, cols mem
}

// rows finds n rows from the i-th, listed or consecutive. A list's last row stands in for any past its end.
// Consecutive rows go on, so that a pass prefetches its next chunk.
func (p rowPass) rows(i gpr, n int) []gpr {
	if p.apart {
		first := address(at(pointer("vectors"), address(at(i, i, 2, 0)), double, 0)) // a slice is three words
		return lane.Many(n, func(k int) gpr {
			return address(at(copyOf(mem{Base: first}.Offset(3*k*double)), integer("from"), p.size, 0))
		})
	}
	rows, list := lane.Many(n, func(int) gpr { return GP64() }), pointer("rows")
	find := func(number gpr, row gpr) {
		IMULQ(slot(Param("ld")), number)
		LEAQ(at(pointer("data"), number, p.size, 0), row)
	}
	either(list, JEQ, imm(0), func() {
		find(copyOf(i), rows[0])
		for r, ld := 1, integer("ld"); r < n; r++ {
			LEAQ(at(rows[r-1], ld, p.size, 0), rows[r])
		}
	}, func() {
		for r, row := range rows {
			find(index32(at(list, atMost(plus(i, r+1), p.count), single, -1)), row)
		}
	})
	return rows
}

// later finds the rows to prefetch beside those from the i-th.
func (p rowPass) later(i gpr, n int) []gpr {
	if n == 1 || p.apart {
		return nil
	}
	later := p.rows(address(at(integer("ahead"), i, 1, 0)), n)
	for _, row := range later {
		PREFETCHT0(at(row, copyOf(p.cols), p.size, -1)) // a row need not start on a cache line
	}
	return later
}

// along goes over the columns, and prefetches the later rows' as it does.
func (p rowPass) along(later []gpr, body func(span)) {
	p.sweep(p.cols, 64/(p.lanes*p.size), func(s span) {
		for _, row := range later {
			if s.turn == 0 {
				PREFETCHT0(s.in(row, p.size))
			}
		}
		body(s)
	})
}

// group handles n rows from the i-th.
func (p rowPass) group(i gpr, n int) {
	var later []gpr
	if p.dots != p.sums {
		later = p.later(i, n)
	}
	rows := p.rows(i, n)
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
	p.along(later, func(s span) { p.step(s, rows, w, g, products, factors) })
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
	r := pointer("r")
	weights := lane.Many(n, func(k int) vec { return p.broadcast(at(r, i, double, k), double) })
	later, rows := p.later(i, n), p.rows(i, n)
	p.along(later, func(s span) {
		first, second, from := s.read(pointer("g")), s.read(pointer("squares")), s.read(pointer("origin"))
		for k, row := range rows {
			apart := sub(s.readAs(row, p.size), from)
			weighted := mul(apart, weights[k])
			first = add(first, weighted)
			addProduct(second, weighted, apart)
		}
		s.write(first, pointer("g"))
		s.write(second, pointer("squares"))
	})
}

func (v *isa) rowRoutines() {
	define := func(name, vectors, element string, p rowPass, group func(p rowPass, i gpr, n int)) {
		source := "data []" + element + ", ld int, rows []int32, ahead int"
		if p.apart {
			source = "vectors [][]" + element + ", from int"
		}
		v.procedure(name, vectors+" []float64, "+source, func() {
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
	define("vectorDots", "z, w", "float64", rowPass{size: double, dots: true, apart: true}, rowPass.group)
	define("vectorSums", "g, r", "float64", rowPass{size: double, sums: true, apart: true}, rowPass.group)
	define("rowDotsAndSums", "z, w, g, r", "float64", rowPass{size: double, dots: true, sums: true}, rowPass.group)
	define("rowDeviations", "g, squares, origin, r", "float64", rowPass{size: double}, rowPass.deviations)
	define("rowDeviations32", "g, squares, origin, r", "float32", rowPass{size: single}, rowPass.deviations)
}
