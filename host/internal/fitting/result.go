package fitting

import (
	"fmt"
	"slices"
	"time"

	"github.com/admmhost/admmhost/host/internal/solution"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/wire"
)

// Failed is the status of a solve that ended because its objective failed.
const Failed solver.Status = "failed"

// Result is the best point of a solve, and how it was reached.
type Result struct {
	// Result has the Status, Objective and Gap. Its Point is in the solver's units: use Model.
	solver.Result
	Model *model.Model
	Trace report.Trace
	// SolveTime is all the time between having the data and having the answer.
	SolveTime time.Duration
	// Test is set by Run, where there is a data.test.
	Test *Evaluation
	// Out is the folder that Run saved the result in, if any.
	Out string

	task         *Task
	columns      *columns // those that Point and Model have a row for, or nil for all
	callbackTime time.Duration
	remarks      []string // notes on how the run went
}

// Evaluation is how well a model does on rows with targets.
type Evaluation struct {
	// Loss is the weighted mean of the objective's own loss.
	Loss float64
	model.Metrics
}

// Evaluate measures the model on data.test or on some of the training rows. A loss that is a
// callback needs the session to be still open.
func (r *Result) Evaluate(data *table.Table) (*Evaluation, error) {
	return r.task.Evaluate(r.Model, data)
}

// Evaluate measures a model of this task's problem on rows with targets.
func (t *Task) Evaluate(m *model.Model, data *table.Table) (*Evaluation, error) {
	prediction, err := m.Margins(data, t.fitter.options.Threads)
	if err != nil {
		return nil, err
	}
	prediction.RowWeights = data.OwnWeights()
	evaluation := &Evaluation{Metrics: prediction.Measure()}
	prediction.RowWeights = t.fitter.sample.LossWeights(data)
	evaluation.Loss = prediction.MeanLoss(t.Problem.Loss)
	return evaluation, t.fitter.sample.session.Err()
}

// LossWeights gives the weights that a loss on the sample puts on a table's rows, or nil for equal ones.
// They include the class weights, which no other metric has.
func (s *Sample) LossWeights(data *table.Table) []float64 {
	return s.classWeights.Weigh(data).Weights
}

// Summary gives the account of the solve that the command line prints.
func (r *Result) Summary() report.Summary {
	sample := r.task.fitter.sample
	s := report.Summary{
		Status: r.Status, Solver: r.Method, Detail: r.Detail, Objective: report.Float(r.Objective),
		Violation: report.Float(r.Violation), Nonzeros: r.Nonzeros, Passes: report.Float(r.Passes), Epochs: r.Epoch,
		LoadSeconds: sample.session.data.elapsed.Seconds(), SolveSeconds: r.SolveTime.Seconds(),
		Rows: sample.Rows(), Features: sample.shown.Features, Outputs: r.Model.Outputs, Target: r.Model.Schema.Targets,
		Notes: r.notes(), Out: r.Out, Model: r.Model,
	}
	s.SetGap(r.Gap, r.Bounded)
	r.describeAnswer(&s)
	if r.Culprits != nil {
		name := r.Model.RowNamer()
		for _, row := range r.Culprits {
			s.Culprits = append(s.Culprits, name(row))
		}
	}
	for _, b := range r.Model.Intercept {
		s.Intercept = append(s.Intercept, report.Float(b))
	}
	if sample.Table != nil {
		s.Data = sample.Table.Name
	}
	for _, param := range sample.session.Describe().Params {
		if text := r.task.Params[param.Name].String(); text != "" {
			const longestList = 200 // characters; one of a value for each feature would fill the screen
			if wire.IsList(text) && len(text) > longestList {
				text = fmt.Sprintf("[%d values]", len(wire.SplitList(text)))
			}
			s.Params = append(s.Params, param.Name+"="+text)
		}
	}
	if r.Test != nil {
		s.SetTest(r.Test.Loss, r.Test.Metrics)
	}
	return s
}

func (r *Result) notes() []string {
	const noticeable = 100 * time.Millisecond
	sample := r.task.fitter.sample
	notes := sample.session.Notes()
	if sample.session.interpreted && r.callbackTime > max(r.SolveTime/2, noticeable) {
		notes = append(notes, fmt.Sprintf("the script's interpreted callbacks took %.0f%% of the solve; --compile makes them fast",
			min(100, 100*r.callbackTime.Seconds()/r.SolveTime.Seconds())))
	}
	return slices.Concat(notes, r.task.unusedFeatures(), r.remarks)
}

// Bare gives the model that Result.Sparse gave for an earlier solve of this task.
func (t *Task) Bare(status solver.Status, rows int, intercept []float64) model.Model {
	solved := solver.Result{Status: status}
	solved.Point.Intercept = intercept
	m := solution.Model(t.session().name, t.Problem, t.Schema, nil, &solved)
	m.Rows, m.Weights, m.Standardized = rows, nil, t.Data.Scale != nil
	t.nameByColumns(m)
	return *m
}
