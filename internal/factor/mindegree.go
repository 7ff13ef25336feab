package factor

import (
	"math"
	"slices"
)

// minimumDegree orders the unknowns by approximate minimum degree (Amestoy, Davis and Duff). It
// returns groups of unknowns that are eliminated together, in order, and fails once the factor
// passes maxEntries.
func minimumDegree(graph lists, maxEntries int) (groups lists, ok bool) {
	q, hubs := newQuotient(graph)
	groups = lists{start: []int{0}, items: make([]int32, 0, len(q.nodes))}
	for q.remaining > 0 {
		pivot := q.queue.takeLeast(q.nodes)
		k, rest := q.eliminate(pivot)
		// The rest are now a clique, whose entries are still to come.
		if maxEntries -= trapezoid(k, rest); maxEntries < trapezoid(rest, 0) {
			return lists{}, false
		}
		for i := pivot; i != none; i = q.follower[i] {
			groups.items = append(groups.items, i)
		}
		groups.start = append(groups.start, len(groups.items))
	}
	if len(hubs) > 0 {
		groups.items = append(groups.items, hubs...)
		groups.start = append(groups.start, len(groups.items))
	}
	return groups, true
}

// trapezoid counts the entries of k rows of a factor that reach rest later columns.
func trapezoid(k, rest int) int { return k*(k+1)/2 + k*rest }

// node is a variable, which stands for weight unknowns with the same neighbours, or, once
// eliminated, an element: the clique that its elimination made.
type node struct {
	// The node's list in the pool: a variable's elements and then its variables, or an element's variables.
	start            int
	elements, length int32
	// weight is zero once the node is not a variable, and negated while it is in the new element.
	weight int32
	// degree bounds the weight of a variable's neighbours, and is the weight of an element.
	degree         int32
	next, previous int32 // in the queue
	// mark, less the current stamp, is an element's weight outside the new element; 0 if it is absorbed.
	mark int
}

// quotient is the graph of what remains to be eliminated, with cliques kept as elements.
type quotient struct {
	nodes     []node
	pool      []int32
	queue     degreeQueue
	remaining int32
	stamp     int
	// follower chains the unknowns of a variable, from the variable itself to its tail.
	follower, tail []int32
	candidates     []uint64
}

// newQuotient sets aside the hubs, whose many neighbours would make every step slow, to go last.
func newQuotient(graph lists) (q *quotient, hubs []int32) {
	n := len(graph.start) - 1
	q = &quotient{
		nodes: make([]node, n), pool: append(make([]int32, 0, 2*len(graph.items)+n), graph.items...),
		queue: newDegreeQueue(n), stamp: 2, follower: slices.Repeat([]int32{none}, n), tail: make([]int32, n),
	}
	many := int32(min(n, 10*max(int(math.Sqrt(float64(n))), len(graph.items)/max(n, 1))))
	for i := range int32(n) {
		length := int32(len(graph.of(i)))
		if length > many {
			hubs = append(hubs, i)
			continue
		}
		q.nodes[i], q.tail[i] = node{start: graph.start[i], length: length, weight: 1, degree: length, mark: 1}, i
		q.queue.add(q.nodes, i)
		q.remaining++
	}
	return q, hubs
}

func (q *quotient) list(v *node) []int32 { return q.pool[v.start:][:v.length] }

// eliminate turns a variable into an element, and returns the unknowns that go and those they touch.
func (q *quotient) eliminate(pivot int32) (k, rest int) {
	p, before := &q.nodes[pivot], q.remaining
	q.remaining -= p.weight
	members := q.formElement(p)
	q.measureElements(members)
	q.candidates = q.candidates[:0]
	for _, i := range members {
		q.update(i, pivot)
	}
	q.stamp += len(q.nodes) + 1
	q.mergeTwins()

	p.length, p.degree = 0, 0
	for _, i := range members {
		if v := &q.nodes[i]; v.weight < 0 {
			v.weight = -v.weight
			members[p.length] = i
			p.length++
			p.degree += v.weight
		}
	}
	for _, i := range q.list(p) {
		v := &q.nodes[i]
		v.degree = min(v.degree+p.degree, q.remaining) - v.weight
		q.queue.add(q.nodes, i)
	}
	return int(before - q.remaining), int(p.degree)
}

