package table

import (
	"math"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/internal/memory"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// Targets are a table's targets as a loss takes them. A row of weight zero holds a copy of another
// row's, so that it is valid for any loss. The slices may be shared and must not be changed.
type Targets struct {
	// Y is row-major, Outputs a row, or one a row with Task. It is nil without targets.
	Y       []float64
	Outputs int
	// Task is the output that each row belongs to, or nil.
	Task []int32
	// Class is each target's place in Schema.Encoding.Classes, or nil for numbers. With Survival it is 1 for an event.
	Class []int32
	// Schema is the table's, completed with the Encoding.
	Schema Schema
}

// Encode finds the table's classes and tasks, and encodes its targets for a loss. Of the options it
// reads Positive and OneHot. It does not change the table.
func (t *Table) Encode(kind loss.Targets, opts Options) (*Targets, error) {
	schema, err := t.SchemaFor(kind, opts)
	if err != nil {
		return nil, err
	}
	return t.EncodeAs(schema)
}

// SchemaFor is the first half of Encode: the table's schema with its Encoding.
func (t *Table) SchemaFor(kind loss.Targets, opts Options) (Schema, error) {
	if !t.HasTargets() {
		return Schema{}, fault.Input("%s has no targets: set data.target or data.labels", t.Name)
	}
	all := &t.cells
	if t.whole != nil {
		all = t.whole
	}
	encoding, err := t.chooseClasses(all, kind, opts)
	if err != nil {
		return Schema{}, err
	}
	if all.task != nil {
		if encoding.OneHot || len(all.targets) > 1 {
			return Schema{}, fault.Input("data.task makes each task an output, so it needs one target column and a loss that is not over classes, such as squared or logistic")
		}
		encoding.Tasks = texts(findLabels([]column{*all.task}, all.rowWeights()).sorted())
	}
	schema := t.Schema
	schema.Encoding = encoding
	return schema, nil
}

func (t *Table) chooseClasses(all *cells, kind loss.Targets, opts Options) (Encoding, error) {
	if kind == loss.Survival {
		return t.chooseEvents(all, opts)
	}
	e := Encoding{OneHot: kind == loss.Classes && len(all.targets) == 1}
	if opts.OneHot != nil {
		e.OneHot = *opts.OneHot
	}
	e.Signed = kind == loss.TwoClasses || !e.OneHot && len(opts.Positive) > 0
	switch {
	case e.OneHot && len(all.targets) > 1:
		return e, fault.Input("data.one_hot needs one target column, and %s has %d", t.Name, len(all.targets))
	case kind == loss.Classes && !e.OneHot && len(all.targets) == 1:
		return e, fault.Input("this loss needs one output for each class: leave data.one_hot unset, or give data.target a column for each class")
	case !e.OneHot && !e.Signed:
		return e, nil
	}
	labels := findLabels(all.targets, all.rowWeights()).sorted()
	e.Classes = texts(labels)
	fractional := slices.ContainsFunc(labels, func(l label) bool { return math.Abs(l.value-math.Trunc(l.value)) > 0 })
	switch {
	case len(labels) < 2:
		return e, fault.Input("%s: every row has the label %s; a classifier needs two or more", t.Name, fault.List(e.Classes))
	case len(opts.Positive) > 0:
		return t.splitLabels(e, opts.Positive)
	case !e.OneHot && len(labels) > 2:
		return e, fault.Input("%s: this loss takes two classes, and the target (%s) has %d labels: %s; set data.positive to those that count as +1, or use the softmax loss",
			t.Name, fault.List(t.Schema.Targets), len(labels), fault.List(e.Classes))
	case len(labels) > MaxClasses || fractional && len(labels) > max(20, t.TotalRows/4):
		return e, fault.Input("%s: the target (%s) has %d distinct values, too many to be classes (the limit is %d, and fewer for fractions); check data.target, or use a loss for numbers, such as squared",
			t.Name, fault.List(t.Schema.Targets), len(labels), MaxClasses)
	}
	return e, nil
}

// splitLabels makes two classes of e's: the positive ones, and the rest.
func (t *Table) splitLabels(e Encoding, positive []string) (Encoding, error) {
	known := newLabelFinder(e.Classes)
	chosen := make([]bool, len(e.Classes))
	for _, text := range positive {
		k := known.findLabel(text)
		if k == notFound {
			return e, fault.Input("data.positive: no row of %s has the label %q; its labels are %s", t.Name, text, fault.List(e.Classes))
		}
		chosen[k] = true
	}
	for k, text := range e.Classes {
		if chosen[k] {
			e.Positive = append(e.Positive, text)
		} else {
			e.Negative = append(e.Negative, text)
		}
	}
	if e.Negative == nil {
		return e, fault.Input("data.positive lists every label of %s, which leaves no negative class", t.Name)
	}
	name := strings.Join(e.Positive, "|")
	e.Classes = []string{"not " + name, name}
	if len(e.Negative) == 1 {
		e.Classes[0] = e.Negative[0]
	}
	return e, nil
}

// EncodeAs encodes the targets and tasks as those of the data that gave the schema: for a test file,
// or for a Subset. A label or task that the schema lacks is an error.
func (t *Table) EncodeAs(schema Schema) (*Targets, error) { return t.encodeAs(schema, false) }

// EncodeClassesAs is EncodeAs, but leaves Y nil where it would only mark each row's Class with a 1.
func (t *Table) EncodeClassesAs(schema Schema) (*Targets, error) {
	return t.encodeAs(schema, schema.Encoding.OneHot && !schema.Encoding.Signed)
}

func (t *Table) encodeAs(schema Schema, onlyClasses bool) (*Targets, error) {
	out := &Targets{Outputs: schema.Outputs(), Schema: schema}
	e := schema.Encoding
	var err error
	if e.Tasks != nil {
		if t.cells.task == nil {
			return nil, fault.Input("%s has no column of task ids, which the model needs", t.Name)
		}
		if out.Task, err = t.place([]column{*t.cells.task}, "task", e.Tasks, newLabelFinder(e.Tasks).findLabel); err != nil {
			return nil, err
		}
	}
	switch {
	case !t.HasTargets():
	case len(t.cells.targets) != len(schema.Targets):
		err = fault.Input("%s has %d targets a row, and the training data had %d", t.Name, len(t.cells.targets), len(schema.Targets))
	case e.Survival != nil:
		out.Y, out.Class, err = t.survivalTargets(e.Survival)
	case e.Classes == nil:
		out.Y, err = t.numericTargets()
	default:
		if out.Class, err = t.place(t.cells.targets, "label", e.Classes, e.classFinder()); err == nil && !onlyClasses {
			out.Y, err = e.indicators(t.Name, out.Class)
		}
	}
	if err != nil {
		return nil, err
	}
	return out, nil
}

func (e Encoding) classFinder() func(string) int {
	if e.Positive == nil {
		return newLabelFinder(e.Classes).findLabel
	}
	known := newLabelFinder(slices.Concat(e.Positive, e.Negative))
	return func(text string) int {
		switch k := known.findLabel(text); {
		case k == notFound && len(e.Negative) == 1:
			return notFound // with only two labels in training, a third is likelier a misspelling
		case k != notFound && k < len(e.Positive):
			return 1
		}
		return 0
	}
}

// place returns each cell's place among the known labels.
func (t *Table) place(columns []column, what string, known []string, find func(string) int) ([]int32, error) {
	found := findLabels(columns, t.Weights)
	places := make([]int32, len(found.labels))
	for code, l := range found.labels {
		k := find(l.text)
		if k == notFound && l.present {
			row := slices.Index(found.codes, int32(code))/len(columns) + 1
			return nil, fault.Input("%s: data row %d has the %s %.40q, which the training data did not have; it had %s", t.Name, row, what, l.text, fault.List(known))
		}
		places[code] = int32(max(k, 0))
	}
	for i, code := range found.codes {
		found.codes[i] = places[code]
	}
	return found.codes, nil
}

func (e Encoding) indicators(name string, class []int32) ([]float64, error) {
	if !e.OneHot {
		y := make([]float64, len(class))
		for i, k := range class {
			y[i] = float64(2*k - 1)
		}
		return y, nil
	}
	width := len(e.Classes)
	if err := memory.CheckFits(name, "one output a class", 8*len(class)*width); err != nil {
		return nil, err
	}
	y := make([]float64, len(class)*width)
	if e.Signed {
		for i := range y {
			y[i] = -1
		}
	}
	for i, k := range class {
		y[i*width+int(k)] = 1
	}
	return y, nil
}

func (t *Table) numericTargets() ([]float64, error) {
	width := len(t.cells.targets)
	if width == 1 && t.Weights == nil && t.Observed == nil { // one column of numbers serves as it is, unless gaps will be marked in it
		if y := t.cells.targets[0].values; !math.IsNaN(kernel.Sum(y)) {
			return slices.Clip(y), nil
		}
	}
	stand := max(0, slices.IndexFunc(t.Weights, func(w float64) bool { return w > 0 }))
	y := make([]float64, t.Rows*width)
	for j, c := range t.cells.targets {
		for i, v := range c.values {
			if t.Weights != nil && t.Weights[i] == 0 {
				v = c.values[stand]
			}
			if math.IsNaN(v) && c.isMostlyNumbers() {
				return nil, fault.Input("%s is text among numbers, and this loss needs a number; correct it", c.firstWord)
			} else if math.IsNaN(v) {
				return nil, fault.Input("%s is text, and this loss needs numbers; check data.target, or for classes use the logistic or softmax loss, data.positive or data.one_hot", c.firstWord)
			}
			y[i*width+j] = v
		}
	}
	return y, nil
}
