package experiment

import (
	"context"
	"slices"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/solver"
)

// batchSize is how many points are defined at once: enough to hide the exchange, and few enough for a
// slow Define to show progress.
const batchSize = 50

// definer is a fitting.Fitter or a fold.
type definer interface {
	DefineAll(ctx context.Context, batch []fitting.Params) ([]*fitting.Task, error)
}

// position is where a walk goes on.
type position struct {
	Index int
	// Start serves the point at Index, and RowStart the first of the grid's next row.
	Start, RowStart *solver.Point
}

// visitor takes the fit at an index, and the position after it.
type visitor func(i int, task *fitting.Task, result *host.Result, next position) error

// walk solves the grid's points in order, each from its neighbour, and visits those that finish.
func (s *Study) walk(ctx context.Context, fitter definer, at position, visit visitor) error {
	for batch := range slices.Chunk(s.grid.Params[at.Index:], batchSize) {
		tasks, err := fitter.DefineAll(ctx, batch)
		if err != nil {
			return err
		}
		for _, task := range tasks {
			task.Following = len(s.grid.Params) - at.Index - 1
			result, err := task.SolveFrom(ctx, at.Start)
			if err == nil && (ctx.Err() != nil || result.Status == solver.Interrupted) {
				err = context.Cause(ctx)
			}
			if err != nil {
				return err
			}
			next := s.after(at, result)
			if err := visit(at.Index, task, result, next); err != nil {
				return err
			}
			at = next
		}
	}
	return nil
}

// after keeps only the points that a later fit will start from.
func (s *Study) after(at position, result *host.Result) position {
	width := len(s.Axes[0].Values)
	if isUsable(result.Status) {
		at.Start = new(result.Point) // a copy, so that the rest of the result can be freed
	}
	if at.Index%width == 0 && at.Index+width < len(s.grid.Params) {
		at.RowStart = at.Start
	}
	if at.Index++; at.Index%width == 0 {
		at.Start, at.RowStart = at.RowStart, nil
	}
	return at
}
