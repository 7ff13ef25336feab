// Package folds divides a problem's rows for cross-validation, and scores fits on those held out.
package folds

import (
	"cmp"
	"math/rand/v2"

	"github.com/admmhost/admmhost/host/config"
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

	held [][]int32 // the rows of each value of Of
	// cellWeights is set where the rows of Of are a matrix's cells, and is 0 for one that is missing.
	cellWeights []float64
	random      *rand.Rand
	oneAtATime  bool // no two folds are open together
	session     *fitting.Session
	task        *fitting.Task
	targets     *table.Targets // nil for a general sum, whose terms are its rows
}

// New divides the task's rows as the session's cv.split says.
func New(session *fitting.Session, task *fitting.Task, seed uint64) (p *Plan, err error) {
	p = &Plan{session: session, task: task, random: rand.New(rand.NewPCG(seed, 0))}
	rows := session.Train.Rows()
	if task.Problem.HasNoLoss() {
		return nil, fault.Input("cv scores a loss on the rows held out, and this problem has no loss; use path to try several values")
	}
	if task.Problem.Sum != nil {
		rows, _, _ = task.Problem.Sum.Shape()
	} else if task.Schema.Matrix != nil {
		rows, err = p.takeCells()
	} else {
		p.targets, err = session.Train.Table.EncodeAs(task.Schema)
	}
	if err != nil {
		return nil, err
	}
	p.Of = make([]int32, rows)
	column, err := p.column()
	if err != nil {
		return nil, err
	}
	switch cv := session.Config.CV; cv.Split {
	case config.SplitGiven:
		err = p.takeGiven(column, cv.Folds)
	case config.SplitGroup:
		err = p.dealGroups(column, cv.Folds)
	case config.SplitForward:
		err = p.goForward(column, cv.Folds)
	default:
		err = p.dealRows(cv.Folds)
	}
	if err != nil {
		return nil, err
	}
	p.held = make([][]int32, p.Count+1)
	for i, of := range p.Of {
		p.held[of] = append(p.held[of], int32(i))
	}
	return p, p.checkTraining()
}

// setCount takes the number of folds that was asked for, or the default for 0, given how many
// things there are to hold out.
func (p *Plan) setCount(asked, available int, things string) error {
	if p.Count = cmp.Or(asked, min(defaultCount, available)); available < max(p.Count, 2) {
		return fault.Input("%d folds need as many %s to hold out, and there are %d; lower cv.folds", max(p.Count, 2), things, available)
	}
	return nil
}

func (p *Plan) dealRows(count int) error {
	order := p.shuffled()
	if p.hasStrata() {
		p.Stratified, order = true, p.stratify(order)
	}
	if err := p.setCount(count, len(order), "rows"); err != nil {
		return err
	}
	for place, row := range order {
		p.Of[row] = int32(place%p.Count) + 1
	}
	return nil
}

func (p *Plan) isPresent(row int) bool {
	if p.cellWeights != nil {
		return p.cellWeights[row] > 0
	}
	return p.task.Data.Weights == nil || p.task.Data.Weights[row] > 0
}

// shuffled leaves out the rows of weight 0, so that the folds are those of a file without them.
func (p *Plan) shuffled() []int32 {
	var order []int32
	for i := range p.Of {
		if p.isPresent(i) {
			order = append(order, int32(i))
		}
	}
	p.random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	return order
}

// heldRows lists the rows that a fold, counted from 0, holds out.
func (p *Plan) heldRows(fold int) []int32 { return p.held[fold+1] }

// absentRows lists the rows that a fold does not train on: its own, and going forward all later ones.
func (p *Plan) absentRows(fold int) (rows []int32) {
	if p.session.Config.CV.Split != config.SplitForward {
		return p.heldRows(fold)
	}
	for i, of := range p.Of {
		if int(of) > fold {
			rows = append(rows, int32(i))
		}
	}
	return rows
}
