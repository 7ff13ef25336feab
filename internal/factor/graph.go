package factor

import (
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// lists holds a list of numbers for each of a range of keys.
type lists struct {
	start []int
	items []int32
}

func (l lists) of(key int32) []int32 { return l.items[l.start[key]:l.start[key+1]] }

// groupBy sorts items under their keys, keeping their order. It runs pairs twice.
func groupBy(keys int, pairs func(add func(key, item int32))) lists {
	next := make([]int, keys+2)
	pairs(func(key, _ int32) { next[key+2]++ })
	for key := range keys {
		next[key+2] += next[key+1]
	}
	items := make([]int32, next[keys+1])
	pairs(func(key, item int32) {
		items[next[key+1]] = item
		next[key+1]++
	})
	return lists{next[:keys+1], items}
}

// neighbours links the unknowns that share a row. It fails if there are more than maxLinks links.
func neighbours(n int, blocks []*kernel.CSR, rows []rowRef, maxLinks int) (lists, bool) {
	rowsWith := groupBy(n, func(add func(key, item int32)) {
		var previous []int32
		for r, row := range rows {
			if index, _ := row.entries(blocks); len(index) > 1 && !slices.Equal(index, previous) {
				for _, j := range index {
					add(j, int32(r))
				}
				previous = index
			}
		}
	})
	graph := lists{make([]int, n+1), make([]int32, 0, len(rowsWith.items))}
	linked := 0
	for i := range int32(n) {
		linked += min(len(rowsWith.of(i)), 1)
	}
	seenBy := slices.Repeat([]int32{none}, n)
	for i := range int32(n) {
		seenBy[i] = i
		for _, r := range rowsWith.of(i) {
			index, _ := rows[r].entries(blocks)
			for _, j := range index {
				if seenBy[j] != i {
					seenBy[j] = i
					graph.items = append(graph.items, j)
				}
			}
			if len(graph.items)-graph.start[i] == linked-1 {
				break
			}
		}
		if graph.start[i+1] = len(graph.items); len(graph.items)/2 > maxLinks {
			return lists{}, false
		}
	}
	return graph, true
}

// none ends a linked list, or stands for no node.
const none = -1
