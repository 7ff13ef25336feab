package neon

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel/gen/lane"
)

// along runs body on each register's worth of the inputs, and stores what it returns in the outputs.
func (m machine) along(r lane.Sweep, body func(turn int, x []*register) []*register) {
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Outputs, r.Inputs))))
	cursors := lane.Many(len(names), func(i int) cursor { return cursor{m.pointer(names[i]), r.Size(names[i])} })
	of := func(name string) cursor { return cursors[slices.Index(names, name)] }
	m.sweep(m.length(r.Inputs[0]), r.Unroll, cursors, func(s span) {
		x := lane.Many(len(r.Inputs), func(i int) *register { return s.read(of(r.Inputs[i])) })
		for i, y := range body(s.turn, x) {
			s.write(y, of(r.Outputs[i]))
		}
	})
}

func (m machine) Elementwise(r lane.Sweep, f func(x, a []*register) []*register) {
	m.define(r.Name, func() {
		a := lane.Many(len(r.Scalars), func(i int) *register { return m.scalar(r.Scalars[i]) })
		m.along(r, func(_ int, x []*register) []*register { return f(x, a) })
	})
}

func (m machine) Sum(r lane.Sweep, add func(total *register, x []*register) *register) {
	m.reduction(r, lane.Add, addLanes, add)
}

// reduction folds the inputs with step into several running results, which op and then across join.
func (m machine) reduction(r lane.Sweep, op lane.Op, across encoding, step func(result *register, x []*register) *register) {
	m.define(r.Name, func() {
		results := m.zeros(r.Unroll)
		m.along(r, func(turn int, x []*register) []*register {
			m.move(step(results[turn], x), results[turn])
			return nil
		})
		m.emit("FMOVD F%d, %s", m.result(across, m.merge(op, results)), slot(m.signature.Results().At(0)))
	})
}

// softmaxColumns takes a register of samples at a time, down the rows that hold their classes.
func (m machine) softmaxColumns() {
	logSum, p, step := cursor{m.pointer("logSum"), double}, cursor{m.pointer("p"), double}, m.stride("ld", double)
	down := func(body func(row cursor)) {
		row := cursor{m.copyOf(p.at), double}
		m.loop(m.integer("classes"), 1, func() {
			body(row)
			m.emit("ADD R%d, R%d", step, row.at)
		})
	}
	formulas := lane.Math[*register]{Machine: m}
	m.sweep(m.length("logSum"), 1, []cursor{logSum, p}, func(s span) {
		top, sum := s.read(p), m.Pattern(0)
		down(func(row cursor) { m.encode(operations[lane.Max], top, top, s.read(row)) })
		down(func(row cursor) {
			e := formulas.ExpBounded(m.Apply(lane.Sub, s.read(row), top))
			m.encode(operations[lane.Add], sum, sum, e)
			s.write(e, row)
		})
		inverse := m.Apply(lane.Div, m.Pattern(math.Float64bits(1)), sum)
		down(func(row cursor) { s.write(m.Apply(lane.Mul, s.read(row), inverse), row) })
		nan := m.Apply(lane.Mul, sum, m.Pattern(0)) // zero, unless there is a NaN to carry
		s.write(m.Apply(lane.Add, formulas.LogNormal(sum, nan), top), logSum)
	})
}

func (p *program) vectorRoutines() {
	m := machine{p}
	lane.Routines(lane.Math[*register]{Machine: m})
	maxAbs := lane.Sweep{Routine: p.routines["maxAbs"], Inputs: []string{"x"}, Unroll: lane.Unroll}
	m.reduction(maxAbs, lane.Max, maxLanes, func(most *register, x []*register) *register {
		return m.Apply(lane.Max, most, m.result(abs, x[0]))
	})
	p.define("softmaxColumns", m.softmaxColumns)
}
