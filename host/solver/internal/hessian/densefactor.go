package hessian

import (
	"slices"
	"sync/atomic"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
)

// This file solves systems in a Dense.

// manyTwins is the cost of an inverse in factors, and so the number of twins for which one is made.
const manyTwins = 6

// Factor implements Factorable. No row of a may join two blocks. Twins that a and c treat alike share
// one factor.
func (d *Dense) Factor(a *kernel.CSR, c []float64) bool {
	rows := make([][]int, len(d.Blocks))
	for row, weight := range c {
		if from := a.Start[row]; from < a.Start[row+1] && weight != 0 {
			id := d.owner[a.Index[from]]
			rows[id] = append(rows[id], row)
		}
	}
	for id := range d.Blocks {
		b := &d.Blocks[id]
		b.sameFactor = b.Twin && slices.EqualFunc(rows[id-1], rows[id], func(r, s int) bool { return c[r] == c[s] && shifted(a, r, s, b.Size) })
	}
	var failed atomic.Bool
	d.eachBlock(func(id int, b *Block) {
		if !b.sameFactor && !Definite(func(ridge float64) bool {
			b.addRows(a, c, rows[id])
			return Cholesky(b.factor, b.Size, ridge, d.team)
		}) {
			failed.Store(true)
		}
	})
	if failed.Load() {
		return false
	}
	for b, count := range d.runs(hasSameFactor) {
		if count >= manyTwins {
			b.invert()
		}
	}
	return true
}

// eachBlock deals large blocks that differ among the threads.
func (d *Dense) eachBlock(visit func(id int, b *Block)) {
	team := d.team
	if len(d.Blocks) < team.Size() || d.entries < matrix.ThreadWork || slices.ContainsFunc(d.Blocks, func(b Block) bool { return b.Twin }) {
		team = nil // which leaves it free for each block's own work
	}
	team.Run(func(worker int) {
		for id := worker; id < len(d.Blocks); id += team.Size() {
			visit(id, &d.Blocks[id])
		}
	})
}

func hasSameFactor(b *Block) bool { return b.sameFactor }

// invert replaces the factor by the inverse, with which many solves are one matrix product.
func (b *Block) invert() {
	lower := scratch.Get(b.Size * b.Size) // the inverse of the factor's transpose
	defer lower.Release()
	clear(lower.Data)
	for i := range b.Size {
		lower.Data[i*(b.Size+1)] = 1
	}
	kernel.Forward(b.factor, b.Size, b.Size, lower.Data, b.Size)
	clear(b.factor)
	kernel.Gram(b.factor, b.Size, lower.Data, b.Size)
	kernel.Mirror(b.factor, b.Size)
}

// shifted reports whether row s is row r, moved right by so many columns.
func shifted(a *kernel.CSR, r, s, by int) bool {
	rIndex, rValues := a.Row(r, nil)
	sIndex, sValues := a.Row(s, nil)
	return slices.Equal(rValues, sValues) && slices.EqualFunc(rIndex, sIndex, func(i, j int32) bool { return int(j-i) == by })
}

// addRows sets the factor's upper triangle to H plus the rows' weighted outer products.
func (b *Block) addRows(a *kernel.CSR, c []float64, rows []int) {
	b.factor = append(b.factor[:0], b.H...)
	for _, row := range rows {
		index, values := a.Row(row, nil)
		for k, i := range index {
			line, scale := b.factor[(int(i)-b.From)*b.Size:], c[row]*values[k]
			for l := k; l < len(index); l++ {
				line[int(index[l])-b.From] += scale * values[l]
			}
		}
	}
}

// Solve implements Factorable.
func (d *Dense) Solve(x []float64) {
	if !slices.ContainsFunc(d.Blocks, func(b Block) bool { return b.sameFactor }) {
		d.eachBlock(func(_ int, b *Block) { kernel.CholeskySolve(b.factor, b.Size, b.of(x), 1) })
		return
	}
	for b, count := range d.runs(hasSameFactor) {
		if count < manyTwins {
			for k := range count {
				kernel.CholeskySolve(b.factor, b.Size, x[b.From+k*b.Size:][:b.Size], 1)
			}
			continue
		}
		d.given = append(d.given[:0], x[b.From:][:count*b.Size]...)
		kernel.GemmShared(d.teamFor(b, count), false, false, count, b.Size, b.Size, 1, d.given, b.Size, b.factor, b.Size, 0, x[b.From:], b.Size)
	}
}

// FactorWork implements Factorable. It expects twins to share their factor.
func (d *Dense) FactorWork() (factor, solve float64) {
	for b, count := range d.runs(isTwin) {
		factor += CholeskyWork(b.Size) * float64(1+(manyTwins-1)*min(count/manyTwins, 1))
		solve += float64(len(b.H))*(1+float64(count-1)/4)/3 + 40*float64(b.Size*count)
	}
	return factor, solve
}
