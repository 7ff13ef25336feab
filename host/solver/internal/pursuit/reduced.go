package pursuit

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

// reduced is the problem with one variable for each piece.
type reduced struct {
	// piece is each entry's, numbered output by output, or -1 for an entry that stays at 0.
	piece            []int32
	origin, gradient []float64
	own              subproblem.Scalars // each piece's penalty on its value
	links            [][2]int32         // the pairs of pieces that edges join
	linked           subproblem.Scalars // and the penalty on their difference
}

// reduce cuts the current point's pieces where the flow says that they should part.
func (e *Engine) reduce() *reduced {
	x, side, sets := e.current.Point.X2, e.network.side, instance.Forest(kernel.RowNumbers(e.Size))
	for _, link := range e.edges {
		if x[link.a] == x[link.b] && side[link.a] == side[link.b] {
			sets.Join(link.a, link.b)
		}
	}
	r, stays := &reduced{piece: make([]int32, e.Size)}, make([]bool, e.Size)
	for i, hold := range e.network.hold {
		if hold > 0 && side[i] == 0 {
			stays[sets.Root(int32(i))] = true
		}
	}
	for c := range e.Cols {
		for i := c; i < e.Size; i += e.Cols {
			switch root := sets.Root(int32(i)); {
			case stays[root]:
				r.piece[i] = -1
				continue
			case int(root) == i:
				r.piece[i] = int32(len(r.own))
				r.origin, r.gradient, r.own = append(r.origin, x[i]), append(r.gradient, 0), append(r.own, prox.Free())
			default:
				r.piece[i] = r.piece[root]
			}
			p := r.piece[i]
			r.gradient[p], r.own[p] = r.gradient[p]+e.gradient[i], r.own[p].Plus(e.penalties.TermOf(i))
		}
	}
	r.link(e.edges)
	return r
}

func (r *reduced) link(edges []edge) {
	places := map[[2]int32]int{}
	for _, e := range edges {
		a, b := r.piece[e.a], r.piece[e.b]
		switch pair := [2]int32{min(a, b), max(a, b)}; {
		case a == b || e.limit == 0:
		case pair[0] < 0:
			r.own[pair[1]].L1 += e.capacity()
		default:
			place, seen := places[pair]
			if !seen {
				place = len(r.links)
				places[pair], r.links, r.linked = place, append(r.links, pair), append(r.linked, prox.Free())
			}
			r.linked[place].L1 += e.capacity()
		}
	}
}

// minimise writes the minimiser of Newton's model to x, with exact ties and zeros. It returns the model's ΔᵀHΔ.
func (r *reduced) minimise(x []float64, h *hessian.Dense, accuracy subproblem.Accuracy) (length float64, ok bool) {
	count := len(r.own)
	a := kernel.NewCSR(count, count+2*len(r.links))
	for p := range count {
		a.AppendRow([]int32{int32(p)}, []float64{1})
	}
	for _, pair := range r.links {
		a.AppendRow(pair[:], []float64{1, -1})
	}
	split := subproblem.NewSplit([]*subproblem.Term{{Rows: a.Rows, Scalars: slices.Concat(r.own, r.linked)}})
	split.SetOperator(a)
	values := make([]float64, count)
	if !split.Solve(values, subproblem.Model{H: h, Origin: r.origin, Gradient: r.gradient, Scale: h.Diagonal()}, accuracy) {
		return 0, false
	}
	r.snap(values, split.Z, h.Diagonal())
	for i, p := range r.piece {
		if x[i] = 0; p >= 0 {
			x[i] = values[p]
		}
	}
	product := make([]float64, count)
	kernel.Axpy(-1, r.origin, values)
	h.Mul(product, values)
	return kernel.Dot(values, product), true
}

// snap gives the values the zeros and ties of the prox outputs z. Each counts in a mean by its curvature.
func (r *reduced) snap(values, z, curvature []float64) {
	count := len(values)
	sets := instance.Forest(kernel.RowNumbers(count))
	for k, pair := range r.links {
		if z[count+k] == 0 {
			sets.Join(pair[0], pair[1])
		}
	}
	sum, weight, zero := make([]float64, count), make([]float64, count), make([]bool, count)
	for p, value := range values {
		root := sets.Root(int32(p))
		sum[root], weight[root] = sum[root]+curvature[p]*value, weight[root]+curvature[p]
		zero[root] = zero[root] || z[p] == 0 && r.own[p].L1 > 0
	}
	for p := range values {
		root := sets.Root(int32(p))
		if values[p] = 0; !zero[root] {
			values[p] = sum[root] / weight[root]
		}
	}
}
