package factor

import "slices"

// tree is the elimination tree over groups of unknowns. A parent comes after its children.
type tree struct {
	groups lists
	// reach lists the later unknowns that each group's rows of the factor touch.
	reach  lists
	parent []int32
	// host is the group that each one has been merged into, which may be itself.
	host []int32
}

// newTree fails once the factor passes maxEntries.
func newTree(graph, groups lists, maxEntries int) (*tree, bool) {
	n, count := len(groups.items), int32(len(groups.start)-1)
	t := &tree{groups: groups, reach: lists{start: make([]int, count+1)}, parent: make([]int32, count)}
	groupOf, seenBy := make([]int32, n), slices.Repeat([]int32{none}, n)
	for g := range count {
		for _, i := range groups.of(g) {
			groupOf[i] = g
		}
	}
	child, sibling := slices.Repeat([]int32{none}, int(count)), make([]int32, count)
	for g := range count {
		parent := count
		touch := func(unknowns []int32) {
			for _, j := range unknowns {
				if groupOf[j] > g && seenBy[j] != g {
					seenBy[j], parent = g, min(parent, groupOf[j])
					t.reach.items = append(t.reach.items, j)
				}
			}
		}
		for _, i := range groups.of(g) {
			touch(graph.of(i))
		}
		for c := child[g]; c != none; c = sibling[c] {
			touch(t.reach.of(c))
		}
		t.reach.start[g+1], t.parent[g] = len(t.reach.items), none
		if parent < count {
			t.parent[g], sibling[g], child[parent] = parent, child[parent], g
		}
		if maxEntries -= trapezoid(len(groups.of(g)), len(t.reach.of(g))); maxEntries < 0 {
			return nil, false
		}
	}
	t.amalgamate()
	return t, true
}

// amalgamate merges a group into its parent where the zeros that adds cost less than another front.
func (t *tree) amalgamate() {
	count := int32(len(t.parent))
	pivots, entries := make([]int, count), make([]int, count)
	for g := range count {
		pivots[g] = len(t.groups.of(g))
		entries[g] = trapezoid(pivots[g], len(t.reach.of(g)))
	}
	t.host = make([]int32, count)
	for g, p := range t.parent {
		if t.host[g] = int32(g); p == none {
			continue
		}
		needed := entries[g] + entries[p]
		zeros := trapezoid(pivots[g]+pivots[p], len(t.reach.of(p))) - needed
		if zeros <= frontOverhead+2*len(t.reach.of(int32(g)))+needed/32 {
			t.host[g], pivots[p], entries[p] = p, pivots[p]+pivots[g], needed
		}
	}
	for g := count - 1; g >= 0; g-- {
		t.host[g] = t.host[t.host[g]]
	}
}

// frontOverhead is about what handling a front costs, in entries.
const frontOverhead = 48

// postorder lists the groups that remain, each subtree in one run that ends with its root.
func (t *tree) postorder() (order []int32, children lists) {
	top := int32(len(t.parent))
	children = groupBy(len(t.parent)+1, func(add func(key, item int32)) {
		for g, p := range t.parent {
			if p == none {
				add(top, int32(g))
			} else if t.host[g] == int32(g) {
				add(t.host[p], int32(g))
			}
		}
	})
	for stack := slices.Clone(children.of(top)); len(stack) > 0; {
		g := stack[len(stack)-1]
		order, stack = append(order, g), append(stack[:len(stack)-1], children.of(g)...)
	}
	slices.Reverse(order)
	return order, children
}
