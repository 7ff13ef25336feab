package neon

import (
	"slices"

	"github.com/admmhost/admmhost/internal/kernel/gen/lane"
)

const (
	single    = lane.Single
	double    = lane.Double
	bytes     = 16 // in a register
	lanes     = bytes / double
	cacheLine = 64
)

var (
	operations = map[lane.Op]encoding{
		lane.Add: {0x4e60d400, "fadd v%d.2d, v%d.2d, v%d.2d"},
		lane.Sub: {0x4ee0d400, "fsub v%d.2d, v%d.2d, v%d.2d"},
		lane.Mul: {0x6e60dc00, "fmul v%d.2d, v%d.2d, v%d.2d"},
		lane.Div: {0x6e60fc00, "fdiv v%d.2d, v%d.2d, v%d.2d"},
		lane.Max: {0x4e60f400, "fmax v%d.2d, v%d.2d, v%d.2d"},
		lane.Min: {0x4ee0f400, "fmin v%d.2d, v%d.2d, v%d.2d"},
	}
	// addProductOfFirst takes its last factor from the first lane of a register, for an element size.
	addProductOfFirst = map[int]encoding{
		single: {0x4f801000, "fmla v%d.4s, v%d.4s, v%d.s[0]"},
		double: {0x4fc01000, "fmla v%d.2d, v%d.2d, v%d.d[0]"},
	}
	equal    = encoding{0x4e60e400, "fcmeq v%d.2d, v%d.2d, v%d.2d"}
	greater  = encoding{0x6ee0e400, "fcmgt v%d.2d, v%d.2d, v%d.2d"}
	addLanes = encoding{0x7e70d800, "faddp d%d, v%d.2d"}
	maxLanes = encoding{0x7e70f800, "fmaxp d%d, v%d.2d"}
	abs      = encoding{0x4ee0f800, "fabs v%d.2d, v%d.2d"}
	widen    = encoding{0x0e617800, "fcvtl v%d.2d, v%d.2s"}
	narrow   = encoding{0x0e616800, "fcvtn v%d.2s, v%d.2d"}

	integerOperations = map[lane.Op]string{
		lane.And:     "VAND V%d.B16, V%d.B16, V%d.B16",
		lane.Or:      "VORR V%d.B16, V%d.B16, V%d.B16",
		lane.Xor:     "VEOR V%d.B16, V%d.B16, V%d.B16",
		lane.AddBits: "VADD V%d.D2, V%d.D2, V%d.D2",
	}
	moves = map[int]string{single: "FMOVS", double: "FMOVD", bytes: "FMOVQ"}
)

// result encodes an instruction that writes a new register.
func (p *program) result(e encoding, operands ...*register) *register {
	x := p.vector()
	p.encode(e, append([]*register{x}, operands...)...)
	return x
}

// produce emits an instruction whose last operand is a new vector register.
func (p *program) produce(format string, args ...any) *register {
	x := p.vector()
	p.emit(format, append(args, x)...)
	return x
}

func (p *program) zeros(n int) []*register {
	return lane.Many(n, func(int) *register { return p.produce("VMOVI $0, V%d.B16") })
}

func (p *program) move(from, to *register) *register {
	if from != to {
		p.emit("VMOV V%d.B16, V%d.B16", from, to)
	}
	return to
}

// scalar has an argument in every lane.
func (p *program) scalar(name string) *register {
	return p.produce("VDUP V%d.D[0], V%d.D2", p.produce("FMOVD %s, F%d", slot(p.param(name))))
}

// load reads exactly size bytes, and clears the rest of the register.
func (p *program) load(base *register, offset, size int) *register {
	if size == 3*single {
		x := p.load(base, offset, double)
		p.emit("VMOV V%d.S[0], V%d.S[2]", p.load(base, offset+double, single), x)
		return x
	}
	return p.produce("%s %d(R%d), F%d", moves[size], offset, base)
}

func (p *program) store(x, base *register, offset, size int) {
	if size == 3*single {
		p.store(p.produce("VDUP V%d.S[2], V%d.S4", x), base, offset+double, single)
		size = double
	}
	p.emit("%s F%d, %d(R%d)", moves[size], x, offset, base)
}

func (p *program) prefetch(base *register, offset int) {
	p.emit("PRFM %d(R%d), PLDL1KEEP", offset, base)
}

// merge combines registers pairwise into one.
func (p *program) merge(op lane.Op, xs []*register) *register {
	if len(xs) == 1 {
		return xs[0]
	}
	return machine{p}.Apply(op, p.merge(op, xs[:len(xs)/2]), p.merge(op, xs[len(xs)/2:]))
}

// machine is a program as package lane sees it.
type machine struct{ *program }

func (m machine) Pattern(bits uint64) *register {
	if bits == 0 {
		return m.zeros(1)[0]
	}
	if !slices.Contains(m.constants, bits) {
		m.constants = append(m.constants, bits)
	}
	m.hasPool = true
	return m.produce("FMOVQ %d(R%d), F%d", bytes*slices.Index(m.constants, bits), poolRegister)
}

func (m machine) Apply(op lane.Op, a, b *register) *register {
	if format, ok := integerOperations[op]; ok {
		return m.produce(format, b, a)
	}
	return m.result(operations[op], a, b)
}

func (m machine) Shift(x *register, count int) *register {
	if count < 0 {
		return m.produce("VUSHR $%d, V%d.D2, V%d.D2", -count, x)
	}
	return m.produce("VSHL $%d, V%d.D2, V%d.D2", count, x)
}

func (m machine) AddProduct(total, a, b *register) *register {
	m.emit("VFMLA V%d.D2, V%d.D2, V%d.D2", b, a, total)
	return total
}

func (m machine) MulAdd(x, a, b *register) *register {
	return m.AddProduct(m.move(b, m.vector()), x, a)
}

func (m machine) Where(a *register, p lane.Predicate, b *register) func(then, otherwise *register) *register {
	comparison := greater
	if p == lane.Equal {
		comparison = equal
	}
	holds := m.result(comparison, b, a)
	return func(then, otherwise *register) *register {
		if p == lane.NotLess {
			then, otherwise = otherwise, then
		}
		chosen := m.move(holds, m.vector())
		m.emit("VBSL V%d.B16, V%d.B16, V%d.B16", otherwise, then, chosen)
		return chosen
	}
}
