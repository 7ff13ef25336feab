package denoise

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
)

// A hole is a connected set of nodes of weight 0. Only the flow over its rim moves it, and that is spread
// over all its nodes. So its rho is holeShare over its depth: with the others', it would take thousands of
// steps to settle. Holes of up to shallow edges in depth, as in a fold of cv, gain nothing.
const holeShare, shallow = 0.3, 2

// findHoles gives each node the nearest target that has a weight, and the factor on its rho. That is nil if
// no hole is deep.
func findHoles(s *signal) (filled, softness []float64) {
	if !slices.Contains(s.weights, 0) {
		return s.y, nil
	}
	g, holes := newGraph(s), instance.Forest(slices.Clone(kernel.RowNumbers(s.Size)))
	filled, depth, queue := slices.Clone(s.y), make([]int32, s.Size), make([]int32, 0, s.Size)
	for node, weight := range s.weights {
		if weight > 0 {
			queue = append(queue, int32(node))
		}
	}
	for k := 0; k < len(queue); k++ {
		node := queue[k]
		for _, l := range g.links[g.first[node]:g.first[node+1]] {
			if s.weights[l.other] > 0 {
				continue
			}
			if depth[node] > 0 {
				holes.Join(node, l.other)
			}
			if depth[l.other] == 0 {
				depth[l.other], filled[l.other], queue = depth[node]+1, filled[node], append(queue, l.other)
			}
		}
	}
	if slices.Max(depth) <= shallow {
		return s.y, nil
	}
	for _, node := range queue { // the deepest come last
		depth[holes.Root(node)] = max(depth[holes.Root(node)], depth[node])
	}
	softness = slices.Repeat([]float64{1}, s.Size)
	for node := range softness {
		if deepest := depth[holes.Root(int32(node))]; deepest > 0 {
			softness[node] = holeShare / float64(deepest)
		}
	}
	return filled, softness
}
