package solution

import (
	"slices"

	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/problem"
)

// Start gives the model as a starting point for a problem on data with this schema, rows and
// column scale. Features and outputs are matched by name, and those that the model lacks start at 0.
func Start(m *model.Model, p *problem.Problem, schema table.Schema, rows int, scale []float64) (*solver.Point, error) {
	to := &model.Model{Kind: kindOf(p), Schema: schema, Rows: schema.Features, Outputs: schema.Outputs()}
	if p.Sum != nil {
		_, to.Rows, to.Outputs = p.Sum.Shape()
		to.Names = m.Names // a sum's weights are matched by place
	} else if p.Signal {
		to.Rows = rows
	}
	if to.Kind != m.Kind || to.Kind != model.Linear && to.Rows != m.Rows {
		return nil, fault.Input("the warm start is a %s model with %d rows of weights, and this run needs a %s one with %d",
			m.Kind, m.Rows, to.Kind, to.Rows)
	}
	rowOf, outputOf := matchRows(m, to), []int{0}
	if m.Outputs > 1 || to.Outputs > 1 {
		outputOf = match(m.OutputNames(), to.OutputNames())
	}
	if to.Rows > 0 && slices.Max(rowOf) < 0 || slices.Max(outputOf) < 0 {
		return nil, fault.Input("the warm start shares no feature, or no output, with this run's data")
	}
	start := rearranged(m, rowOf, outputOf, scale)
	if isIdentity(rowOf, m.Rows) && isIdentity(outputOf, m.Outputs) && m.Standardized == (scale != nil) && fitsBlocks(m, p) {
		start.X1, start.Dual = m.X1, m.Dual
	}
	return start, nil
}

// matchRows spares a path, whose schema never changes, from building every feature's name.
func matchRows(m *model.Model, to *model.Model) []int {
	a, b := m.Schema, to.Schema
	if m.Kind == model.Linear && (m.Rows != to.Rows || a.IndexBase != b.IndexBase ||
		!slices.Equal(a.Names, b.Names) || a.Names == nil && !slices.Equal(a.Others, b.Others)) {
		return match(a.FeatureNames(), b.FeatureNames())
	}
	same := make([]int, m.Rows)
	for i := range same {
		same[i] = i
	}
	return same
}

// match gives each wanted name's place among those had, or -1.
func match(had, wanted []string) []int {
	place := make(map[string]int, len(had))
	for i, name := range had {
		place[name] = i + 1
	}
	places := make([]int, len(wanted))
	for i, name := range wanted {
		places[i] = place[name] - 1
	}
	return places
}

func isIdentity(places []int, n int) bool {
	return len(places) == n && slices.IsSorted(places) && (n == 0 || places[0] == 0)
}

func rearranged(m *model.Model, rowOf, outputOf []int, scale []float64) *solver.Point {
	width := len(outputOf)
	start := &solver.Point{Weights: make([]float64, len(rowOf)*width), Intercept: make([]float64, width)}
	for c, output := range outputOf {
		if output < 0 {
			continue
		}
		start.Intercept[c] = m.Intercept[output]
		for j, row := range rowOf {
			if row < 0 {
				continue
			}
			w := m.Weights[row*m.Outputs+output]
			if scale != nil {
				w /= scale[j]
			}
			start.Weights[j*width+c] = w
		}
	}
	return start
}

// fitsBlocks reports whether X1 and Dual have the sizes of the problem's.
func fitsBlocks(m *model.Model, p *problem.Problem) bool {
	x1, dual := len(m.X1), len(m.Dual)
	for _, block := range p.Blocks {
		rows, cols := block.A1.Dims()
		x1, dual = x1-cols*m.Outputs, dual-rows*m.Outputs
	}
	return x1 == 0 && dual == 0
}
