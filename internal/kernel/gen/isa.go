package main

import (
	"fmt"
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/admmhost/admmhost/internal/kernel/gen/lane"
)

// Element sizes in bytes.
const (
	single = lane.Single
	double = lane.Double
)

// isa emits the vector operations of one instruction set, hiding register width and masking.
type isa struct {
	wide      bool
	bytes     int // in a register
	lanes     int // doubles in a register
	suffix    string
	routines  []lane.Routine
	constants map[uint64]mem
	maskEdge  mem // set bytes before it, clear bytes after
}

func newISA(wide bool) *isa {
	v := &isa{wide: wide, bytes: 32, suffix: "AVX2", constants: map[uint64]mem{}}
	if wide {
		v.bytes, v.suffix = 64, "AVX512"
	}
	v.lanes = v.bytes / double
	v.maskEdge = GLOBL("edge", RODATA|NOPTR).Offset(32)
	for i := range 8 {
		DATA(8*i, operand.I64(i/4-1))
	}
	return v
}

// define emits a routine. One with a result returns the first lane of what body gives.
func (v *isa) define(r lane.Routine, body func() vec) {
	v.routines = append(v.routines, r)
	labels = 0
	TEXT(r.Name+v.suffix, NOSPLIT, r.Signature())
	if result := body(); result != nil {
		VMOVSD(result.AsX(), slot(ReturnIndex(0)))
	}
	VZEROUPPER()
	RET()
}

func (v *isa) procedure(name, params string, body func()) {
	v.define(lane.Routine{Name: name, Params: params}, func() vec {
		body()
		return nil
	})
}

func (v *isa) function(name, params string, body func() vec) {
	v.define(lane.Routine{Name: name, Params: params, Result: "float64"}, body)
}

func (v *isa) counting(name, params string, body func() gpr) {
	v.define(lane.Routine{Name: name, Params: params, Result: "int"}, func() vec {
		Store(body(), ReturnIndex(0))
		return nil
	})
}

// register returns a new register that holds the given number of bytes.
func register(bytes int) vec {
	switch bytes {
	case 64:
		return ZMM()
	case 32:
		return YMM()
	}
	return XMM()
}

// low returns the first bytes of x.
func low(x vec, bytes int) reg.Register {
	switch bytes {
	case 64:
		return x.AsZ()
	case 32:
		return x.AsY()
	}
	return x.AsX()
}

func (v *isa) vector() vec { return register(v.bytes) }

func zeroed(x vec) vec {
	VXORPD(x, x, x)
	return x
}

func (v *isa) zeros(n int) []vec { return lane.Many(n, func(int) vec { return zeroed(v.vector()) }) }

// pattern returns a new register with the given bits in every lane.
func (v *isa) pattern(bits uint64) vec {
	m, ok := v.constants[bits]
	if !ok {
		m = GLOBL(fmt.Sprintf("c%016x", bits), RODATA|NOPTR)
		DATA(0, operand.U64(bits))
		v.constants[bits] = m
	}
	return v.broadcast(m, double)
}

func (v *isa) constant(x float64) vec { return v.pattern(math.Float64bits(x)) }

func (v *isa) broadcast(m mem, size int) vec {
	x := v.vector()
	if size == single {
		VBROADCASTSS(m, x)
	} else {
		VBROADCASTSD(m, x)
	}
	return x
}

func (v *isa) scalar(param string) vec { return v.broadcast(slot(Param(param)), double) }

// edgeMask addresses a vector whose first count elements, at most 32 bytes, have every bit set.
func (v *isa) edgeMask(count gpr, size int) mem {
	back := copyOf(count)
	NEGQ(back)
	return at(address(v.maskEdge), back, size, 0)
}

// mask selects the first count elements of a register.
func (v *isa) mask(count gpr, size int) op {
	if !v.wide {
		return v.load(v.edgeMask(count, size), size, nil)
	}
	bits, k := copyOf(imm(-1)), K()
	BZHIQ(count, bits, bits)
	KMOVW(bits.As32(), k)
	return k
}

// load reads a register of elements. Those outside the mask, if there is one, are zero.
func (v *isa) load(m mem, size int, mask op) vec {
	x := v.vector()
	switch {
	case mask == nil:
		VMOVUPD(m, x)
	case v.wide && size == single:
		VMOVUPS_Z(m, mask, x)
	case v.wide:
		VMOVUPD_Z(m, mask, x)
	case size == single:
		VMASKMOVPS(m, mask, x)
	default:
		VMASKMOVPD(m, mask, x)
	}
	return x
}

// loadDoubles is load for elements that are to be widened to double if they are not.
func (v *isa) loadDoubles(m mem, size int, mask op) vec {
	if size == double {
		return v.load(m, size, mask)
	}
	x := v.vector()
	if mask == nil {
		VCVTPS2PD(m, x)
	} else {
		VCVTPS2PD(low(v.load(m, size, mask), v.bytes/2), x)
	}
	return x
}

func (v *isa) store(x vec, m mem, size int, mask op) {
	switch {
	case mask == nil:
		VMOVUPD(x, m)
	case v.wide && size == single:
		VMOVUPS(x, mask, m)
	case v.wide:
		VMOVUPD(x, mask, m)
	case size == single:
		VMASKMOVPS(x, mask, m)
	default:
		VMASKMOVPD(x, mask, m)
	}
}

// span is one register's worth of a sweep along vectors.
type span struct {
	*isa
	index gpr
	turn  int // within an unrolled step
	// left counts the elements of a last, partial register; masks has one mask an element size.
	left  gpr
	masks map[int]op
}

func (s span) maskFor(size int) op {
	if s.left != nil && s.masks[size] == nil {
		s.masks[size] = s.mask(s.left, size)
	}
	return s.masks[size]
}

func (s span) in(base gpr, size int) mem { return at(base, s.index, size, s.turn*s.lanes) }

func (s span) readAs(base gpr, size int) vec {
	return s.loadDoubles(s.in(base, size), size, s.maskFor(size))
}

func (s span) read(base gpr) vec { return s.readAs(base, double) }

func (s span) write(x vec, base gpr) { s.store(x, s.in(base, double), double, s.maskFor(double)) }

// writeSingles rounds x to single precision, which fills half a register.
func (s span) writeSingles(x vec, base gpr) {
	half := s.vector()
	if s.wide {
		VCVTPD2PS(x, half.AsY())
	} else {
		VCVTPD2PSY(x, half.AsX())
	}
	if mask := s.maskFor(single); mask != nil {
		s.store(half, s.in(base, single), single, mask)
	} else {
		VMOVUPS(low(half, s.bytes/2), s.in(base, single))
	}
}

// sweep covers n elements: unrolled, then a register at a time, then the rest under a mask.
func (v *isa) sweep(n op, unroll int, body func(span)) {
	i := counter()
	for _, turns := range slices.Compact([]int{unroll, 1}) {
		loop(i, n, turns*v.lanes, func() {
			for turn := range turns {
				body(span{isa: v, index: i, turn: turn})
			}
		})
	}
	unless(i, JGE, n, func() {
		left := copyOf(n)
		SUBQ(i, left)
		body(span{isa: v, index: i, left: left, masks: map[int]op{}})
	})
}
