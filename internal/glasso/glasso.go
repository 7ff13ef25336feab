// Package glasso selects a sparse inverse covariance by the graphical lasso:
//
//	minimise tr(SΘ) - log det Θ + alpha·Σ|Θij| over i ≠ j,
//
// by block coordinate ascent on the dual (Friedman, Hastie and Tibshirani, 2008).
package glasso

import (
	"context"
	"errors"
	"math"
	"slices"
)

// ErrUnsettled is the error of an estimate that does not converge.
var ErrUnsettled = errors.New("the estimate does not settle")

// Edges lists, in order, the pairs i < j at which Θ is not zero, for an n×n correlation matrix.
// The matrix may be singular. Its diagonal is taken as 1, and a NaN as 0.
// The error is ErrUnsettled, or the cause of ctx's end.
func Edges(ctx context.Context, correlation []float64, n int, alpha float64) (edges [][2]int, err error) {
	for _, members := range components(correlation, n, alpha) {
		b := newBlock(restrict(correlation, n, members), len(members), alpha)
		if err := b.solve(ctx); err != nil {
			return nil, err
		}
		for j, column := range b.columns {
			for _, i := range column.index {
				edges = append(edges, [2]int{members[min(int(i), j)], members[max(int(i), j)]})
			}
		}
	}
	slices.SortFunc(edges, func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
	return slices.Compact(edges), nil
}

// components groups the nodes that correlations above alpha connect, leaving out lone ones.
// Θ has no entry between two groups, so each is a problem of its own.
func components(s []float64, n int, alpha float64) (groups [][]int) {
	seen := make([]bool, n)
	for first := range n {
		if seen[first] {
			continue
		}
		seen[first] = true
		members := []int{first}
		for k := 0; k < len(members); k++ {
			for j, v := range s[members[k]*n:][:n] {
				if !seen[j] && math.Abs(v) > alpha {
					seen[j], members = true, append(members, j)
				}
			}
		}
		if len(members) > 1 {
			slices.Sort(members)
			groups = append(groups, members)
		}
	}
	return groups
}

// restrict copies the members' rows and columns, with a zero diagonal.
func restrict(s []float64, n int, members []int) []float64 {
	part := make([]float64, 0, len(members)*len(members))
	for _, i := range members {
		for _, j := range members {
			v := s[i*n+j]
			if i == j || math.IsNaN(v) {
				v = 0
			}
			part = append(part, v)
		}
	}
	return part
}
