package factor

import (
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// multifrontal is a sparse Cholesky factor in a fill-reducing order, made of dense fronts.
type multifrontal struct {
	order  []int32 // the unknown at each position
	fronts []front
	// columns lists each front's positions, rising: its pivots, then the rest. Beside each of the
	// rest, inParent has its place in the parent front.
	columns, inParent []int32
	values            []float64

	// local holds the short rows, by front, in the columns of their front; source names them.
	local  kernel.CSR
	source []rowRef

	dense, stack, panel, permuted, gathered []float64
	waiting                                 []int32
	factorWork, solveWork                   float64
}

// front is a run of rows of the factor that share their columns, stored as a pivots×size block.
type front struct {
	first, pivots, size int
	columns, values     int // where they start
	children            int
	firstRow, endRow    int
	// crowded is set if its short rows are long enough to be added as one dense product.
	crowded bool
}

func (m *multifrontal) columnsOf(f *front) []int32  { return m.columns[f.columns:][:f.size] }
func (m *multifrontal) valuesOf(f *front) []float64 { return m.values[f.values:][:f.pivots*f.size] }
func (m *multifrontal) placesOf(f *front) []int32   { return m.inParent[f.columns:][f.pivots:f.size] }

func (m *multifrontal) work() (factor, solve float64) { return m.factorWork, m.solveWork }

func newMultifrontal(n int, blocks []*kernel.CSR, rows []rowRef, maxEntries int) (*multifrontal, bool) {
	graph, ok := neighbours(n, blocks, rows, maxEntries-n)
	if !ok {
		return nil, false
	}
	groups, ok := minimumDegree(graph, maxEntries)
	if !ok {
		return nil, false
	}
	t, ok := newTree(graph, groups, maxEntries)
	if !ok {
		return nil, false
	}
	m := new(multifrontal)
	m.link(blocks, rows, m.number(t))
	return m, true
}

// number lays out the fronts, and returns each unknown's position.
func (m *multifrontal) number(t *tree) (position []int32) {
	n := len(t.groups.items)
	order, children := t.postorder()
	pivots := groupBy(len(t.host), func(add func(key, item int32)) {
		for g, host := range t.host {
			for _, i := range t.groups.of(int32(g)) {
				add(host, i)
			}
		}
	})
	position, m.order, m.fronts = make([]int32, n), make([]int32, 0, n), make([]front, len(order))
	columns, values := 0, 0
	for at, g := range order {
		k := len(pivots.of(g))
		size := k + len(t.reach.of(g))
		m.fronts[at] = front{first: len(m.order), pivots: k, size: size, columns: columns, values: values, children: len(children.of(g))}
		for _, i := range pivots.of(g) {
			position[i], m.order = int32(len(m.order)), append(m.order, i)
		}
		columns, values = columns+size, values+k*size
		m.solveWork += 4 * float64(trapezoid(k, size-k))
		m.factorWork += (cube(size) - cube(size-k)) / 3
	}
	m.columns, m.inParent, m.values = make([]int32, 0, columns), make([]int32, columns), make([]float64, values)
	for at, g := range order {
		for _, unknowns := range [...][]int32{pivots.of(g), t.reach.of(g)} {
			for _, i := range unknowns {
				m.columns = append(m.columns, position[i])
			}
		}
		slices.Sort(m.columnsOf(&m.fronts[at])[m.fronts[at].pivots:])
	}
	return position
}

func cube(n int) float64 { return float64(n) * float64(n) * float64(n) }

// link tells each front where its children's columns and its short rows go. A row belongs to the
// front that eliminates its first unknown, whose columns include all the others.
func (m *multifrontal) link(blocks []*kernel.CSR, rows []rowRef, position []int32) {
	leads, stored := make([]int32, len(rows)), 0
	for r, row := range rows {
		index, _ := row.entries(blocks)
		leads[r], stored = position[index[0]], stored+len(index)
		for _, j := range index {
			leads[r] = min(leads[r], position[j])
		}
	}
	led := groupBy(len(position), func(add func(key, item int32)) {
		for r, lead := range leads {
			add(lead, int32(r))
		}
	})
	m.source = make([]rowRef, len(rows))
	for at, r := range led.items {
		m.source[at] = rows[r]
	}
	m.local = kernel.CSR{Rows: len(rows), Start: make([]int, 1, len(rows)+1), Index: make([]int32, 0, stored), Value: make([]float64, 0, stored)}

	place, spread := make([]int32, len(position)), make([]float64, len(position))
	var waiting []*front
	for at := range m.fronts {
		f := &m.fronts[at]
		for local, column := range m.columnsOf(f) {
			place[m.order[column]] = int32(local)
		}
		for _, child := range waiting[len(waiting)-f.children:] {
			for e, column := range m.columnsOf(child)[child.pivots:] {
				m.placesOf(child)[e] = place[m.order[column]]
			}
		}
		if waiting = waiting[:len(waiting)-f.children]; f.size > f.pivots {
			waiting = append(waiting, f)
		}
		f.firstRow, f.endRow = led.start[f.first], led.start[f.first+f.pivots]
		m.copyRows(f, blocks, place, spread)
	}
}

// copyRows appends a front's short rows to local, with their entries in the front's order.
func (m *multifrontal) copyRows(f *front, blocks []*kernel.CSR, place []int32, spread []float64) {
	squares, local := 0, &m.local
	for _, row := range m.source[f.firstRow:f.endRow] {
		index, values := row.entries(blocks)
		start := len(local.Index)
		for e, j := range index {
			local.Index, spread[place[j]] = append(local.Index, place[j]), values[e]
		}
		slices.Sort(local.Index[start:])
		for _, j := range local.Index[start:] {
			local.Value = append(local.Value, spread[j])
		}
		local.Start, squares = append(local.Start, len(local.Index)), squares+len(index)*len(index)
	}
	// A dense product is about this much quicker for each operation than scattered updates.
	const denseGain = 16
	count := f.endRow - f.firstRow
	f.crowded = denseGain*squares > (count+denseGain)*(f.size+denseGain)*(f.size+denseGain)
	m.factorWork += float64(squares)
}
