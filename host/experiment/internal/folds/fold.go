package folds

import (
	"cmp"
	"context"

	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/sdk/loss"
)

// smallTable is the size in bytes up to which a fold copies its rows. That spares every pass the rows
// held out, and takes a small part of what the process needs with no data at all.
const smallTable = 8 << 20

// Fold defines problems on the rows that one fold keeps, and scores their solutions on the rest.
// It is for one goroutine.
type Fold struct {
	*heldOut
	fitter *fitting.Fitter
	sample *fitting.Sample // its own, or nil
	terms  []int32         // those of a general sum that it trains on
	// mask takes what is held out of a signal's loss. The signal keeps all its rows, and the
	// penalties fill in those.
	mask  func(*fitting.Task)
	added *addedLoss // for a Cox model
}

// Open fits the preprocessing to the rows that a fold, counted from 0, trains on. Close it.
func (p *Plan) Open(fold int, options solver.Options) *Fold {
	f, absent := &Fold{heldOut: p.holdOut(p.heldRows(fold))}, p.absentRows(fold)
	switch {
	case p.cellWeights != nil:
		f.mask = p.withoutCells(absent)
	case p.task.Problem.Signal:
		weights := table.Without(p.session.Train.Table, absent).Weights
		f.mask = func(task *fitting.Task) { task.Data.Weights = weights }
	case p.task.Problem.Sum != nil:
		f.terms = fitting.Others(absent, len(p.Of))
	case p.session.Train.Table.Bytes() <= smallTable:
		f.sample = p.session.Subset(fitting.Others(absent, len(p.Of)))
	case p.oneAtATime:
		f.sample = p.session.OnlyWithout(absent)
	default:
		f.sample = p.session.Without(absent)
	}
	if p.task.Schema.Encoding.Survival != nil {
		f.added = p.newAddedLoss(fold)
	}
	sample := cmp.Or(f.sample, p.session.Train)
	if len(p.session.Config.Data.ClassWeights) > 0 {
		f.lossWeights = table.Pick(sample.LossWeights(p.session.Train.Table), 1, f.rows)
	}
	f.fitter = sample.Untraced(options)
	return f
}

// Close stops the fold's solver, and frees its memory. It is nil if it could not be opened.
func (f *Fold) Close() {
	if f == nil {
		return
	}
	if f.fitter.Close(); f.sample != nil {
		f.sample.Close()
	}
}

// DefineAll is that of a fitting.Fitter, on the fold's training rows.
func (f *Fold) DefineAll(ctx context.Context, batch []fitting.Params) ([]*fitting.Task, error) {
	tasks, err := f.fitter.DefineAll(ctx, batch)
	for _, task := range tasks {
		if f.mask != nil {
			f.mask(task)
		} else if task.Problem.Sum != nil {
			task.Problem.Sum = partialSum{task.Problem.Sum, f.terms}
		}
	}
	return tasks, err
}

// partialSum is some of a sum's terms.
type partialSum struct {
	loss.Sum
	kept []int32
}

func (s partialSum) Shape() (terms, rows, cols int) {
	_, rows, cols = s.Sum.Shape()
	return len(s.kept), rows, cols
}

func (s partialSum) Eval(gradient, w []float64, terms []int32) float64 {
	return s.Sum.Eval(gradient, w, table.Pick(s.kept, 1, terms))
}
