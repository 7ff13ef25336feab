package main

import (
	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly
	"github.com/mmcloughlin/avo/operand"

	"github.com/admmhost/admmhost/internal/kernel/gen/lane"
)

// entries is a run of stored entries, k up to end. Scalar loads and stores beat the gather and
// scatter instructions on these runs, so both instruction sets get the same code.
type entries struct {
	index, values gpr
	k, end        gpr
	// ahead, if not nil, is an entry of a later row, which is prefetched in step with k.
	ahead gpr
}

func (e entries) column(offset int) gpr { return index32(at(e.index, e.k, single, offset)) }
func (e entries) value(offset int) mem  { return at(e.values, e.k, double, offset) }

func (e entries) prefetch(step int) {
	if e.ahead != nil {
		PREFETCHT0(at(e.index, e.ahead, single, 0))
		PREFETCHT0(at(e.values, e.ahead, double, 0))
		ADDQ(imm(step), e.ahead)
	}
}

// each visits the entries, turns of them in a step.
func (e entries) each(turns int, body func(offset int)) {
	if turns > 1 {
		loop(e.k, e.end, turns, func() {
			e.prefetch(turns)
			for offset := range turns {
				body(offset)
			}
		})
	}
	loop(e.k, e.end, 1, func() {
		if turns == 1 {
			e.prefetch(1)
		}
		body(0)
	})
}

func loadScalar(m mem) vec {
	x := XMM()
	VMOVSD(m, x)
	return x
}

// columns reads the columns of two entries in one load.
func (e entries) columns(offset int) (first, second gpr) {
	first, second = GP64(), copyOf(at(e.index, e.k, single, offset))
	MOVL(second.As32(), first.As32())
	SHRQ(operand.U8(32), second)
	return first, second
}

func loadPair(x, first, second gpr) vec {
	pair := loadScalar(at(x, first, double, 0))
	VMOVHPD(at(x, second, double, 0), pair, pair)
	return pair
}

// gather reads x at the columns of four entries.
func (e entries) gather(x gpr, offset int) vec {
	pairs := lane.Many(2, func(half int) vec {
		first, second := e.columns(offset + 2*half)
		return loadPair(x, first, second)
	})
	four := YMM()
	VINSERTF128(operand.U8(1), pairs[1], pairs[0].AsY(), four)
	return four
}

// sparseDot returns the entries' product with x. A run of four or more ends with its last four
// entries, those already counted masked out, which saves a badly predicted loop.
func (v *isa) sparseDot(e entries, x gpr) vec {
	sum := zeroed(XMM())
	either(plus(e.k, 4), JGT, e.end, func() {
		loop(e.k, e.end, 1, func() { VFMADD231SD(at(x, e.column(0), double, 0), loadScalar(e.value(0)), sum) })
	}, func() {
		sums := zeroed(YMM())
		loop(e.k, plus(e.end, -1), 4, func() {
			e.prefetch(4)
			VADDPD(mul(e.gather(x, 0), e.value(0)), sums, sums)
		})
		e.prefetch(4)
		last := entries{index: e.index, values: e.values, k: e.end}
		products, counted := mul(last.gather(x, -4), last.value(-4)), YMM()
		SUBQ(e.k, e.end)
		VMOVUPD(at(address(v.maskEdge.Offset(-4*double)), e.end, double, 0), counted)
		VMOVAPD(total(sums, apply(VANDNPD, counted, products)), sum)
	})
	return sum
}

// sparseAxpy adds the number at a, times the entries, to y. It takes two at a time, so their columns
// must differ.
func sparseAxpy(e entries, a mem, y gpr) {
	factor := XMM()
	VMOVDDUP(a, factor)
	loop(e.k, e.end, 4, func() {
		e.prefetch(4)
		for offset := 0; offset < 4; offset += 2 {
			first, second := e.columns(offset)
			sums := addProduct(loadPair(y, first, second), factor, e.value(offset))
			VMOVSD(sums, at(y, first, double, 0))
			VMOVHPD(sums, at(y, second, double, 0))
		}
	})
	loop(e.k, e.end, 1, func() {
		column, term := e.column(0), loadScalar(e.value(0))
		VFMADD213SD(at(y, column, double, 0), factor, term)
		VMOVSD(term, at(y, column, double, 0))
	})
}

