package compare

import (
	"io"
	"slices"
	"strconv"

	"github.com/admmhost/admmhost/host/report"
)

// newCSV starts a table whose first columns say which method a row is of.
func (p *plan) newCSV(out io.Writer, columns ...[]string) *report.CSV {
	header, first := []string{"problem", "dataset", "solver"}, p.problems[0]
	for _, v := range slices.Concat(first.grid, first.methods[0].grid) {
		header = append(header, v.Key)
	}
	return report.NewCSV(out, append(header, slices.Concat(columns...)...)...)
}

func (m *method) cells() []string {
	cells := []string{m.problem.objective, m.problem.dataset, m.solver}
	for _, v := range slices.Concat(m.problem.grid, m.grid) {
		cells = append(cells, v.String())
	}
	return cells
}

// eachTrace visits every run's last iterate, and its mean if the method has one.
func (p *plan) eachTrace(visit func(j *job, mean bool, cells []string)) {
	for _, m := range methodsOf(p.problems) {
		for _, j := range m.runs {
			for _, mean := range m.iterates() {
				iterate := map[bool]string{false: "last", true: "mean"}[mean]
				visit(j, mean, append(m.cells(), strconv.FormatUint(j.Options.Seed, 10), iterate))
			}
		}
	}
}

func quantityNames() []string {
	var names []string
	for _, q := range quantities {
		names = append(names, q.name)
	}
	return names
}

// writeTraces writes a row an epoch.
func (p *plan) writeTraces(out io.Writer) error {
	table := p.newCSV(out, []string{"seed", "iterate"}, quantityNames())
	p.eachTrace(func(j *job, mean bool, cells []string) {
		for _, at := range j.points(mean) {
			table.Text(cells...)
			for _, q := range quantities {
				table.Number(q.of(at, j.problem.optimum))
			}
			table.EndRow()
		}
	})
	return table.Close()
}

// writeRuns writes a row a run, for its last epoch.
func (p *plan) writeRuns(out io.Writer) error {
	table := p.newCSV(out, []string{"seed", "iterate", "status"}, quantityNames(),
		[]string{"optimum", "passes_to_target", "seconds_to_target", "memory_bytes"}, parameterNames(), []string{"detail", "error"})
	p.eachTrace(func(j *job, mean bool, cells []string) {
		table.Text(append(cells, string(j.outcome()))...)
		for _, q := range quantities {
			table.Number(j.final(q, mean))
		}
		reached := j.reached(p.target, mean)
		table.Number(j.problem.optimum.value, reached.Passes, reached.Seconds, nonzero(float64(j.Memory)))
		table.Number(parametersOf(j.Options)...)
		table.Text(j.Detail, j.Error)
		table.EndRow()
	})
	return table.Close()
}

// writeTrials writes a row a trial of the tuning.
func (p *plan) writeTrials(out io.Writer) error {
	table := p.newCSV(out, []string{"stage"}, parameterNames(), []string{"status", "chosen", "passes", "gap", "error"})
	passes, _ := quantityNamed("passes")
	gap, _ := quantityNamed("gap")
	for _, m := range methodsOf(p.problems) {
		for number, s := range m.stages {
			for _, j := range s.trials {
				table.Text(append(m.cells(), strconv.Itoa(number+1))...)
				table.Number(parametersOf(j.Options)...)
				table.Text(string(j.outcome()), strconv.FormatBool(j == s.best))
				table.Number(j.final(passes, false), j.final(gap, false))
				table.Text(j.Error)
				table.EndRow()
			}
		}
	}
	return table.Close()
}
