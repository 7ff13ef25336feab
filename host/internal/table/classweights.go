package table

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

const balanced = "balanced"

// ClassWeights multiply each row's weight by a factor for its class. Nil changes no weight.
type ClassWeights struct {
	encoding Encoding
	factors  []float64
	// training is nil unless the factors are fitted, so that every class has the same total weight.
	training *Table
}

// NewClassWeights reads data.class_weights for a training table. It gives nil if that is unset.
func NewClassWeights(t *Table, opts Options) (c *ClassWeights, err error) {
	if len(opts.ClassWeights) == 0 {
		return nil, nil
	}
	all := t.OfAllShares()
	if len(all.cells.targets) != 1 {
		return nil, fault.Input("data.class_weights needs one target column, and %s has %d", t.Name, len(all.cells.targets))
	}
	c, merging := &ClassWeights{}, Options{}
	if slices.Equal(opts.ClassWeights, []string{balanced}) {
		c.training, merging.Positive = all, opts.Positive
	}
	if c.encoding, err = t.chooseClasses(&all.cells, loss.Classes, merging); err != nil {
		return nil, fault.Input("data.class_weights: %w", err)
	}
	if c.training != nil {
		return c.On(kernel.RowNumbers(all.Rows)), nil
	}
	return c, c.parse(opts.ClassWeights)
}

// parse reads items of the form label=weight. A label that is not listed has 1.
func (c *ClassWeights) parse(items []string) error {
	labels := c.encoding.Classes
	c.factors = slices.Repeat([]float64{1}, len(labels))
	find, seen := c.encoding.classFinder(), make([]bool, len(labels))
	for _, item := range items {
		at := strings.LastIndexAny(item, "=:")
		weight, err := strconv.ParseFloat(strings.TrimSpace(item[at+1:]), 64)
		if at < 0 || err != nil {
			return fault.Input("data.class_weights is %q; it must be balanced, or a weight for each label, as in {%s: 5}", item, labels[len(labels)-1])
		}
		label := strings.TrimSpace(item[:at])
		switch k := find(label); {
		case k == notFound:
			return fault.Input("data.class_weights: no row has the label %q; the labels are %s", label, fault.List(labels))
		case seen[k]:
			return fault.Input("data.class_weights has the label %q twice", label)
		case !(weight > 0) || math.IsInf(weight, 0):
			return fault.Input("data.class_weights gives %q the weight %v; it must be finite and above 0", label, weight)
		default:
			c.factors[k], seen[k] = weight, true
		}
	}
	return nil
}

// Count is the number of classes, or 0 for nil.
func (c *ClassWeights) Count() int {
	if c == nil {
		return 0
	}
	return len(c.encoding.Classes)
}

// On gives the class weights that some of the training rows have by themselves.
func (c *ClassWeights) On(rows []int32) *ClassWeights {
	if c == nil || c.training == nil {
		return c
	}
	totals, classes := make([]float64, c.Count()+1), c.classes(c.training)
	for _, i := range rows {
		totals[classes[i]] += c.training.weight(int(i))
	}
	fitted, share := *c, kernel.Sum(totals)/float64(c.Count())
	fitted.factors = totals[:c.Count()]
	for class, total := range fitted.factors {
		fitted.factors[class] = share / cmp.Or(total, share)
	}
	return &fitted
}

// classes gives each row's class, or Count for a label that the training data did not have.
func (c *ClassWeights) classes(t *Table) []int32 {
	find := c.encoding.classFinder()
	classes, _ := t.place(t.cells.targets, "label", nil, func(label string) int { // it finds every label
		if k := find(label); k != notFound {
			return k
		}
		return c.Count()
	})
	return classes
}

// Weigh gives a table with targets that shares all of t but its row weights. Those are the file's
// own times the factors, whether or not t has been weighed before.
func (c *ClassWeights) Weigh(t *Table) *Table {
	if c == nil {
		return t
	}
	weighed := *t
	weighed.Weights = slices.Repeat([]float64{1}, t.Rows)
	copy(weighed.Weights, t.OwnWeights())
	for i, class := range c.classes(t) {
		if int(class) < len(c.factors) {
			weighed.Weights[i] *= c.factors[class]
		}
	}
	return &weighed
}

// OwnWeights gives the row weights without any class weights, or nil for equal ones.
func (t *Table) OwnWeights() []float64 { return t.cells.rowWeights() }
