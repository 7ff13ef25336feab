// Package folds divides a problem's rows for cross-validation, and scores fits on those held out.
package folds

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/internal/fault"
)

const defaultCount = 10

// Plan says which fold holds out each row. It depends on the data and the seed alone, so that every
// process that shares the work makes the same one.
type Plan struct {
	Count int
	// Of numbers each row's fold from 1. A row that is never held out has 0.
	Of         []int32
	Stratified bool
	Notes      []string

	held    [][]int32 // the rows of each value of Of
	session *fitting.Session
	task    *fitting.Task
	targets *table.Targets // nil for a general sum, whose terms are its rows
}

// New deals the task's rows into count folds, or the default number for 0.
func New(session *fitting.Session, task *fitting.Task, count int, seed uint64) (p *Plan, err error) {
	p = &Plan{session: session, task: task}
	rows := session.Train.Rows()
	if task.Problem.Sum != nil {
		rows, _, _ = task.Problem.Sum.Shape()
	} else if p.targets, err = session.Train.Table.EncodeAs(task.Schema); err != nil {
		return nil, err
	}
	p.Of = make([]int32, rows)
	order := p.shuffled(seed)
	if p.targets != nil && (p.targets.Class != nil || p.targets.Task != nil) {
		p.Stratified, order = true, p.stratify(order)
	}
	p.Count = cmp.Or(count, min(defaultCount, len(order)))
	if len(order) < max(p.Count, 2) {
		return nil, fault.Input("%d folds need as many rows to hold out, and there are %d; lower cv.folds", max(p.Count, 2), len(order))
	}
	for place, row := range order {
		p.Of[row] = int32(place%p.Count) + 1
	}
	p.held = make([][]int32, p.Count+1)
	for i, of := range p.Of {
		p.held[of] = append(p.held[of], int32(i))
	}
	return p, nil
}

// shuffled leaves out the rows of weight 0, so that the folds are those of a file without them.
func (p *Plan) shuffled(seed uint64) []int32 {
	var order []int32
	for i := range p.Of {
		if weights := p.task.Data.Weights; weights == nil || weights[i] > 0 {
			order = append(order, int32(i))
		}
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	return order
}

// group is the rows of one task that have one class in one target column.
type group struct{ task, column, class int32 }

func (p *Plan) groupOf(row int32, column int) group {
	g := group{column: int32(column)}
	if p.targets.Task != nil {
		g.task = p.targets.Task[row]
	}
	if p.targets.Class != nil {
		g.class = p.targets.Class[int(row)*len(p.targets.Class)/len(p.Of)+column]
	}
	return g
}

// stratify puts each row with its rarest group, so that dealing in turn spreads every group evenly.
// It drops a row that is its group's only one: without it, its intercept would have no finite value.
func (p *Plan) stratify(order []int32) []int32 {
	columns := max(len(p.targets.Class)/len(p.Of), 1)
	sizes := map[group]int{}
	for _, row := range order {
		for column := range columns {
			sizes[p.groupOf(row, column)]++
		}
	}
	var groups []group
	members, alone := map[group][]int32{}, 0
	for _, row := range order {
		rarest := p.groupOf(row, 0)
		for column := 1; column < columns; column++ {
			if g := p.groupOf(row, column); sizes[g] < sizes[rarest] {
				rarest = g
			}
		}
		if sizes[rarest] == 1 {
			alone++
			continue
		}
		if members[rarest] == nil {
			groups = append(groups, rarest)
		}
		members[rarest] = append(members[rarest], row)
	}
	if alone > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("rows that are the only one of their class or task are always trained on, and never scored: %d", alone))
	}
	slices.SortFunc(groups, func(a, b group) int {
		return cmp.Or(cmp.Compare(a.task, b.task), cmp.Compare(a.column, b.column), cmp.Compare(a.class, b.class))
	})
	order = order[:0]
	for _, g := range groups {
		order = append(order, members[g]...)
	}
	return order
}

// heldRows lists the rows that a fold, counted from 0, holds out.
func (p *Plan) heldRows(fold int) []int32 { return p.held[fold+1] }
