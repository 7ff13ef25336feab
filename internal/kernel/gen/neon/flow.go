package neon

import (
	"math/bits"
	"slices"
	"strconv"

	"github.com/mmcloughlin/avo/gotypes"
)

// slot is where an argument lies on the stack.
func slot(component gotypes.Component) string {
	basic, err := component.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr.Asm()
}

func (p *program) param(name string) gotypes.Component { return p.signature.Params().Lookup(name) }

// compute emits an instruction whose last operand is a new general register.
func (p *program) compute(format string, args ...any) *register {
	r := p.general()
	p.emit(format+", R%d", append(args, r)...)
	return r
}

func (p *program) pointer(name string) *register {
	return p.compute("MOVD %s", slot(p.param(name).Base()))
}
func (p *program) length(name string) *register {
	return p.compute("MOVD %s", slot(p.param(name).Len()))
}
func (p *program) integer(name string) *register { return p.compute("MOVD %s", slot(p.param(name))) }

func (p *program) copyOf(r *register) *register { return p.compute("MOVD R%d", r) }

func log2(size int) int { return bits.TrailingZeros(uint(size)) }

// stride loads a count of elements as a count of bytes.
func (p *program) stride(name string, size int) *register {
	return p.compute("LSL $%d, R%d", log2(size), p.integer(name))
}

// element points at the given element of an array.
func (p *program) element(base, index *register, size int) *register {
	return p.compute("ADD R%d<<%d, R%d", index, log2(size), base)
}

func (p *program) lesser(a, b *register) *register {
	p.emit("CMP R%d, R%d", b, a)
	return p.compute("CSEL LT, R%d, R%d", a, b)
}

func (p *program) newLabel() string {
	p.labels++
	return "L" + strconv.Itoa(p.labels)
}

func (p *program) place(label string) { p.add(func() string { return "\n" + label + ":" }) }

// unless compares r with n, and runs body if the branch is not taken.
func (p *program) unless(r *register, branch string, n int, body func()) {
	skip := p.newLabel()
	p.emit("CMP $%d, R%d", n, r)
	p.emit("%s %s", branch, skip)
	body()
	p.place(skip)
}

// choose runs body for the least of the rising cases that is at least value, by bisection.
func (p *program) choose(value *register, cases []int, body func(int)) {
	if len(cases) == 1 {
		body(cases[0])
		return
	}
	half, done := len(cases)/2, p.newLabel()
	p.unless(value, "BGT", cases[half-1], func() {
		p.choose(value, cases[:half], body)
		p.emit("B %s", done)
	})
	p.choose(value, cases[half:], body)
	p.place(done)
}

// loop runs body, and takes step from left, while that much is left.
func (p *program) loop(left *register, step int, body func()) {
	p.unless(left, "BLT", step, func() {
		top, start := p.newLabel(), len(p.lines)
		p.place(top)
		body()
		p.emit("SUB $%d, R%d", step, left)
		p.emit("CMP $%d, R%d", step, left)
		p.emit("BGE %s", top)
		for _, r := range p.registers {
			if r.first < start && r.last > start {
				r.last = len(p.lines) // the next round needs it again
			}
		}
	})
}

// cursor walks along an array whose elements have the given size.
type cursor struct {
	at   *register
	size int
}

// span is one register's worth of a sweep, or the single element that ends it.
type span struct {
	*program
	turn, count int
}

// sweep covers n elements: unrolled, then a register at a time, then a last odd one. It advances
// the cursors and counts n down.
func (p *program) sweep(n *register, unroll int, cursors []cursor, body func(span)) {
	for _, turns := range slices.Compact([]int{unroll, 1}) {
		p.loop(n, turns*lanes, func() {
			for turn := range turns {
				body(span{p, turn, lanes})
			}
			for _, c := range cursors {
				p.emit("ADD $%d, R%d", turns*lanes*c.size, c.at)
			}
		})
	}
	p.unless(n, "BLT", 1, func() { body(span{p, 0, 1}) })
}

// read returns the span's elements as doubles. A lane without one is zero.
func (s span) read(c cursor) *register {
	x := s.load(c.at, s.turn*lanes*c.size, s.count*c.size)
	if c.size == single {
		return s.result(widen, x)
	}
	return x
}

func (s span) write(x *register, c cursor) {
	if c.size == single {
		x = s.result(narrow, x)
	}
	s.store(x, c.at, s.turn*lanes*c.size, s.count*c.size)
}