// sparseScale writes each value times x at its column, and returns their product with the values.
func sparseScale() vec {
	e, x, dst := sparseVector(), pointer("x"), pointer("dst")
	sums, sum := zeroed(YMM()), zeroed(XMM())
	loop(e.k, e.end, 4, func() {
		scaled := mul(e.gather(x, 0), e.value(0))
		VMOVUPD(scaled, at(dst, e.k, double, 0))
		VADDPD(mul(scaled, e.value(0)), sums, sums)
	})
	loop(e.k, e.end, 1, func() {
		scaled := apply(VMULSD, loadScalar(at(x, e.column(0), double, 0)), e.value(0))
		VMOVSD(scaled, at(dst, e.k, double, 0))
		VFMADD231SD(e.value(0), scaled, sum)
	})
	return apply(VADDSD, total(sums), sum)
}

func sparseVector() entries {
	return entries{index: pointer("index"), values: pointer("values"), k: counter(), end: length("index")}
}

func (v *isa) sparseRoutines() {
	v.function("sparseDot", "index []int32, values, x []float64", func() vec {
		return v.sparseDot(sparseVector(), pointer("x"))
	})
	v.function("sparseScale", "dst []float64, index []int32, values, x []float64", sparseScale)
	v.counting("sparseKeep", "toIndex []int32, toValues []float64, index []int32, values, scaled []float64, least float64", v.sparseKeep)
	v.counting("pick", "places, index []int32, wanted []uint8", pick)
	v.procedure("sparseAxpy", "a float64, index []int32, values, y []float64", func() {
		sparseAxpy(sparseVector(), slot(Param("a")), pointer("y"))
	})
	v.procedure("sparseOuter", "h []float64, m int, index []int32, values []float64, weight float64", sparseOuter)
}

// sparseOuter updates two rows of h at a time, which share the loads of the entries.
func sparseOuter() {
	e, h, step, weight := sparseVector(), pointer("h"), stride("m", double), loadScalar(slot(Param("weight")))
	for _, count := range []int{2, 1} {
		loop(e.k, e.end, count, func() {
			factors := lane.Many(count, func(r int) vec { return apply(VMULSD, weight, e.value(r)) })
			rows := lane.Many(count, func(r int) gpr {
				row := e.column(r)
				IMULQ(step, row)
				ADDQ(h, row)
				return row
			})
			update := func(e entries, offset int, rows []gpr) {
				column, value := e.column(offset), loadScalar(e.value(offset))
				for r, row := range rows {
					cell := loadScalar(at(row, column, double, 0))
					VFMADD231SD(value, factors[r], cell)
					VMOVSD(cell, at(row, column, double, 0))
				}
			}
			update(e, 0, rows[:1])
			rest := e
			rest.k = plus(e.k, 1)
			rest.each(2, func(offset int) { update(rest, offset, rows) })
		})
	}
}

// sparseKeep writes every entry, and moves on only past those that it keeps.
func (v *isa) sparseKeep() gpr {
	e, scaled, least := sparseVector(), pointer("scaled"), v.scalar("least")
	to := entries{index: pointer("toIndex"), values: pointer("toValues"), k: counter()}
	if v.wide {
		loop(e.k, e.end, v.lanes, func() {
			values, columns, count := v.load(e.value(0), double, nil), YMM(), GP64()
			kept := v.compare(mul(v.abs(values), least), less, v.abs(v.load(at(scaled, e.k, double, 0), double, nil)))
			VMOVDQU(at(e.index, e.k, single, 0), columns)
			VPCOMPRESSD(columns, kept, columns)
			VCOMPRESSPD(values, kept, values)
			VMOVDQU(columns, at(to.index, to.k, single, 0))
			VMOVUPD(values, to.value(0))
			KMOVB(kept, count.As32())
			POPCNTQ(count, count)
			ADDQ(count, to.k)
		})
	}
	magnitude := v.pattern(lane.SignBit - 1).AsX()
	loop(e.k, e.end, 1, func() {
		value := loadScalar(e.value(0))
		MOVL(e.column(0).As32(), at(to.index, to.k, single, 0))
		VMOVSD(value, to.value(0))
		VUCOMISD(and(loadScalar(at(scaled, e.k, double, 0)), magnitude), apply(VMULSD, and(value, magnitude), least.AsX()))
		ADCQ(operand.I8(0), to.k)
	})
	return to.k
}

func pick() gpr {
	e := entries{index: pointer("index"), k: counter(), end: length("index")}
	places, wanted, count := pointer("places"), pointer("wanted"), counter()
	e.each(4, func(offset int) {
		flag := GP64()
		MOVBLZX(at(wanted, e.column(offset), 1, 0), flag.As32())
		MOVL(plus(e.k, offset).As32(), at(places, count, single, 0))
		ADDQ(flag, count)
	})
	return count
}
