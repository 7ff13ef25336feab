package linop

import (
	"cmp"
	"slices"

	"github.com/admmhost/admmhost/internal/csr"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
)

// DiffAt is Diff for values at uneven positions t, as in Tibshirani's trend filtering. Order 1 gives
// x[i+1] - x[i], order 2 the changes of slope (x[i+1] - x[i])/(t[i+1] - t[i]), and each higher order the
// changes of the next derivative. It is 0 on polynomials in t of a lower degree than order, and equals
// Diff where the positions are 1 apart. They must differ, and may come in any order: rows go by rising t.
func DiffAt(positions []float64, order int) Operator {
	const name = "linop.DiffAt"
	t, n := slices.Clone(positions), len(positions)
	b := base{
		rows: max(n-order, 0), cols: n, atom: spec.Atom{Name: "diff-at", Floats: [][]float64{t}, Ints: [][]int{{order}}},
		err: cmp.Or(spec.Finite(name, "positions", t...), spec.InRange(name, "order", 0, maxOrder, order)),
	}
	rising := kernel.RowNumbers(n)
	slices.SortFunc(rising, func(i, j int32) int { return cmp.Or(cmp.Compare(t[i], t[j]), cmp.Compare(i, j)) })
	for k := 1; k < n && b.err == nil; k++ {
		if i, j := rising[k-1], rising[k]; t[i] == t[j] {
			b.err = fault.Input("%s: positions[%d] and positions[%d] are both %v; merge such rows into one, with their mean and a row weight", name, i, j, t[i])
		}
	}
	return newSparse(b, func() *kernel.CSR {
		return csr.Assemble(b.rows, n, b.rows*(order+1), func(r *csr.Row, i int) {
			nodes := rising[i:][:order+1]
			for _, j := range nodes {
				r.Add(int(j), differenceWeight(t, nodes, j))
			}
		})
	})
}

// differenceWeight is that of node j in the divided difference on the nodes, times (order - 1)! and their span.
func differenceWeight(t []float64, nodes []int32, j int32) float64 {
	if len(nodes) == 1 {
		return 1
	}
	weight, count := t[nodes[len(nodes)-1]]-t[nodes[0]], 0.0
	for _, k := range nodes {
		if k != j {
			weight *= max(count, 1) / (t[j] - t[k])
			count++
		}
	}
	return weight
}
