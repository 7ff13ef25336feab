package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly
	"github.com/mmcloughlin/avo/operand"

	"github.com/admmhost/admmhost/internal/kernel/gen/lane"
)

// machine is an isa as package lane sees it.
type machine struct{ *isa }

func (v *isa) math() lane.Math[vec] {
	m := lane.Math[vec]{Machine: machine{v}}
	if v.wide {
		m.TimesPowerOfTwo = func(x, n vec) vec { return apply(VSCALEFPD, x, n) }
	}
	return m
}

var instructions = map[lane.Op]func(...op){
	lane.Add: VADDPD, lane.Sub: VSUBPD, lane.Mul: VMULPD, lane.Div: VDIVPD, lane.Max: VMAXPD, lane.Min: VMINPD,
	lane.And: VANDPD, lane.Or: VORPD, lane.Xor: VXORPD, lane.AddBits: VPADDQ,
}

func (m machine) Pattern(bits uint64) vec      { return m.pattern(bits) }
func (machine) Apply(o lane.Op, a, b vec) vec  { return apply(instructions[o], a, b) }
func (machine) AddProduct(total, a, b vec) vec { return addProduct(total, a, b) }

func (machine) MulAdd(x, a, b vec) vec {
	VFMADD213PD(b, a, x)
	return x
}

func (machine) Shift(x vec, count int) vec {
	if count < 0 {
		return apply(VPSRLQ, x, operand.U8(-count))
	}
	return apply(VPSLLQ, x, operand.U8(count))
}

func (m machine) Where(a vec, p lane.Predicate, b vec) func(then, otherwise vec) vec {
	holds := m.compare(a, map[lane.Predicate]operand.U8{lane.Equal: equal, lane.Less: less, lane.NotLess: notLess}[p], b)
	return func(then, otherwise vec) vec { return m.where(holds, then, otherwise) }
}

// along runs body on each register's worth of the inputs, and stores what it returns in the outputs.
func (m machine) along(r lane.Sweep, body func(turn int, x []vec) []vec) {
	bases := map[string]gpr{}
	for _, name := range slices.Concat(r.Outputs, r.Inputs) {
		if bases[name] == nil {
			bases[name] = pointer(name)
		}
	}
	m.sweep(length(r.Inputs[0]), r.Unroll, func(s span) {
		x := lane.Many(len(r.Inputs), func(i int) vec { return s.readAs(bases[r.Inputs[i]], r.Size(r.Inputs[i])) })
		for i, y := range body(s.turn, x) {
			if name := r.Outputs[i]; r.Size(name) == single {
				s.writeSingles(y, bases[name])
			} else {
				s.write(y, bases[name])
			}
		}
	})
}

func (m machine) Elementwise(r lane.Sweep, f func(x, a []vec) []vec) {
	m.procedure(r.Name, r.Params, func() {
		a := lane.Many(len(r.Scalars), func(i int) vec { return m.scalar(r.Scalars[i]) })
		m.along(r, func(_ int, x []vec) []vec { return f(x, a) })
	})
}

func (m machine) Sum(r lane.Sweep, step func(total vec, x []vec) vec) { m.reduction(r, add, step) }

// reduction folds the inputs with step, into several running results that combine then joins.
func (m machine) reduction(r lane.Sweep, combine func(vec, op) vec, step func(result vec, x []vec) vec) {
	m.function(r.Name, r.Params, func() vec {
		results := m.zeros(r.Unroll)
		m.along(r, func(turn int, x []vec) []vec {
			if next := step(results[turn], x); next != results[turn] {
				VMOVAPD(next, results[turn])
			}
			return nil
		})
		return narrow(merge(results, combine), double, combine)
	})
}

// softmaxColumns takes a register of samples at a time, down the rows that hold their classes.
func (v *isa) softmaxColumns() {
	logSum, p, step, classes := pointer("logSum"), pointer("p"), stride("ld", double), integer("classes")
	down := func(body func(row gpr)) {
		row := copyOf(p)
		loop(counter(), classes, 1, func() {
			body(row)
			ADDQ(step, row)
		})
	}
	v.sweep(length("logSum"), 1, func(s span) {
		top, sum := s.read(p), v.constant(0)
		down(func(row gpr) { VMAXPD(s.read(row), top, top) })
		down(func(row gpr) {
			e := v.math().ExpBounded(sub(s.read(row), top))
			VADDPD(e, sum, sum)
			s.write(e, row)
		})
		inverse := div(v.constant(1), sum)
		down(func(row gpr) { s.write(mul(s.read(row), inverse), row) })
		s.write(add(v.math().LogNormal(sum, mul(sum, v.constant(0))), top), logSum) // 0·sum carries a NaN
	})
}

// greatest needs a whole register of elements: its last one steps back to overlap others.
func (v *isa) greatest() vec {
	x, n, i := pointer("x"), length("x"), counter()
	tops := lane.Many(lane.Unroll, func(int) vec { return v.load(at(x, n, double, -v.lanes), double, nil) })
	for _, turns := range []int{lane.Unroll, 1} {
		loop(i, n, turns*v.lanes, func() {
			for turn, top := range tops[:turns] {
				VMAXPD(at(x, i, double, turn*v.lanes), top, top)
			}
		})
	}
	greater := func(a vec, b op) vec { return apply(VMAXPD, a, b) }
	return narrow(merge(tops, greater), double, greater)
}

func (v *isa) vectorRoutines() {
	v.function("greatest", "x []float64", v.greatest)
	lane.Routines(v.math())
	maxAbs := lane.Sweep{Routine: lane.Routine{Name: "maxAbs", Params: "x []float64"}, Inputs: []string{"x"}, Unroll: lane.Unroll}
	machine{v}.reduction(maxAbs, v.greaterMagnitude, func(most vec, x []vec) vec { return v.greaterMagnitude(most, v.abs(x[0])) })
	v.counting("highestOver", "x []int32, first, step int", highestOver)
	v.procedure("tubeSlopes", "out, y []float64, origin, sum, count, bound float64", v.tubeSlopes)
	v.procedure("softmaxColumns", "logSum, p []float64, ld, classes int", v.softmaxColumns)
}
