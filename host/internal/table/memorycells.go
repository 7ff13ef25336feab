package table

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

// matchMemory checks the caller's columns, and lists those that the training data left out as ids.
func (r request) matchMemory(m Memory, cols int) (ids []int, err error) {
	if m.Names != nil && len(m.Names) != cols {
		return nil, fault.Input("%s has %d features and %d names", memoryName, cols, len(m.Names))
	}
	for j := range m.Levels {
		if j < 0 || j >= cols {
			return nil, fault.Input("%s has Levels for column %d, and its columns are 0 to %d", memoryName, j, cols-1)
		}
	}
	s := r.Schema
	if s == nil {
		return nil, nil
	}
	if others := takenNumbers(s.Others); s.Format == formatMemory && cols == s.Features+len(others) {
		for _, number := range others {
			ids = append(ids, number-1)
		}
	}
	if cols-len(ids) != s.Features {
		return nil, fault.Input("%s has %d features, and the training data had %d", memoryName, cols, s.Features)
	}
	names := slices.Clone(m.Names)
	for _, j := range slices.Backward(ids) {
		names = slices.Delete(names, min(j, len(names)), min(j+1, len(names)))
	}
	if names != nil && s.Names != nil && !slices.Equal(names, s.Names) {
		return nil, fault.Input("%s has the features %s, and the training data had %s", memoryName, fault.List(names), fault.List(s.Names))
	}
	for k, feature := range r.trained.categoricalColumns() {
		j := int(feature)
		for _, id := range ids {
			if id <= j {
				j++
			}
		}
		if levels := r.trained.Categorical[k].Levels; m.Levels[j] == nil && len(newLabelFinder(levels).numbers) < len(levels) {
			return nil, fault.Input("%s has no Levels for column %d, which had the levels %s in training", memoryName, j, fault.List(levels))
		}
	}
	return ids, nil
}

// sourceRows reads the caller's matrix without some columns, with its levels and NaNs as words.
func (m Memory) sourceRows(x kernel.Matrix, skipped []int, s *survey) func(context.Context, func(*block) error) error {
	rows, cols := x.Dims()
	feature, words := make([]int32, cols), make([][]float64, cols)
	var coded []int32
	for j := range cols {
		before, isSkipped := slices.BinarySearch(skipped, j)
		if feature[j] = int32(j - before); isSkipped {
			feature[j] = -1
		} else if levels, ok := m.Levels[j]; ok {
			coded, s.coded = append(coded, int32(j)), append(s.coded, feature[j])
			for _, level := range slices.Concat([]string{""}, levels) { // -1 is missing
				boxed, _ := s.value(word{feature[j], level})
				words[j] = append(words[j], boxed)
			}
		}
	}
	cells := newCellReader(x, coded)
	source := rowSource{name: memoryName, rows: rows, cols: cols - len(skipped), checked: true, row: func(b *block, i int) error {
		index, values := cells.row(i)
		for k, j := range index {
			switch v := values[k]; {
			case feature[j] < 0:
			case math.IsNaN(v):
				boxed, _ := s.value(word{column: feature[j]})
				b.addWord(feature[j], boxed)
			case words[j] == nil:
				b.add(feature[j], v)
			case v < -1 || v >= float64(len(words[j])-1) || v != math.Trunc(v):
				return fault.Input("%s: row %d, column %d is %g, which is not an index into its %d Levels", memoryName, i+1, j+1, v, len(words[j])-1)
			default:
				b.addWord(feature[j], words[j][int(v)+1])
			}
		}
		return nil
	}}
	return source.reader(formatMemory, layout{}, source.cols).each
}

// addCells gives the table all that goes with the rows.
func (m Memory) addCells(t *Table) error {
	wrong := func(n int) bool { return n != 0 && n != t.Rows }
	switch {
	case t.Rows == 0:
		return fault.Input("%s has no rows", memoryName)
	case len(m.Y) > 0 && len(m.Labels) > 0:
		return fault.Input("%s has both Y and Labels; give one", memoryName)
	case len(m.Y)%t.Rows != 0 || wrong(len(m.Labels)) || wrong(len(m.Weights)) || wrong(len(m.Tasks)):
		return fault.Input("%s has %d rows, but %d targets, %d weights and %d tasks", memoryName, t.Rows, len(m.Y)+len(m.Labels), len(m.Weights), len(m.Tasks))
	case wrong(len(m.Offsets)) || wrong(len(m.Split)):
		return fault.Input("%s has %d rows, but %d offsets and %d values in Split", memoryName, t.Rows, len(m.Offsets), len(m.Split))
	}
	c := &t.cells
	var err error
	numbers := func(field string, values []float64, width int) []column {
		if k := firstUnusable(values, true); k >= 0 {
			err = fault.Input("%s: %s[%d] is not finite", memoryName, field, k)
		}
		columns := splitColumns(values, width)
		for j := range columns {
			if columns[j].markNaNs(memoryName, field, 0); len(columns[j].gaps) > 0 {
				columns[j].firstMissing = fmt.Sprintf("%s: %s[%d] is NaN", memoryName, field, int(columns[j].gaps[0])*width+j)
			}
		}
		return columns
	}
	text := func(cells []string) *column {
		if len(cells) == 0 {
			return nil
		}
		return new(textColumn(memoryName, cells, isEmpty))
	}
	c.targets, c.task, c.split = numbers("Y", m.Y, len(m.Y)/t.Rows), text(m.Tasks), text(m.Split)
	if len(m.Labels) > 0 {
		c.targets = []column{*text(m.Labels)}
	}
	t.Schema.Targets = numberedNames("y", len(c.targets))
	if len(m.Weights) > 0 {
		c.weights = &numbers("Weights", m.Weights, 1)[0]
	}
	if len(m.Offsets) > 0 {
		c.offset = &numbers("Offsets", m.Offsets, 1)[0]
		t.Schema.Others = []Column{{Name: string(RoleOffset), Number: besideMatrix, Role: RoleOffset}}
	}
	return err
}

func splitColumns(values []float64, width int) []column {
	columns := make([]column, width)
	for j := range columns {
		columns[j].values = make([]float64, len(values)/width)
	}
	for i := range len(values) / max(width, 1) {
		for j, v := range values[i*width:][:width] {
			columns[j].values[i] = v
		}
	}
	return columns
}

func numberedNames(stem string, n int) []string {
	if n == 1 {
		return []string{stem}
	}
	var names []string
	for k := range n {
		names = append(names, stem+strconv.Itoa(k+1))
	}
	return names
}

func textColumn(name string, cells []string, isMissing func([]byte) bool) column {
	var c column
	for i, text := range cells {
		c.addText([]byte(text), isMissing, func() string { return fmt.Sprintf("%s: row %d", name, i+1) })
	}
	return c
}
