package hessian

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// This file writes out parts of a Hessian that is held as columns.

// Gather implements Coordinates.
func (h *Columns) Gather(dst []float64, entries []int32) {
	size := len(entries)
	for k, i := range entries {
		clear(dst[k*size:][k:size])
		dst[k*(size+1)] = h.ridge[i]
	}
	for from, to := 0, 0; from < size; from = to {
		output := h.columns[entries[from]].Output
		h.gram.columns = h.gram.columns[:0]
		for ; to < size && h.columns[entries[to]].Output == output; to++ {
			h.gram.columns = append(h.gram.columns, h.columns[entries[to]])
		}
		h.gram.add(h.batch.Team, dst, size, from, h.curvature[output])
	}
	if h.coupled() {
		h.gram.columns = h.gram.columns[:0]
		for _, i := range entries {
			h.gram.columns = append(h.gram.columns, h.couplingOf(int(i)))
		}
		minusOnes := h.metric[len(h.metric)-len(h.moved)-len(h.mixed):][:len(h.mixed)]
		h.gram.add(h.batch.Team, dst, size, 0, minusOnes)
	}
}

// GatherWork implements Coordinates.
func (h *Columns) GatherWork(entries int) float64 {
	stored := float64(h.stored()) * float64(entries) / float64(len(h.columns))
	return GramWork(stored, entries, len(h.curvature[0])) + 2*float64(len(h.followed))/float64(len(h.ends))
}

// Rows implements Coordinates. Several rows of dense columns are one matrix product, which reads each column once.
func (h *Columns) Rows(dst []float64, rows, entries []int32) {
	const leastRows = 4 // that pay for copying the columns into panels
	if len(rows) < leastRows || h.coupled() || h.stored() < len(h.columns)*len(h.slopes[0]) {
		for r, i := range rows {
			h.row(dst[r*len(entries):][:len(entries)], int(i), entries)
		}
		return
	}
	h.gram.columns = h.gram.columns[:0]
	for _, i := range slices.Concat(entries, rows) {
		if i >= 0 {
			h.gram.columns = append(h.gram.columns, h.columns[i])
		}
	}
	products := h.gram.withLast(h.batch.Team, len(rows), h.curvature[h.columns[rows[0]].Output])
	clear(dst[:len(rows)*len(entries)])
	for k, j := range entries {
		if j >= 0 {
			for r, product := range products[:len(rows)] {
				dst[r*len(entries)+k] = product
			}
			products = products[len(rows):]
		}
	}
}

func (h *Columns) row(dst []float64, i int, entries []int32) {
	h.spread = kernel.Sized(h.spread, len(h.slopes[0]))
	against := func(sign float64, c matrix.Column, other func(j int) matrix.Column) {
		c.AddTo(sign, h.spread)
		for k, j := range entries {
			if j >= 0 {
				if o := other(int(j)); o.Output == c.Output {
					dst[k] += o.Dot(h.spread)
				}
			}
		}
		if len(c.Index) == len(h.spread) {
			clear(h.spread)
			return
		}
		for _, row := range c.Index {
			h.spread[row] = 0
		}
	}
	clear(dst)
	weighted := h.columns[i]
	weighted.Value = h.weigh(i)
	against(1, weighted, func(j int) matrix.Column { return h.columns[j] })
	if h.coupled() {
		against(-1, h.couplingOf(i), h.couplingOf)
	}
}

// ColumnGram multiplies some columns with each other.
type ColumnGram struct {
	columns        []matrix.Column
	rows           kernel.CSR
	order          []int32
	panel, root    []float64
	products       []float64
	taken, lengths []int // of each column's entries: before the rows, and in them
}

// Add adds the columns' products with each other, under weights of one sign, to the upper triangle of dst.
func (g *ColumnGram) Add(team *kernel.Team, dst []float64, columns []matrix.Column, weights []float64) {
	g.columns = columns
	g.add(team, dst, len(columns), 0, weights)
}

// GramWork is the cost of Add.
func GramWork(stored float64, columns, rows int) float64 { return min(gramWork(stored, columns, rows)) }

// gramWork is the cost of that by sparse rows, which may be of uneven length, and by dense panels.
func gramWork(stored float64, columns, rows int) (sparse, dense float64) {
	k, n := float64(columns), float64(rows)
	return 8*stored + 1.5*stored*stored/n, k * n * (1 + k/50)
}

// add adds each row's outer product, times its weight, to the upper triangle of a matrix of the given
// size, from its diagonal entry first on. The weights must have one sign.
func (g *ColumnGram) add(team *kernel.Team, dst []float64, size, first int, weights []float64) {
	stored := 0
	for _, c := range g.columns {
		stored += len(c.Value)
	}
	sparse, dense := gramWork(float64(stored), len(g.columns), len(weights))
	if g.orderByLength() < min(sparse, dense) {
		g.addPairs(dst[first*(size+1):], size, weights)
		return
	}
	if dense < sparse {
		sign := math.Copysign(1, kernel.Sum(weights))
		g.eachPanel(team, len(g.columns), weights, func(team *kernel.Team, depth int) {
			kernel.GramColumns(team, dst[first*(size+1):], size, len(g.columns), sign, g.panel, depth)
		})
		return
	}
	// The rows are found a block at a time, which stays in the cache and touches little fresh memory.
	const blockEntries = 1 << 13
	g.taken = kernel.Sized(g.taken, len(g.columns))
	clear(g.taken)
	depth := len(weights)/(1+stored/max(blockEntries, 8*len(g.columns))) + 1
	for from := 0; from < len(weights); from += depth {
		block := weights[from:min(from+depth, len(weights))]
		g.transpose(first, from, len(block))
		for i, weight := range block {
			if index, values := g.rows.Row(i, nil); len(index) > 0 {
				kernel.SparseOuter(dst, size, index, values, weight)
			}
		}
	}
}

