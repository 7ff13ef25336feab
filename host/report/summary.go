package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/solver"
)

// Summary is the account of one run. Its JSON form is what run --json prints.
type Summary struct {
	Status solver.Status `json:"status"`
	Error  string        `json:"error,omitempty"`
	// Culprits names the columns that made the solve unbounded or ill-conditioned.
	Culprits  []string `json:"columns_at_fault,omitempty"`
	Solver    string   `json:"solver"`
	Detail    string   `json:"solver_detail,omitempty"`
	Objective Float    `json:"objective"`
	// GapBound is proven and GapEstimate is not. Both are relative, and at most one is set.
	GapBound    *Float  `json:"gap_bound,omitempty"`
	GapEstimate *Float  `json:"gap_estimate,omitempty"`
	Intercept   []Float `json:"intercept"`
	Violation   Float   `json:"violation"`
	Nonzeros    int     `json:"nonzeros"`
	Passes      Float   `json:"passes"`
	Epochs      int     `json:"epochs"`

	Structure
	// Largest has a few of the nonzero weights, unless those are a signal.
	Largest []Weight `json:"largest_weights,omitempty"`

	LoadSeconds  float64 `json:"load_seconds"`
	SolveSeconds float64 `json:"solve_seconds"`

	TestLoss    *Float        `json:"test_loss,omitempty"`
	TestError   *Float        `json:"test_error,omitempty"`
	TestMetrics model.Metrics `json:"test_metrics,omitzero"`

	Rows     int      `json:"rows"`
	Features int      `json:"features"`
	Outputs  int      `json:"outputs"`
	Target   []string `json:"target,omitempty"`
	// Matrix is the shape of data that were read whole.
	Matrix *model.MatrixShape `json:"matrix,omitempty"`
	Notes  []string           `json:"notes,omitempty"`
	Out    string             `json:"out,omitempty"`

	// The rest is for the text alone.

	Model  *model.Model `json:"-"`
	Data   string       `json:"-"` // the training file
	Params []string     `json:"-"` // each as name=value
	// AnswerFiles hold the answer in the shape of the data, once it is saved.
	AnswerFiles []string `json:"-"`
}

// SetGap records a relative gap, if it is known.
func (s *Summary) SetGap(gap float64, proven bool) {
	if isFinite(gap) && proven {
		s.GapBound = new(Float(gap))
	} else if isFinite(gap) {
		s.GapEstimate = new(Float(gap))
	}
}

// SetTest records how the model did on the test rows. Only a model of classes has an error rate.
func (s *Summary) SetTest(loss float64, metrics model.Metrics) {
	s.TestLoss, s.TestMetrics = new(Float(loss)), metrics
	if metrics.Accuracy != nil {
		s.TestError = new(Float(1 - *metrics.Accuracy))
	}
}

// WriteText writes the summary for a person.
func (s Summary) WriteText(out io.Writer) error {
	t := newTable(out)
	t.row("problem", strings.Join(append([]string{s.Model.Objective}, s.Params...), " "))
	if s.Data != "" {
		t.row("data", fmt.Sprintf("%s: %s, read in %s", s.Data, s.Shape(), Seconds(s.LoadSeconds)))
	}
	if s.Model.Kind != model.Sum && s.Matrix == nil {
		t.row("target", Target(s.Model))
	}
	t.row("method", s.Solver+parenthesised(s.Detail))
	passes := counted(int(math.Round(float64(s.Passes))), "pass", "passes")
	t.row("status", fmt.Sprintf("%s after %s in %s%s", s.Status, passes, Seconds(s.SolveSeconds), s.advice()))
	t.row("objective", fmt.Sprintf("%.10g%s", s.Objective, s.gap()))
	if s.Violation != 0 {
		t.row("violation", fmt.Sprintf("%.1e", s.Violation))
	}
	if s.Fit == nil || s.Nonzeros < len(s.Model.Weights) {
		t.row("weights", fmt.Sprintf("%d of %d nonzero%s", s.Nonzeros, len(s.Model.Weights), s.intercept()))
	}
	s.writeStructure(t)
	if s.TestLoss != nil {
		t.row("test", s.test())
	}
	if s.Out != "" && s.AnswerFiles != nil {
		s.Out += ", with " + strings.Join(s.AnswerFiles, ", ")
	}
	return t.finish(s.Notes, s.Out)
}

