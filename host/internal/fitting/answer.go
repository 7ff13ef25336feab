package fitting

import (
	"fmt"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/internal/answer"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// AnswerOf gives the result beside its data. It serves after the session is closed too.
func AnswerOf(r *Result) *answer.Answer {
	const usualGap = 1e-6
	r = r.Whole()
	gap := r.Gap
	if !kernel.Finite(gap) || r.Status != solver.Converged && gap > usualGap { // a wide gap would hide all that the weights have
		gap = usualGap
	}
	return &answer.Answer{Problem: r.task.defined, Model: r.Model, Point: r.Point, Slack: gap * math.Abs(r.Objective), Data: EstimatedBy(r.task)}
}

// describeAnswer leaves out a point that is no answer, as that of an infeasible problem is not.
func (r *Result) describeAnswer(s *report.Summary) {
	const listed = 8
	a := AnswerOf(r)
	if data := r.task.fitter.sample.Table; data != nil && data.Schema.Matrix != nil {
		s.Matrix, s.Target = data.Schema.Matrix, nil
	}
	if slices.Contains([]solver.Status{solver.Infeasible, solver.Unbounded, solver.Diverged}, r.Status) {
		return
	}
	if s.Structure, s.AnswerFiles = a.Structure(), a.FileNames(); a.Values == nil && a.Model.Kind != model.Signal {
		s.Largest = report.Largest(a.Model, listed, s.Edges != nil)
	}
}

// EstimatedBy gives the data that a task's weights are an estimate of, if there are any.
func EstimatedBy(t *Task) (d answer.Data) {
	p, sample := t.defined, t.fitter.sample
	switch {
	case p.Signal && p.Loss.Traits().Targets != loss.Classes && p.Loss.Traits().Link != loss.UnknownLink:
		d.Values = t.signalValues()
	case !t.estimatesSignal():
		return d
	default:
		d.Values = sample.targets
	}
	schema := sample.Table.Schema
	if shape := schema.Matrix; shape != nil && (shape.Cols > 1 || shape.Channels > 1 || shape.Picture) {
		if d.Shape, d.RowNames = shape, sample.Table.RowNames; shape.Header {
			d.Header = schema.Targets
		}
	} else if rows, cols := answer.GridOf(p); rows > 0 { // a picture that came as a column of pixels
		d.Shape = &model.MatrixShape{Rows: rows, Cols: cols, Channels: len(d.Values) / (rows * cols)}
	} else if positions := answer.Positions(p); t.times != nil && (positions != nil || slices.IsSorted(t.times)) {
		d.Times, d.TimeName = t.times, schema.FeatureNamer()(0)
	} else if positions != nil {
		d.Times, d.TimeName = positions, "position"
	}
	return d
}

// estimatesSignal reports whether a problem without a loss has weights of the shape of data without features.
func (t *Task) estimatesSignal() bool {
	s, rows, cols := t.fitter.sample, t.shape.Rows, t.shape.Cols
	return t.defined.HasNoLoss() && !answer.IsPrecision(t.defined) && s.shown.Features == 0 &&
		rows*cols == len(s.targets) && (rows == s.shown.Rows || cols == s.shown.Channels)
}

// signalValues gives the targets on the scale of the predictions, with NaN in the rows that are absent.
func (t *Task) signalValues() []float64 {
	values, traits := slices.Clone(t.Data.Y), t.defined.Loss.Traits()
	for k, y := range values {
		if t.Data.Weights != nil && t.Data.Weights[k/t.Data.Outputs] == 0 {
			values[k] = math.NaN()
		} else if traits.Targets == loss.TwoClasses && traits.Link == loss.LogitLink {
			values[k] = (y + 1) / 2
		}
	}
	return values
}

// unusedFeatures gives a note where a signal is one column of a table whose others had no effect.
func (t *Task) unusedFeatures() []string {
	s := t.fitter.sample
	if !t.Problem.Signal || s.shown.Features < 2 || s.session.objective.HasRead(&s.shown) {
		return nil
	}
	return []string{fmt.Sprintf("the signal is %s alone, and the %d other columns are unused; data.matrix=true takes the whole table",
		fault.List(t.Schema.Targets), s.shown.Features)}
}

// bindTimes copies a signal's only feature, which may be its times, while the file is still mapped.
func (t *Task) bindTimes() {
	data := t.fitter.sample.Table
	if !t.Problem.Signal || data.Schema.Features != 1 {
		return
	}
	t.times = make([]float64, data.Rows)
	scratch := make([]float64, 1)
	for i := range t.times {
		if _, values := data.X.Row(i, scratch); len(values) > 0 {
			t.times[i] = values[0]
		}
	}
}

// nameByColumns names the weights of a problem without a loss, where they have a row or an output
// for each of the data's columns, as a portfolio or an inverse covariance has.
func (t *Task) nameByColumns(m *model.Model) {
	data := t.fitter.sample.Table
	if data == nil || !t.defined.HasNoLoss() {
		return
	}
	names := data.Schema.Names
	if shape := data.Schema.Matrix; shape != nil && shape.Header {
		names = data.Schema.Targets
	}
	if len(names) > 1 && (len(names) == m.Rows || len(names) == m.Outputs) {
		m.Names = names
	}
}
