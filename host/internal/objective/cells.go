package objective

import (
	"cmp"
	"context"

	"github.com/admmhost/admmhost/internal/problem"
)

// Channels implements wire.Source.
func (s *inputs) Channels(number int) (int, error) {
	data, err := s.find(number)
	if err != nil {
		return 0, err
	}
	return cmp.Or(data.Channels, 1), nil
}

// build rebuilds a problem for the data, with a row of weights a cell if only that suits its penalties.
func (d *dataset) build(ctx context.Context, s problem.Spec) (*problem.Problem, error) {
	p, err := s.Build(ctx, d.Rows, d.Features, &d.operators)
	if err != nil || !d.misfits(p) {
		return p, err
	}
	if byCell, err := s.Build(ctx, d.cells(), 0, &d.operators); err == nil && d.ByCell(byCell) {
		return byCell, nil
	}
	return p, nil // its check explains
}

// ByCell reports whether a problem's weights have a row for each cell of the matrix, and a column a channel.
func (in *Input) ByCell(p *problem.Problem) bool {
	return in.misfits(p) && p.Check(in.cells(), in.Channels) == nil
}

// misfits reports whether p denoises a matrix, but cannot have weights of the matrix's own shape.
func (in *Input) misfits(p *problem.Problem) bool {
	return in.Channels > 0 && p.Signal && p.Check(in.Rows, in.Outputs) != nil
}

func (in *Input) cells() int { return in.Rows * in.Outputs / in.Channels }

// HasRead reports whether the objective has asked for an input's values.
func (o *Objective) HasRead(input *Input) bool { return o.inputs.register(input).read.Load() }
