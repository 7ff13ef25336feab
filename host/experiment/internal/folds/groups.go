package folds

import (
	"fmt"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/internal/fault"
)

// group is the rows that share a value of cv.column.
type group struct {
	code   int
	rows   int
	counts []stratumCount // by stratum, rising
}

type stratumCount struct {
	stratum int32
	rows    float64
}

// dealGroups keeps each group in one fold. From the largest group down, it chooses the fold that has
// the least share of that group's classes so far, which evens out the folds' sizes as well.
func (p *Plan) dealGroups(column *table.Split, asked int) error {
	groups, totals := p.countGroups(column)
	all := len(groups)
	groups = slices.DeleteFunc(groups, func(g group) bool {
		return slices.ContainsFunc(g.counts, func(c stratumCount) bool { return c.rows == totals[c.stratum] })
	})
	if p.Stratified = p.hasStrata(); p.Stratified && len(groups) < all {
		if len(groups) < 2 {
			return fault.Input("nearly every value of cv.column has all the rows of some class or task, which a fold could then not learn; choose another column")
		}
		p.Notes = append(p.Notes, fmt.Sprintf("groups that have all the rows of some class or task are always trained on, and never scored: %d", all-len(groups)))
	}
	if err := p.setCount(asked, len(groups), "groups"); err != nil {
		return err
	}
	p.random.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	slices.SortStableFunc(groups, func(a, b group) int { return b.rows - a.rows })

	foldOf := make([]int32, all)
	dealt, sizes := make([]float64, p.Count*len(totals)), make([]int, p.Count) // rows by fold and stratum, and by fold
	for _, g := range groups {
		best, least := 0, math.Inf(1)
		for fold := range p.Count {
			crowding := 0.0 // what the group adds to the sum of the squared shares, beyond what it adds anywhere
			for _, c := range g.counts {
				crowding += dealt[fold*len(totals)+int(c.stratum)] * c.rows / (totals[c.stratum] * totals[c.stratum])
			}
			if crowding < least || crowding == least && sizes[fold] < sizes[best] {
				best, least = fold, crowding
			}
		}
		for _, c := range g.counts {
			dealt[best*len(totals)+int(c.stratum)] += c.rows
		}
		foldOf[g.code], sizes[best] = int32(best)+1, sizes[best]+g.rows
	}
	p.assign(column, foldOf)
	return nil
}

// countGroups also gives the rows of each stratum.
func (p *Plan) countGroups(column *table.Split) (groups []group, totals []float64) {
	numbers, width, strata := p.numberStrata()
	groups, totals = make([]group, len(column.Labels)), make([]float64, len(strata))
	for row, code := range column.Codes {
		if code < 0 {
			continue
		}
		g := &groups[code]
		g.code, g.rows = int(code), g.rows+1
		for _, s := range numbers[row*width:][:width] {
			k, found := slices.BinarySearchFunc(g.counts, s, func(c stratumCount, s int32) int { return int(c.stratum - s) })
			if !found {
				g.counts = slices.Insert(g.counts, k, stratumCount{stratum: s})
			}
			g.counts[k].rows++
			totals[s]++
		}
	}
	return groups, totals
}
