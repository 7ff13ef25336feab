package neon

import (
	"slices"

	"github.com/admmhost/admmhost/internal/kernel/gen/lane"
)

// rowPass is a pass over dense rows, four at a time, that takes their products with w into z
// (dots), adds them, times r, to g (sums), or does both on one reading.
type rowPass struct {
	machine
	size        int
	dots, sums  bool
	count, cols string // the slices that have these lengths
}

// listed replaces i by the i-th of the argument rows, unless that is nil.
func (p *program) listed(i *register) *register {
	list := p.pointer("rows")
	p.unless(list, "BEQ", 0, func() { p.emit("MOVW (R%d)(R%d<<2), R%d", list, i, i) })
	return i
}

// rows finds n rows from the i-th, listed or consecutive. Those past the last repeat it.
func (p rowPass) rows(i *register, n int) []cursor {
	last, data, step := p.compute("SUB $1, R%d", p.length(p.count)), p.pointer("data"), p.stride("ld", p.size)
	return lane.Many(n, func(r int) cursor {
		row := p.listed(p.lesser(p.compute("ADD $%d, R%d", r, i), last))
		return cursor{p.compute("MADD R%d, R%d, R%d", step, data, row), p.size}
	})
}

// factors has r[i], and the n-1 after it, in every lane of a register each.
func (p rowPass) factors(i *register, n int) []*register {
	r := p.element(p.pointer("r"), i, double)
	return lane.Many(n, func(int) *register { return p.produce("VLD1R.P 8(R%d), [V%d.D2]", r) })
}

// group handles n rows from the i-th, and prefetches as many that lie ahead.
func (p rowPass) group(i *register, n int) {
	rows := p.rows(i, n)
	var later []cursor
	if n > 1 && p.dots != p.sums {
		later = p.rows(p.compute("ADD R%d, R%d", p.integer("ahead"), i), n)
	}
	cursors := slices.Concat(rows, later)
	var w, g cursor
	var factors []*register
	var products [][]*register // two for each row, since an addition waits for the one before
	if p.sums {
		g, factors = cursor{p.pointer("g"), double}, p.factors(i, n)
		cursors = append(cursors, g)
	}
	if p.dots {
		w, products = cursor{p.pointer("w"), double}, lane.Many(n, func(int) []*register { return p.zeros(2) })
		cursors = append(cursors, w)
	}
	p.sweep(p.length(p.cols), cacheLine/(lanes*p.size), cursors, func(s span) {
		for _, row := range later {
			if s.turn == 0 {
				p.prefetch(row.at, 0)
			}
		}
		p.step(s, rows, w, g, products, factors)
	})
	if p.dots {
		z := p.element(p.pointer("z"), i, double)
		for r, halves := range products {
			p.store(p.result(addLanes, p.merge(lane.Add, halves)), z, r*double, double)
		}
	}
}

func (p rowPass) step(s span, rows []cursor, w, g cursor, products [][]*register, factors []*register) {
	var weights, sum *register
	if p.dots {
		weights = s.read(w)
	}
	if p.sums {
		sum = s.read(g)
	}
	for r, row := range rows {
		x := s.read(row)
		if p.dots {
			p.AddProduct(products[r][s.turn%2], x, weights)
		}
		if p.sums {
			p.AddProduct(sum, x, factors[r])
		}
	}
	if p.sums {
		s.write(sum, g)
	}
}

// deviations adds n rows from the i-th, less an origin and times their weights r, to g, and the
// same with the differences squared to squares.
func (p rowPass) deviations(i *register, n int) {
	rows, weights := p.rows(i, n), p.factors(i, n)
	g, squares, origin := cursor{p.pointer("g"), double}, cursor{p.pointer("squares"), double}, cursor{p.pointer("origin"), double}
	p.sweep(p.length(p.cols), 1, append([]cursor{g, squares, origin}, rows...), func(s span) {
		first, second, from := s.read(g), s.read(squares), s.read(origin)
		for k, row := range rows {
			apart := p.Apply(lane.Sub, s.read(row), from)
			weighted := p.Apply(lane.Mul, apart, weights[k])
			first = p.Apply(lane.Add, first, weighted)
			p.AddProduct(second, weighted, apart)
		}
		s.write(first, g)
		s.write(second, squares)
	})
}

func (p *program) rowRoutines() {
	define := func(name string, pass rowPass, group func(p rowPass, i *register, n int)) {
		pass.machine, pass.size, pass.count, pass.cols = machine{p}, p.routines[name].Size("data"), "r", "g"
		if pass.dots {
			pass.count, pass.cols = "z", "w"
		}
		p.define(name, func() {
			i, left := p.compute("MOVD $0"), p.length(pass.count)
			for _, n := range []int{4, 1} {
				p.loop(left, n, func() {
					group(pass, i, n)
					p.emit("ADD $%d, R%d", n, i)
				})
			}
		})
	}
	for _, precision := range []string{"", "32"} {
		define("rowDots"+precision, rowPass{dots: true}, rowPass.group)
		define("rowSums"+precision, rowPass{sums: true}, rowPass.group)
		define("rowDeviations"+precision, rowPass{}, rowPass.deviations)
	}
	define("rowDotsAndSums", rowPass{dots: true, sums: true}, rowPass.group)
}