// formElement lists the pivot's neighbours at the end of the pool, and absorbs its elements.
func (q *quotient) formElement(p *node) []int32 {
	old, start := q.list(p), len(q.pool)
	p.weight = 0
	gather := func(variables []int32) {
		for _, i := range variables {
			if v := &q.nodes[i]; v.weight > 0 {
				v.weight = -v.weight
				q.queue.remove(q.nodes, i)
				q.pool = append(q.pool, i)
			}
		}
	}
	for _, e := range old[:p.elements] {
		if element := &q.nodes[e]; element.mark != 0 {
			gather(q.list(element))
			element.mark = 0
		}
	}
	gather(old[p.elements:])
	p.start = start
	return q.pool[start:]
}

// measureElements finds, for each element next to the new one, how much of it lies outside.
func (q *quotient) measureElements(members []int32) {
	for _, i := range members {
		v := &q.nodes[i]
		for _, e := range q.list(v)[:v.elements] {
			if element := &q.nodes[e]; element.mark >= q.stamp {
				element.mark += int(v.weight)
			} else if element.mark != 0 {
				element.mark = q.stamp + int(element.degree+v.weight)
			}
		}
	}
}

// update prunes a member's list of what the new element covers, and bounds its degree outside that.
func (q *quotient) update(i, pivot int32) {
	v := &q.nodes[i]
	list := q.list(v)
	kept, outside, hash := int32(0), 0, uint32(0)
	keep := func(j int32, weight int) {
		list[kept] = j
		kept, outside, hash = kept+1, outside+weight, hash+uint32(j)
	}
	for _, e := range list[:v.elements] {
		if element := &q.nodes[e]; element.mark > q.stamp {
			keep(e, element.mark-q.stamp)
		} else {
			element.mark = 0
		}
	}
	elements := kept
	for _, j := range list[v.elements:] {
		if weight := q.nodes[j].weight; weight > 0 {
			keep(j, int(weight))
		}
	}
	if kept == 0 { // it has no neighbours but the pivot's, so it goes with the pivot
		q.remaining += v.weight
		q.absorb(pivot, i)
		return
	}
	// The pivot, or an element that it absorbed, has left the list, so there is room for the new one.
	list[kept] = list[elements]
	list[elements] = list[0]
	list[0] = pivot
	v.elements, v.length, v.degree = elements+1, kept+1, int32(min(int(v.degree), outside))
	q.candidates = append(q.candidates, uint64(hash)<<32|uint64(i))
}

func (q *quotient) absorb(into, i int32) {
	q.follower[q.tail[into]], q.tail[into] = i, q.tail[i]
	q.nodes[i].weight = 0
}

// mergeTwins joins the members of the new element whose lists have become the same.
func (q *quotient) mergeTwins() {
	slices.Sort(q.candidates)
	for at, candidate := range q.candidates {
		v, marked := &q.nodes[uint32(candidate)], false
		for _, other := range q.candidates[at+1:] {
			if other>>32 != candidate>>32 || v.weight == 0 {
				break
			}
			twin := &q.nodes[uint32(other)]
			if twin.weight == 0 || twin.length != v.length {
				continue
			}
			if !marked {
				q.markList(v)
				marked = true
			}
			if !slices.ContainsFunc(q.list(twin), func(j int32) bool { return q.nodes[j].mark != q.stamp-1 }) {
				v.weight += twin.weight
				q.absorb(int32(candidate), int32(other))
			}
		}
	}
}

func (q *quotient) markList(v *node) {
	for _, j := range q.list(v) {
		q.nodes[j].mark = q.stamp
	}
	q.stamp++
}
