package factor

import (
	"math/bits"

	"github.com/admmhost/admmhost/internal/kernel"
)

// Rows are classed by the number of bits in their length. Those of up to 31 entries are always short.
const shortClass = 5

// splitRows decides which rows are folded into the factor and which are kept beside it, where each
// costs a dense column. It keeps out the longest rows, a class at a time, while that is cheaper.
// Empty rows are in neither list.
func splitRows(n int, blocks []*kernel.CSR) (short, long []rowRef) {
	var classes [33][]rowRef
	total := 0
	for _, block := range blocks {
		total += block.Rows
	}
	short = make([]rowRef, 0, total)
	for b, block := range blocks {
		for i := range block.Rows {
			row, class := rowRef{int32(b), int32(i)}, bits.Len(uint(block.Start[i+1]-block.Start[i]))
			if class > shortClass {
				classes[class] = append(classes[class], row)
			} else if class > 0 {
				short = append(short, row)
			}
		}
	}
	folding := false
	for class := len(classes) - 1; class > shortClass; class-- {
		rows := classes[class]
		if len(rows) > 0 && !folding {
			folding = foldedEntries(n, blocks, rows) <= lowRankEntries(n, len(long)+len(rows))-lowRankEntries(n, len(long))
		}
		if folding {
			short = append(short, rows...)
		} else {
			long = append(long, rows...)
		}
	}
	return short, long
}

// foldedEntries estimates what rows would add to the factor: each is a dense block, which fill
// makes some times larger, but at worst every connected set of columns becomes dense.
func foldedEntries(n int, blocks []*kernel.CSR, rows []rowRef) int {
	const fill = 4
	leader, sizes := kernel.RowNumbers(n), make([]int, n)
	find := func(j int32) int32 {
		for leader[j] != j {
			leader[j] = leader[leader[j]]
			j = leader[j]
		}
		return j
	}
	separate, connected := 0, 0
	for _, row := range rows {
		index, _ := row.entries(blocks)
		separate += fill * len(index) * len(index) / 2
		first := find(index[0])
		for _, j := range index {
			leader[find(j)] = first
		}
	}
	for j := range int32(n) {
		sizes[find(j)]++
	}
	for _, size := range sizes {
		connected += size * (size - 1) / 2
	}
	return min(separate, connected)
}
