package prox

import (
	"cmp"
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/sdk/linop"
)

// GroupLasso is mu·Σ‖x[g]‖ over the groups g, each a list of rows, counted from 0, of a variable
// with n rows. A row in no group is unpenalised. Groups may overlap: the penalty then comes with
// a selection operator that gives each group its own copy of its rows.
func GroupLasso(mu float64, n int, groups [][]int) Penalty {
	return groupLasso("prox.GroupLasso", mu, n, groups, slices.Repeat([]float64{1}, len(groups)))
}

// WeightedGroupLasso is GroupLasso with group k's term multiplied by weights[k], which is often
// the square root of its size.
func WeightedGroupLasso(mu float64, n int, groups [][]int, weights []float64) Penalty {
	return groupLasso("prox.WeightedGroupLasso", mu, n, groups, slices.Clone(weights))
}

func groupLasso(constructor string, mu float64, n int, groups [][]int, weights []float64) Penalty {
	members, sizes := slices.Concat(groups...), make([]int, len(groups))
	for k, group := range groups {
		sizes[k] = len(group)
	}
	f := newGroups(constructor, mu, n, members, sizes, weights)
	if f.err != nil || !f.overlap {
		return Penalty{Function: f}
	}
	copies := make([]int, len(members))
	for k := range copies {
		copies[k] = k
	}
	return Penalty{Function: newGroups(constructor, mu, len(copies), copies, sizes, weights), Operator: linop.Select(n, members)}
}

// grouped is the penalty on groups that do not overlap.
type grouped struct {
	norm
	constructor string
	mu          float64
	rows        int
	groups      [][]int
	weights     []float64
	free        []int // the rows in no group
	overlap     bool
}

func newGroups(constructor string, mu float64, n int, members, sizes []int, weights []float64) *grouped {
	f := &grouped{constructor: constructor, mu: mu, rows: n, weights: weights}
	f.traits.Selects = mu > 0
	f.atom = spec.Atom{Name: "group-lasso", Floats: [][]float64{{mu}, weights}, Ints: [][]int{{n}, members, sizes}}
	total := 0
	for _, size := range sizes {
		total += size
	}
	f.err = cmp.Or(spec.NonNegative(constructor, "mu", mu), spec.Count(constructor, "n", n),
		spec.InRange(constructor, "a group's member", 0, n-1, members...),
		spec.InRange(constructor, "a group's size", 0, len(members), sizes...), spec.Length(constructor, "groups", len(members), total),
		spec.Length(constructor, "weights", len(weights), len(sizes)), spec.NonNegative(constructor, "weights", weights...))
	if f.err != nil {
		return f
	}
	taken := make([]bool, n)
	for _, i := range members {
		f.overlap, taken[i] = f.overlap || taken[i], true
	}
	for i := range n {
		if !taken[i] {
			f.free = append(f.free, i)
		}
	}
	for _, size := range sizes {
		f.groups, members = append(f.groups, members[:size]), members[size:]
	}
	return f
}

func (f *grouped) Check(rows, _ int) error {
	if f.err == nil && rows != f.rows {
		return fault.Input("%s: n is %d, but what it penalises has %d rows", f.constructor, f.rows, rows)
	}
	return f.err
}

func groupLength(x []float64, cols int, group []int) float64 {
	total := 0.0
	for _, i := range group {
		for _, v := range x[i*cols:][:cols] {
			total += v * v
		}
	}
	return math.Sqrt(total)
}

func (f *grouped) Value(x []float64, cols int) (total float64) {
	for k, group := range f.groups {
		total += f.weights[k] * groupLength(x, cols, group)
	}
	return f.mu * total
}

func (f *grouped) Prox(dst, v []float64, cols int, step float64) {
	copy(dst, v)
	for k, group := range f.groups {
		keep := 1 - within(groupLength(dst, cols, group), step*f.mu*f.weights[k])
		for _, i := range group {
			for j := i * cols; j < (i+1)*cols; j++ {
				dst[j] = keep*dst[j] + 0 // adding 0 turns -0 into 0
			}
		}
	}
}

func (f *grouped) Shrink(u []float64, cols int) float64 {
	t := within(groupLength(u, cols, f.free), 0)
	for k, group := range f.groups {
		t = min(t, within(groupLength(u, cols, group), f.mu*f.weights[k]))
	}
	return t
}

func (f *grouped) Program(size, cols int) *cone.Program {
	return &cone.Program{Norms: f.Norms(size, cols)}
}

func (f *grouped) Norms(size, cols int) []cone.Norm {
	norms, entries := make([]cone.Norm, 0, len(f.groups)), make([]int32, 0, size)
	for k, group := range f.groups {
		first := len(entries)
		for _, i := range group {
			for j := i * cols; j < (i+1)*cols; j++ {
				entries = append(entries, int32(j))
			}
		}
		if n := (cone.Norm{Entries: slices.Clip(entries[first:]), Weight: f.mu * f.weights[k]}); n.Weight > 0 && len(group) > 0 {
			slices.Sort(n.Entries)
			norms = append(norms, n)
		}
	}
	return norms
}

func decodeGroups(r *spec.Reader) Penalty {
	f := newGroups("prox.GroupLasso", r.Number(0), r.Size(0), r.Indices(1), r.Indices(2), r.Vector(1))
	r.Require(!f.overlap)
	return Penalty{Function: f}
}