// orderByLength lists the columns from the longest, and returns the cost of addPairs.
func (g *ColumnGram) orderByLength() (work float64) {
	const callWork = 12
	g.order = kernel.RowNumbers(len(g.columns))
	slices.SortStableFunc(g.order, func(a, b int32) int { return len(g.columns[b].Value) - len(g.columns[a].Value) })
	for rank, k := range g.order {
		work += float64(rank+4) * float64(callWork+len(g.columns[k].Value)) * 0.7
	}
	return work
}

// addPairs spreads each column out, and multiplies the shorter ones by it. That suits a few columns of
// very different lengths.
func (g *ColumnGram) addPairs(dst []float64, size int, weights []float64) {
	g.panel, g.root = kernel.Sized(g.panel, len(weights)), kernel.Sized(g.root, len(weights))
	clear(g.panel)
	for rank, k := range g.order {
		weighted := g.columns[k]
		weighted.Value = g.root[:len(weighted.Value)]
		dst[int(k)*(size+1)] += g.columns[k].Weigh(weighted.Value, weights)
		weighted.AddTo(1, g.panel)
		for _, l := range g.order[rank+1:] {
			dst[int(min(k, l))*size+int(max(k, l))] += g.columns[l].Dot(g.panel)
		}
		weighted.AddTo(-1, g.panel) // which leaves exactly 0
	}
}

// transpose takes the next count rows from the columns, which it numbers from first.
func (g *ColumnGram) transpose(first, from, count int) {
	// Filling row i moves next[i+1] from that row's start to its end, which leaves Start.
	next := kernel.Sized(g.rows.Start, count+2)
	clear(next)
	g.lengths = g.lengths[:0]
	for k := range g.columns {
		index, length := g.columns[k].Index[g.taken[k]:], 0
		for ; length < len(index) && int(index[length]) < from+count; length++ {
			next[int(index[length])-from+2]++
		}
		g.lengths = append(g.lengths, length)
	}
	for i := 2; i < len(next); i++ {
		next[i] += next[i-1]
	}
	toIndex, toValue := kernel.Sized(g.rows.Index, next[count+1]), kernel.Sized(g.rows.Value, next[count+1])
	for k, length := range g.lengths {
		values := g.columns[k].Value[g.taken[k]:][:length]
		for e, i := range g.columns[k].Index[g.taken[k]:][:length] {
			at := &next[int(i)-from+1]
			toIndex[*at], toValue[*at] = int32(first+k), values[e]
			*at++
		}
		g.taken[k] += length
	}
	g.rows = kernel.CSR{Rows: count, Cols: first + len(g.columns), Start: next[:count+1], Index: toIndex, Value: toValue}
}

// withLast returns each other column's products with the last few, under weights that are not negative.
func (g *ColumnGram) withLast(team *kernel.Team, last int, weights []float64) []float64 {
	others := len(g.columns) - last
	g.products = kernel.Sized(g.products, others*last)
	clear(g.products)
	g.eachPanel(team, 2*last, weights, func(team *kernel.Team, depth int) {
		kernel.GemmShared(team, false, true, others, last, depth, 1, g.panel, depth, g.panel[others*depth:], depth, 1, g.products, last)
	})
	return g.products
}

// eachPanel copies some rows of the columns at a time, times the roots of their weights, and has them multiplied with
// so many columns. It hands on the team only if that pays.
func (g *ColumnGram) eachPanel(team *kernel.Team, against int, weights []float64, multiply func(team *kernel.Team, depth int)) {
	const panelRows = 248 // about one block of the product, and no multiple of a cache's stride
	if float64(len(g.columns)*min(panelRows, len(weights)))*(1+float64(against)/50) < matrix.ThreadWork {
		team = nil
	}
	for from := 0; from < len(weights); from += panelRows {
		depth := min(panelRows, len(weights)-from)
		g.panel, g.root = kernel.Sized(g.panel, depth*len(g.columns)), kernel.Sized(g.root, depth)
		for i := range g.root {
			g.root[i] = math.Sqrt(math.Abs(weights[from+i]))
		}
		team.Run(func(id int) {
			for k := len(g.columns) * id / team.Size(); k < len(g.columns)*(id+1)/team.Size(); k++ {
				weighRows(g.panel[k*depth:][:depth], g.columns[k], g.root, from, len(weights))
			}
		})
		multiply(team, depth)
	}
}

// weighRows writes a column's entries from a row on, times their factors. There are so many rows in all.
func weighRows(dst []float64, c matrix.Column, factors []float64, from, rows int) {
	if len(c.Value) == rows {
		kernel.Mul(dst, c.Value[from:], factors)
		return
	}
	clear(dst)
	at, _ := slices.BinarySearch(c.Index, int32(from))
	for ; at < len(c.Index) && int(c.Index[at]) < from+len(dst); at++ {
		i := int(c.Index[at]) - from
		dst[i] = c.Value[at] * factors[i]
	}
}
