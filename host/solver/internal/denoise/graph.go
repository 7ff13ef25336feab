package denoise

import "slices"

// graph lists the edges at each node, for walks that use each edge once.
type graph struct {
	// The links of node i are those from first[i] to first[i+1].
	first     []int32
	links     []link
	unused    []int32 // how many of a node's last links may be
	used      []bool  // by edge
	bounds    []float64
	bound     float64
	mostLinks int32
	straight  int // counts the edges walked with the stride of the one before
}

// link is an edge as one of its nodes sees it; edge is complemented at the far node.
type link struct{ other, edge int32 }

// newGraph leaves out the edges whose bound is 0.
func newGraph(s *signal) *graph {
	g := &graph{first: make([]int32, s.Size+1), unused: make([]int32, s.Size), used: make([]bool, s.DualSize)}
	eachEdge := func(visit func(index int32, e edge)) {
		for _, v := range s.variations {
			for k := range v.edges() {
				if e := v.edge(k); e.bound > 0 {
					visit(int32(v.Dual.From+k), e)
				}
			}
		}
	}
	eachEdge(func(_ int32, e edge) {
		g.first[e.from+1]++
		g.first[e.to+1]++
		if g.bound == 0 {
			g.bound = s.rows * e.bound
		} else if g.bounds == nil && g.bound != s.rows*e.bound {
			g.bounds = make([]float64, s.DualSize)
		}
	})
	g.mostLinks = slices.Max(g.first)
	for i := range s.Size {
		g.first[i+1] += g.first[i]
	}
	g.links = make([]link, g.first[s.Size])
	eachEdge(func(index int32, e edge) {
		g.links[g.first[e.from]+g.unused[e.from]], g.links[g.first[e.to]+g.unused[e.to]] = link{e.to, index}, link{e.from, ^index}
		g.unused[e.from]++
		g.unused[e.to]++
		if g.bounds != nil {
			g.bounds[index] = s.rows * e.bound
		}
	})
	return g
}

// suitsPaths is false for a graph that is nearly a tree, or has hubs. Those fall into many short
// paths, along which ADMM is slow, while their sparse factors are cheap.
func (g *graph) suitsPaths() bool {
	const leastMeanLinks, mostLinks = 2.8, 32
	joined := 0
	for i, first := range g.first[1:] {
		if first > g.first[i] {
			joined++
		}
	}
	return g.mostLinks <= 2 || g.mostLinks <= mostLinks && float64(len(g.links)) >= leastMeanLinks*float64(joined)
}

func (g *graph) cover(y []float64) (trunk, branches *paths) {
	if !g.suitsPaths() {
		return nil, nil
	}
	nodes := len(g.unused)
	trunk, visited := g.newPaths(nodes), make([]bool, nodes)
	for _, endsOnly := range []bool{true, false} { // a walk from its middle would cut a chain in two
		for node := range int32(nodes) {
			if !visited[node] && (!endsOnly || g.first[node+1]-g.first[node] == 1) {
				g.walk(trunk, node, visited)
			}
		}
	}
	left := len(g.links)/2 - (nodes - (len(trunk.starts) - 1))
	branches = g.newPaths(left + left/8)
	for node := int32(0); int(node) < nodes && left > 0; node++ {
		for g.next(node, 0, nil) != nil {
			g.walk(branches, node, nil)
		}
	}
	// A strong penalty makes large pieces, and winding paths carry flow across those too slowly.
	const strong = 15
	if winding := g.mostLinks > 2 && 3*g.straight < len(g.links)/2; winding && branches.strength(y) > strong {
		return nil, nil
	}
	return trunk, branches
}

func (g *graph) newPaths(places int) *paths {
	return &paths{starts: []int32{0}, nodes: make([]int32, 0, places), edges: make([]int32, 0, places), bound: g.bound}
}

// walk adds a path from the node, which avoids and marks those visited unless that is nil. A path
// that has run straight ends where it would turn, so that a grid falls into its rows and columns.
func (g *graph) walk(p *paths, node int32, visited []bool) {
	var stride, straight int32
	for {
		if visited != nil {
			visited[node] = true
		}
		l := g.next(node, stride, visited)
		if l != nil && l.other-node == stride {
			straight++
			g.straight++
		} else if l == nil || straight > 1 && g.mostLinks > 2 {
			g.add(p, node, 0)
			p.starts = append(p.starts, int32(p.size()))
			return
		}
		g.add(p, node, l.edge)
		g.used[indexOf(l.edge)], stride, node = true, l.other-node, l.other
	}
}

func (g *graph) add(p *paths, node, edge int32) {
	p.nodes, p.edges = append(p.nodes, node), append(p.edges, edge)
	if g.bounds != nil {
		p.bounds = append(p.bounds, g.bounds[indexOf(edge)])
	}
}

// next picks an unused link: one with the same stride if it soon finds one, else the first. It drops
// the used ones that it meets, so that a node with many links is not read again and again.
func (g *graph) next(node, stride int32, visited []bool) (found *link) {
	const mostTried = 32
	links := g.links[g.first[node]:g.first[node+1]]
	for k, tried := len(links)-int(g.unused[node]), 0; k < len(links) && tried < mostTried; k++ {
		switch l := &links[k]; {
		case g.used[indexOf(l.edge)]:
			if k == len(links)-int(g.unused[node]) {
				g.unused[node]--
			}
		case visited != nil && visited[l.other]:
		case l.other-node == stride:
			return l
		default:
			if tried++; found == nil {
				found = l
			}
		}
	}
	return found
}
