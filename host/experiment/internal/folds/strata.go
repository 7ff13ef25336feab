package folds

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/internal/fault"
)

// stratum is the rows of one task that have one class in one target column.
type stratum struct{ task, column, class int32 }

func (p *Plan) hasStrata() bool {
	return p.targets != nil && (p.targets.Class != nil || p.targets.Task != nil)
}

func (p *Plan) labelColumns() int { return max(len(p.targets.Class)/len(p.Of), 1) }

func (p *Plan) stratumOf(row int32, column int) stratum {
	g := stratum{column: int32(column)}
	if p.targets.Task != nil {
		g.task = p.targets.Task[row]
	}
	if p.targets.Class != nil {
		g.class = p.targets.Class[int(row)*len(p.targets.Class)/len(p.Of)+column]
	}
	return g
}

// stratify puts each row with its rarest stratum, so that dealing in turn spreads every stratum evenly.
// It drops a row that is its stratum's only one: without it, its intercept would have no finite value.
func (p *Plan) stratify(order []int32) []int32 {
	columns := p.labelColumns()
	sizes := map[stratum]int{}
	for _, row := range order {
		for column := range columns {
			sizes[p.stratumOf(row, column)]++
		}
	}
	var strata []stratum
	members, alone := map[stratum][]int32{}, 0
	for _, row := range order {
		rarest := p.stratumOf(row, 0)
		for column := 1; column < columns; column++ {
			if g := p.stratumOf(row, column); sizes[g] < sizes[rarest] {
				rarest = g
			}
		}
		if sizes[rarest] == 1 {
			alone++
			continue
		}
		if members[rarest] == nil {
			strata = append(strata, rarest)
		}
		members[rarest] = append(members[rarest], row)
	}
	if alone > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("rows that are the only one of their class or task are always trained on, and never scored: %d", alone))
	}
	slices.SortFunc(strata, func(a, b stratum) int {
		return cmp.Or(cmp.Compare(a.task, b.task), cmp.Compare(a.column, b.column), cmp.Compare(a.class, b.class))
	})
	order = order[:0]
	for _, g := range strata {
		order = append(order, members[g]...)
	}
	return order
}

// numberStrata gives each row's strata as numbers from 0, width of them a row. Without classes or
// tasks all rows are in one.
func (p *Plan) numberStrata() (numbers []int32, width int, strata []stratum) {
	if !p.hasStrata() {
		return make([]int32, len(p.Of)), 1, []stratum{{}}
	}
	width, known := p.labelColumns(), map[stratum]int32{}
	for i := range len(p.Of) * width {
		s := p.stratumOf(int32(i/width), i%width)
		if _, seen := known[s]; !seen {
			known[s], strata = int32(len(strata)), append(strata, s)
		}
		numbers = append(numbers, known[s])
	}
	return numbers, width, strata
}

// checkTraining refuses folds from a column that leave one of them no row of some class to learn
// from. That class's intercept would have no finite value.
func (p *Plan) checkTraining() error {
	if !p.hasStrata() || p.Stratified && p.session.Config.CV.Split != config.SplitGroup {
		return nil
	}
	numbers, width, strata := p.numberStrata()
	first, last := slices.Repeat([]int32{math.MaxInt32}, len(strata)), make([]int32, len(strata))
	for i, s := range numbers {
		if row := i / width; p.isPresent(row) {
			first[s], last[s] = min(first[s], p.Of[row]), max(last[s], p.Of[row])
		}
	}
	forward := p.session.Config.CV.Split == config.SplitForward
	for s := range strata {
		switch {
		case first[s] == 0 || last[s] == 0:
		case p.targets.Schema.Encoding.Survival != nil && strata[s].class == 0: // a fit needs no censored rows
		case forward:
			return fault.Input("the first fold would train on no row of %s, which comes only later; lower cv.folds, so that it trains on more", p.describe(strata[s]))
		case first[s] == last[s]:
			return fault.Input("every row of %s is in one fold, which would then train on none; change the folds, or use cv.split=shuffle", p.describe(strata[s]))
		}
	}
	return nil
}

func (p *Plan) describe(s stratum) string {
	var parts []string
	encoding := p.targets.Schema.Encoding
	if encoding.Survival != nil {
		parts = append(parts, "the events")
	} else if p.targets.Class != nil {
		parts = append(parts, fmt.Sprintf("the class %q", encoding.Classes[s.class]))
	}
	if p.targets.Task != nil {
		parts = append(parts, fmt.Sprintf("the task %q", encoding.Tasks[s.task]))
	}
	return strings.Join(parts, " in ")
}
