package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
)

// Summary is the account of a comparison. Its JSON form is what compare --json prints.
type Summary struct {
	// Status is completed, failed if any run failed, or interrupted.
	Status   solver.Status `json:"status"`
	Target   float64       `json:"target,omitempty"`
	Problems []Problem     `json:"problems,omitempty"`
	// Runs counts every solve, references and trials too. Reused counts those that were on disk.
	Runs   int      `json:"runs"`
	Reused int      `json:"reused"`
	Timed  bool     `json:"timed"`
	Notes  []string `json:"notes,omitempty"`
	Out    string   `json:"out,omitempty"`
}

// Problem is the account of one objective on one data set.
type Problem struct {
	Name    string       `json:"name"`
	Optimum report.Float `json:"optimum"`
	Methods []Method     `json:"methods"`
	Notes   []string     `json:"notes,omitempty"`
}

// Method holds medians over the seeds, for a method's last iterate or for its mean. A number that
// does not apply is NaN, and a target that was not reached costs +Inf.
type Method struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	Error  string `json:"error,omitempty"`
	// Tuned lists the parameters that tuning chose. A star marks one at the end of its list.
	Tuned string `json:"tuned,omitempty"`

	PassesToTarget  report.Float `json:"passes_to_target"`
	SecondsToTarget report.Float `json:"seconds_to_target"`
	// The rest describe the end of the run.
	Passes    report.Float `json:"passes"`
	Seconds   report.Float `json:"seconds"`
	Gap       report.Float `json:"gap"`
	Violation report.Float `json:"violation"`
	TestLoss  report.Float `json:"test_loss"`
	TestError report.Float `json:"test_error"`
	Nonzeros  report.Float `json:"nonzeros"`
	Rank      report.Float `json:"rank"`
	Memory    int          `json:"memory_bytes"`

	broke bool
}

func (p *plan) summarise() *Summary {
	s := &Summary{Status: solver.Completed, Target: p.target, Timed: p.timed}
	for _, problem := range p.problems {
		account := Problem{Name: problem.title(), Optimum: report.Float(problem.optimum.value), Notes: problem.notes()}
		for _, m := range problem.methods {
			for _, mean := range m.iterates() {
				account.Methods = append(account.Methods, m.summarise(mean, p.target))
			}
		}
		if slices.ContainsFunc(finalJobs(problem.methods), func(j *job) bool { return j.Status == fitting.Failed }) {
			s.Status = fitting.Failed
		}
		s.Problems = append(s.Problems, account)
	}
	if !p.timed {
		s.Notes = append(s.Notes, "runs may have shared the machine, so seconds are rough; --timed runs them one at a time")
	}
	if slices.ContainsFunc(methodsOf(p.problems), func(m *method) bool { return strings.Contains(m.tuned(), "*") }) {
		s.Notes = append(s.Notes, "a tuned value with * is at the end of its list, so a better one may lie outside it")
	}
	for _, c := range p.charts {
		if len(c.figure(p.problems).Panels) == 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("no run has a %s to draw", c.y.label))
		}
	}
	return s
}

// iterates gives false for the last iterate, and then true if the method has a mean.
func (m *method) iterates() []bool {
	if slices.ContainsFunc(m.runs, func(j *job) bool { return len(j.Mean) > 0 }) {
		return []bool{false, true}
	}
	return []bool{false}
}

func (m *method) summarise(mean bool, target float64) Method {
	over := func(of func(*job) float64) report.Float {
		var values []float64
		for _, j := range m.runs {
			if x := of(j); !math.IsNaN(x) {
				values = append(values, x)
			}
		}
		return report.Float(median(values))
	}
	final := func(name string) report.Float {
		q, _ := quantityNamed(name)
		return over(func(j *job) float64 { return j.final(q, mean) })
	}
	s := Method{
		Name: m.label(mean), Status: m.status(), broke: m.broke(),
		PassesToTarget:  over(func(j *job) float64 { return j.reached(target, mean).Passes }),
		SecondsToTarget: over(func(j *job) float64 { return j.reached(target, mean).Seconds }),
		Passes:          final("passes"), Seconds: final("seconds"), Gap: final("gap"), Violation: final("violation"),
		TestLoss: final("test_loss"), TestError: final("test_error"), Nonzeros: final("nonzeros"), Rank: final("rank"),
	}
	if !mean {
		s.Tuned = m.tuned()
		for _, j := range slices.Backward(m.runs) {
			if s.Memory = max(s.Memory, j.Memory); j.Error != "" {
				s.Error = j.Error
			}
		}
	}
	return s
}

// status counts the seeds of each outcome, where they differ.
func (m *method) status() string {
	var outcomes []solver.Status
	counts := map[solver.Status]int{}
	for _, j := range m.runs {
		if counts[j.outcome()]++; counts[j.outcome()] == 1 {
			outcomes = append(outcomes, j.outcome())
		}
	}
	if len(outcomes) == 1 {
		return string(outcomes[0])
	}
	var parts []string
	for _, outcome := range outcomes {
		parts = append(parts, fmt.Sprintf("%d %s", counts[outcome], outcome))
	}
	return strings.Join(parts, ", ")
}

// final is NaN for a run that broke, whose last finite numbers mean nothing.
func (j *job) final(q quantity, mean bool) float64 {
	points := j.points(mean)
	if len(points) == 0 || j.broke() {
		return math.NaN()
	}
	return q.of(points[len(points)-1], j.problem.optimum)
}

// reached gives the first epoch whose gap and violation are within the target, or one of infinite cost.
func (j *job) reached(target float64, mean bool) point {
	for _, at := range j.points(mean) {
		if j.problem.optimum.gap(at) <= target && at.Violation <= target {
			return at
		}
	}
	return point{Passes: math.Inf(1), Seconds: math.Inf(1)}
}

func (p *problem) notes() []string {
	notes := slices.Clone(p.reference.Notes)
	if p.optimum.doubt != "" {
		notes = append(notes, p.optimum.doubt)
	}
	if p.leftOut != nil {
		notes = append(notes, "the loss has a kink, so these are left out: "+strings.Join(p.leftOut, ", "))
	}
	for _, m := range p.methods {
		if i := slices.IndexFunc(m.runs, func(j *job) bool { return j.Remark != "" }); i >= 0 && !slices.Contains(notes, m.runs[i].Remark) {
			notes = append(notes, m.runs[i].Remark)
		}
	}
	if i := slices.IndexFunc(p.methods, func(m *method) bool { return m.options.Name == "sag-admm" }); i >= 0 && p.reference.Rows > 0 {
		r := p.reference
		notes = append(notes, fmt.Sprintf("%s stores one iterate for each batch; storing one for each row, as in the paper, would need %s",
			p.methods[i].solver, bytesText(8*float64(r.Rows)*float64(r.Features*r.Outputs))))
	}
	return notes
}
