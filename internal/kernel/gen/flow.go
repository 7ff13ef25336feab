package main

import (
	"math/bits"
	"strconv"

	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	op  = operand.Op
	mem = operand.Mem
	gpr = reg.GPVirtual
	vec = reg.VecVirtual
)

var labels int

func newLabel() operand.LabelRef {
	labels++
	return operand.LabelRef("L" + strconv.Itoa(labels))
}

func place(label operand.LabelRef) { Label(string(label)) }

func imm(n int) op { return operand.I32(n) }

// at addresses element index, and offset more, of an array whose elements have the given size.
func at(base, index gpr, size, offset int) mem {
	if index == nil {
		return mem{Base: base, Disp: offset * size}
	}
	return mem{Base: base, Index: index, Scale: uint8(size), Disp: offset * size}
}

func loaded(component gotypes.Component) gpr {
	r := GP64()
	Load(component, r)
	return r
}

func pointer(param string) gpr { return loaded(Param(param).Base()) }
func length(param string) gpr  { return loaded(Param(param).Len()) }
func integer(param string) gpr { return loaded(Param(param)) }

// slot is where an argument lies on the stack, for use in place when registers are short.
func slot(component gotypes.Component) mem {
	basic, err := component.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

// stride loads a count of elements as a count of bytes.
func stride(param string, size int) gpr {
	r := integer(param)
	SHLQ(operand.U8(bits.TrailingZeros(uint(size))), r)
	return r
}

func counter() gpr {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

func address(m mem) gpr {
	r := GP64()
	LEAQ(m, r)
	return r
}

func plus(r gpr, n int) gpr { return address(at(r, nil, 1, n)) }

func copyOf(from op) gpr {
	r := GP64()
	MOVQ(from, r)
	return r
}

func index32(m mem) gpr {
	r := GP64()
	MOVL(m, r.As32())
	return r
}

// atMost lowers r to limit.
func atMost(r gpr, limit op) gpr {
	CMPQ(r, limit)
	CMOVQGT(limit, r)
	return r
}

// unless compares a with b, and runs body if the jump is not taken.
func unless(a op, jump func(op), b op, body func()) {
	skip := newLabel()
	CMPQ(a, b)
	jump(skip)
	body()
	place(skip)
}

// either compares a with b, and runs taken if the jump is taken, else other.
func either(a op, jump func(op), b op, taken, other func()) {
	done := newLabel()
	unless(a, jump, b, func() {
		other()
		JMP(done)
	})
	taken()
	place(done)
}

// choose runs body for the least of the rising cases that is at least value, by bisection.
func choose(value op, cases []int, body func(int)) {
	if len(cases) == 1 {
		body(cases[0])
		return
	}
	half := len(cases) / 2
	either(value, JGT, imm(cases[half-1]),
		func() { choose(value, cases[half:], body) },
		func() { choose(value, cases[:half], body) })
}

// loop runs body, advancing i, while a whole step remains before end.
func loop(i gpr, end op, step int, body func()) {
	if step > 1 {
		limit := copyOf(end)
		SUBQ(imm(step-1), limit)
		end = limit
	}
	unless(i, JGE, end, func() {
		top := newLabel()
		place(top)
		body()
		ADDQ(imm(step), i)
		CMPQ(i, end)
		JLT(top)
	})
}
