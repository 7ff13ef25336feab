package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/fault"
)

// missing is what becomes of missing cells: as the options say, or else as in training.
func (r request) missing() string {
	if r.trained != nil {
		return cmp.Or(r.opts.Missing, r.trained.Missing, MissingRefuse)
	}
	return cmp.Or(r.opts.Missing, MissingRefuse)
}

// namedColumn is one of a table's cells, with what messages need.
type namedColumn struct {
	*column
	name string
	role Role
}

func (c namedColumn) neededToPredict() bool { return c.role == RoleTask || c.role == RoleOffset }

func (t *Table) namedCells() (named []namedColumn) {
	for k := range t.cells.targets {
		named = append(named, namedColumn{&t.cells.targets[k], t.Schema.Targets[k], RoleTarget})
	}
	for _, role := range singleRoles {
		if c := *t.cells.single(role); c != nil {
			name := string(role)
			if found := withRole(t.Schema.Others, role); len(found) > 0 {
				name = cmp.Or(found[0].Name, name)
			}
			named = append(named, namedColumn{c, name, role})
		}
	}
	return named
}

// findCellGaps completes the lists of the missing targets, weights and so on.
func (r request) findCellGaps(t *Table) {
	weights := t.cells.rowWeights()
	for _, c := range t.namedCells() {
		if r.trained == nil || !slices.Contains(slices.Concat(r.trained.Encoding.Classes, r.trained.Encoding.Positive, r.trained.Encoding.Negative, r.trained.Encoding.Tasks), "-") {
			c.takeDashesAsGaps()
		}
		c.standIn()
		if r.Schema == nil && weights != nil && c.role != RoleWeights { // an absent row needs no values
			c.gaps = slices.DeleteFunc(c.gaps, func(i int32) bool { return weights[i] == 0 })
		}
	}
	if r.Schema != nil && !slices.ContainsFunc(t.cells.targets, func(c column) bool { return len(c.gaps) < t.Rows }) {
		t.cells.targets = nil // left empty, for the predictions
	}
}

// markNaNs records the NaNs of a column of numbers as missing. Its first row is the file's firstRow, from 0.
func (c *column) markNaNs(file, name string, firstRow int) {
	for i, v := range c.values {
		if math.IsNaN(v) {
			if c.values[i], c.gaps = 0, append(c.gaps, int32(i)); len(c.gaps) == 1 {
				c.firstMissing = fmt.Sprintf("%s: row %d: %s is NaN", file, firstRow+i+1, name)
			}
		}
	}
}

// takeDashesAsGaps leaves a dash as a label only where a plus is one too.
func (c *column) takeDashesAsGaps() {
	dash := c.wordOf["-"]
	if dash == 0 || c.firstDash == "" || c.wordOf["+"] != 0 {
		return
	}
	for i, code := range c.word {
		if code == dash {
			c.values[i], c.word[i], c.gaps = 0, 0, append(c.gaps, int32(i))
		}
	}
	slices.Sort(c.gaps)
	c.firstMissing = cmp.Or(c.firstMissing, c.firstDash)
}

// standIn gives each missing cell another row's value, so that it adds no label.
func (c *column) standIn() {
	from := 0
	for from < len(c.gaps) && int(c.gaps[from]) == from {
		from++
	}
	for _, i := range c.gaps {
		if from == len(c.values) {
			c.values[i] = 1
		} else if c.values[i] = c.values[from]; c.word != nil {
			c.word[i] = c.word[from]
		}
	}
}

// cellGaps lists the rows that lack a cell in a column that passes the test, and counts those cells.
func (t *Table) cellGaps(test func(namedColumn) bool) (rows []int32, counts []gapCount) {
	for _, c := range t.namedCells() {
		if len(c.gaps) > 0 && test(c) {
			rows, counts = union(rows, c.gaps), append(counts, gapCount{c.name, len(c.gaps)})
		}
	}
	return rows, counts
}

func anyColumn(namedColumn) bool { return true }

func union(a, b []int32) []int32 {
	both := slices.Concat(a, b)
	slices.Sort(both)
	return slices.Compact(both)
}

// keepRows finishes a table whose matrix is used as it is.
func (r request) keepRows(t *Table) error {
	if r.trained == nil {
		return nil
	}
	return r.setAside(t, nil, nil)
}

// setAside deals with the incomplete rows of a table that must keep them all: one to predict from or
// test on, or a signal. They get the weight 0. Lacking lists those that miss a feature.
func (r request) setAside(t *Table, lacking []int32, counts []gapCount) error {
	needed, neededCounts := t.cellGaps(namedColumn.neededToPredict)
	unscored, otherCounts := t.cellGaps(func(c namedColumn) bool { return !c.neededToPredict() })
	lacking, counts = union(union(lacking, needed), r.survey.empty), append(counts, neededCounts...)
	aside := union(lacking, unscored)
	if len(aside) > 0 {
		weights := slices.Repeat([]float64{1}, t.Rows)
		copy(weights, t.Weights)
		for _, i := range aside {
			weights[i] = 0
		}
		t.cells.weights = &column{values: weights}
		t.setCells(t.cells)
	}
	if !r.Predicting {
		if len(aside) == t.Rows {
			return noCompleteRow(t.Name, append(counts, otherCounts...))
		}
		t.noteRows(len(aside), "have missing values, and count for nothing", append(counts, otherCounts...))
		return checkWeights(t.Name, t.Weights)
	}
	t.Unpredicted = union(lacking, t.unknownTasks(r.trained.Encoding.Tasks))
	t.noteRows(len(t.Unpredicted), "lack a value that the model needs, so their predictions are empty", counts)
	if len(aside) > 0 && slices.Max(t.Weights) == 0 {
		t.cells.targets = nil
	}
	if t.HasTargets() {
		t.noteRows(len(aside)-len(lacking), "are predicted, but left out of the metrics for their missing values", otherCounts)
	}
	return nil
}

// unknownTasks lists the rows of weight 0 whose task is not among those known. Any other is refused.
func (t *Table) unknownTasks(known []string) (rows []int32) {
	if t.cells.task == nil || t.Weights == nil {
		return nil
	}
	found, tasks := findLabels([]column{*t.cells.task}, nil), newLabelFinder(known)
	for i, code := range found.codes {
		if t.Weights[i] == 0 && tasks.findLabel(found.labels[code].text) == notFound {
			rows = append(rows, int32(i))
		}
	}
	return rows
}

func (t *Table) noteRows(rows int, what string, counts []gapCount) {
	if rows == 0 {
		return
	}
	note := fmt.Sprintf("%s: %d of the %d rows %s", t.Name, rows, t.Rows, what)
	if counts != nil {
		note += " (" + listGaps(counts) + ")"
	}
	t.Notes = append(t.Notes, note)
}

func noCompleteRow(file string, counts []gapCount) error {
	return fault.Input("%s: every row has a missing value (%s); leave out the emptiest columns with data.ignore, or set data.missing=mean", file, listGaps(counts))
}
