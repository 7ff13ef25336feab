package pursuit

import "slices"

// network finds the multipliers of the edges whose ends are equal, as a maximum flow by Dinic's method.
// What cannot flow marks the parts of a piece that should move apart. Arc 2e runs along edge e, and 2e+1 back.
type network struct {
	start, arcs []int32   // the arcs that leave each node
	head        []int32   // where each arc ends
	room        []float64 // what each arc can still carry

	// force is each node's negative gradient less what flows out. Up to hold of it, either way, is
	// taken by the node's own l1 term.
	force, hold []float64
	// side is 1 for a node that should rise from its piece, and -1 for one that should fall.
	side []int8

	back            int32 // 1 while negative force is routed, against the arcs
	excess          []float64
	distance, tried []int32
	queue           []int32
}

func newNetwork(nodes int, edges []edge) *network {
	n := &network{
		start: make([]int32, nodes+1), arcs: make([]int32, 2*len(edges)), room: make([]float64, 2*len(edges)),
		force: make([]float64, nodes), hold: make([]float64, nodes), side: make([]int8, nodes),
		excess: make([]float64, nodes), distance: make([]int32, nodes),
	}
	for _, e := range edges {
		n.head = append(n.head, e.b, e.a)
		n.start[e.a+1]++
		n.start[e.b+1]++
	}
	for i := range nodes {
		n.start[i+1] += n.start[i]
	}
	n.tried = slices.Clone(n.start)
	for arc := range n.head {
		tail := n.head[arc^1]
		n.arcs[n.tried[tail]] = int32(arc)
		n.tried[tail]++
	}
	return n
}

// flow is what edge e carries from its first end to its second.
func (n *network) flow(e int) float64 { return (n.room[2*e+1] - n.room[2*e]) / 2 }

// balance routes the positive force, and then the negative.
func (n *network) balance(stopped func() bool) {
	clear(n.side)
	for back, sign := range [...]float64{1, -1} {
		n.back = int32(back)
		for i, force := range n.force {
			n.excess[i] = sign*force - n.hold[i]
		}
		for n.measure() && !stopped() {
			copy(n.tried, n.start)
			for i, excess := range n.excess {
				if excess > 0 && n.distance[i] > 0 {
					n.excess[i] = n.push(int32(i), excess)
				}
			}
		}
		n.markReached(int8(sign))
		for i, excess := range n.excess {
			n.force[i] = sign * (excess + n.hold[i])
		}
	}
}

// measure finds each node's distance to one that can take more, or -1. It reports whether some excess can get there.
func (n *network) measure() (useful bool) {
	n.queue = n.queue[:0]
	for i, excess := range n.excess {
		if n.distance[i] = -1; excess < 0 {
			n.distance[i], n.queue = 0, append(n.queue, int32(i))
		}
	}
	for k := 0; k < len(n.queue); k++ {
		i := n.queue[k]
		for _, arc := range n.arcs[n.start[i]:n.start[i+1]] {
			if j := n.head[arc]; n.distance[j] < 0 && n.room[arc^1^n.back] > 0 {
				n.distance[j], n.queue, useful = n.distance[i]+1, append(n.queue, j), useful || n.excess[j] > 0
			}
		}
	}
	return useful
}

// push sends an amount from node i along shortest paths, and returns what is left of it.
func (n *network) push(i int32, amount float64) float64 {
	if n.distance[i] == 0 {
		taken := min(amount, -n.excess[i])
		n.excess[i] += taken
		return amount - taken
	}
	for ; n.tried[i] < n.start[i+1]; n.tried[i]++ {
		arc := n.arcs[n.tried[i]]
		j, room := n.head[arc], &n.room[arc^n.back]
		if *room <= 0 || n.distance[j] != n.distance[i]-1 {
			continue
		}
		offered := min(amount, *room)
		sent := offered - n.push(j, offered)
		*room, n.room[arc^1^n.back], amount = *room-sent, n.room[arc^1^n.back]+sent, amount-sent
		if amount <= 0 {
			break
		}
	}
	return amount
}

// markReached gives the side to every node that the remaining excess can flow to.
func (n *network) markReached(side int8) {
	n.queue = n.queue[:0]
	for i, excess := range n.excess {
		if excess > 0 {
			n.side[i], n.queue = side, append(n.queue, int32(i))
		}
	}
	for k := 0; k < len(n.queue); k++ {
		i := n.queue[k]
		for _, arc := range n.arcs[n.start[i]:n.start[i+1]] {
			if j := n.head[arc]; n.side[j] != side && n.room[arc^n.back] > 0 {
				n.side[j], n.queue = side, append(n.queue, j)
			}
		}
	}
}