// Shape gives the size of the data in words.
func (s Summary) Shape() string {
	switch m := cmp.Or(s.Matrix, s.Model.Schema.Matrix); {
	case m != nil && m.Picture:
		return fmt.Sprintf("a %s picture, %d high and %d wide", map[bool]string{true: "grey", false: "colour"}[m.Channels == 1], m.Rows, m.Cols)
	case m != nil && m.Channels > 1:
		return fmt.Sprintf("an array of %d × %d × %d", m.Rows, m.Cols, m.Channels)
	case m != nil:
		return fmt.Sprintf("a matrix of %d × %d", m.Rows, m.Cols)
	case s.Model.Kind == model.Signal:
		return "a signal of " + counted(s.Rows, "row", "rows")
	}
	return dimensions(s.Rows, s.Features)
}

// Target names the columns that a model predicts, and their classes and tasks.
func Target(m *model.Model) string {
	encoding := m.Schema.Encoding
	text := some(m.Schema.Targets)
	switch {
	case encoding.Survival != nil:
		text += fmt.Sprintf(" (%s is an event)", strings.Join(encoding.Survival.Events, " or "))
	case encoding.OneHot:
		text += fmt.Sprintf(" (%d classes)", len(encoding.Classes))
	case encoding.Classes != nil:
		text += fmt.Sprintf(" (%s against %s)", encoding.Classes[1], encoding.Classes[0])
	}
	if encoding.Tasks != nil {
		text += fmt.Sprintf(", in %d tasks", len(encoding.Tasks))
	}
	return text
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func dimensions(rows, features int) string {
	return counted(rows, "row", "rows") + " × " + counted(features, "feature", "features")
}

func (s Summary) advice() string {
	switch s.Status {
	case solver.MaxPasses, solver.MaxTime:
		return ", short of solver.tol; raise solver." + string(s.Status)
	case solver.Diverged:
		if !isFinite(float64(s.Objective)) {
			return "; the objective overflows even at the start: rescale the data"
		}
		return "; the step is too long: raise solver.lipschitz, or leave it unset"
	case solver.Infeasible:
		return "; no weights meet the constraints"
	case solver.Unbounded:
		if s.Culprits != nil {
			return "; the objective has no minimiser, since the weights of " + some(s.Culprits) + " grow without bound: add a penalty"
		}
		return "; the objective has no minimiser: add a penalty"
	case solver.IllConditioned:
		if s.Culprits != nil {
			return "; the columns " + some(s.Culprits) + " are too nearly dependent for float64: centre, combine or drop some"
		}
		return "; rounding in float64 keeps the gap above solver.tol: raise that, or rescale the problem"
	}
	return ""
}

func (s Summary) gap() string {
	switch {
	case s.Status == solver.Infeasible || s.Status == solver.Unbounded:
		return "" // there is no optimum to be near
	case s.GapBound != nil:
		return fmt.Sprintf(", relative gap at most %.1e (a proven bound)", *s.GapBound)
	case s.GapEstimate != nil:
		return fmt.Sprintf(", relative gap about %.1e (an estimate)", *s.GapEstimate)
	}
	return ", gap unknown"
}

func (s Summary) intercept() string {
	if len(s.Intercept) != 1 || s.Intercept[0] == 0 {
		return ""
	}
	return fmt.Sprintf(", intercept %.6g", s.Intercept[0])
}

func (s Summary) test() string {
	parts, metrics := []string{fmt.Sprintf("loss %.6g", *s.TestLoss)}, s.TestMetrics
	if s.TestError != nil {
		parts = append(parts, fmt.Sprintf("error %.2f%%", 100**s.TestError))
	}
	metrics.Accuracy, metrics.LogLoss = nil, nil // they say the same again
	return strings.Join(append(parts, metricTexts(metrics)...), ", ")
}

func parenthesised(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

// some lists the first few names.
func some(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
