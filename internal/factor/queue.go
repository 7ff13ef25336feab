package factor

import "slices"

// degreeQueue keeps variables in a doubly linked list for each degree.
type degreeQueue struct {
	first []int32
	least int32 // no list before it has anything
}

func newDegreeQueue(n int) degreeQueue { return degreeQueue{first: slices.Repeat([]int32{none}, n+1)} }

func (q *degreeQueue) add(nodes []node, i int32) {
	v := &nodes[i]
	if v.next, v.previous = q.first[v.degree], none; v.next != none {
		nodes[v.next].previous = i
	}
	q.first[v.degree], q.least = i, min(q.least, v.degree)
}

func (q *degreeQueue) remove(nodes []node, i int32) {
	v := &nodes[i]
	if v.next != none {
		nodes[v.next].previous = v.previous
	}
	if v.previous != none {
		nodes[v.previous].next = v.next
	} else {
		q.first[v.degree] = v.next
	}
}

func (q *degreeQueue) takeLeast(nodes []node) int32 {
	for q.first[q.least] == none {
		q.least++
	}
	i := q.first[q.least]
	q.remove(nodes, i)
	return i
}
