package neon

import "github.com/admmhost/admmhost/internal/kernel/gen/lane"

// blockPass multiplies sparse rows with span columns of a dense matrix. The span numbers that
// belong to a sparse row stay in registers.
type blockPass struct {
	machine
	sizes []int
	step  *register // between rows of either dense matrix
}

// eachRow gives body each sparse row's place in the named matrix, and a way to visit its entries.
// An entry comes with its column's place in the other matrix.
func (p blockPass) eachRow(byRow, byColumn string, body func(own *register, entries func(visit func(value, other *register)))) {
	i, own, others := p.compute("MOVD $0"), p.pointer(byRow), p.pointer(byColumn)
	p.loop(p.integer("count"), 1, func() {
		bounds := p.element(p.pointer("start"), p.listed(p.copyOf(i)), double)
		first := p.compute("MOVD (R%d)", bounds)
		left := p.compute("SUB R%d, R%d", first, p.compute("MOVD 8(R%d)", bounds))
		index, values := p.element(p.pointer("index"), first, single), p.element(p.pointer("values"), first, double)
		body(own, func(visit func(value, other *register)) {
			p.loop(left, 1, func() {
				other := p.compute("MADD R%d, R%d, R%d", p.step, others, p.compute("MOVW.P 4(R%d)", index))
				visit(p.produce("FMOVD.P 8(R%d), F%d", values), other)
			})
		})
		p.emit("ADD $1, R%d", i)
		p.emit("ADD R%d, R%d", p.step, own)
	})
}

func (p blockPass) margins() {
	p.eachRow("z", "w", func(z *register, entries func(func(value, w *register))) {
		sums := p.zeros(len(p.sizes))
		entries(func(value, w *register) {
			for j, size := range p.sizes {
				p.encode(addProductOfFirst[double], sums[j], p.load(w, j*bytes, size), value)
			}
		})
		for j, size := range p.sizes {
			p.store(sums[j], z, j*bytes, size)
		}
	})
}

func (p blockPass) accumulate() {
	p.eachRow("r", "g", func(r *register, entries func(func(value, g *register))) {
		factors := lane.Many(len(p.sizes), func(j int) *register { return p.load(r, j*bytes, p.sizes[j]) })
		entries(func(value, g *register) {
			for j, size := range p.sizes {
				sum := p.load(g, j*bytes, size)
				p.encode(addProductOfFirst[double], sum, factors[j], value)
				p.store(sum, g, j*bytes, size)
			}
		})
	})
}

func (p *program) csrRoutines() {
	spans := append(lane.Many(16, func(i int) int { return i + 1 }), 32) // those that kernel.span returns
	define := func(name string, body func(blockPass)) {
		p.define(name, func() {
			step := p.stride("width", double)
			p.choose(p.integer("span"), spans, func(span int) { body(blockPass{machine{p}, parts(span * double), step}) })
		})
	}
	define("csrBlockMargins", blockPass.margins)
	define("csrBlockAccumulate", blockPass.accumulate)
}
