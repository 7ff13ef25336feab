package table

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/cox"
	"github.com/admmhost/admmhost/internal/fault"
)

// Survival says which labels of the second target column are events. The first column is the time.
type Survival struct {
	Events   []string `json:"events"`
	Censored []string `json:"censored"`
}

// chooseEvents reads the codings that R's Surv does, 0 and 1, FALSE and TRUE, or 1 and 2, unless
// data.positive lists the events.
func (t *Table) chooseEvents(all *cells, opts Options) (Encoding, error) {
	switch {
	case len(all.targets) != 2:
		return Encoding{}, fault.Input("the cox loss needs two target columns, the time and then the event, as in data.target=[time,status]; %s has %s",
			t.Name, fault.List(t.Schema.Targets))
	case all.task != nil || opts.OneHot != nil && *opts.OneHot:
		return Encoding{}, fault.Input("the cox loss has one output, so it takes neither data.task nor data.one_hot")
	}
	labels := findLabels(all.targets[1:], all.rowWeights()).sorted()
	events := opts.Positive
	if len(events) == 0 {
		var err error
		if events, err = t.usualEvents(labels); err != nil {
			return Encoding{}, err
		}
	}
	s := &Survival{Censored: texts(labels)}
	for _, text := range events {
		if k := newLabelFinder(s.Censored).findLabel(text); k != notFound {
			s.Events, s.Censored = append(s.Events, s.Censored[k]), slices.Delete(s.Censored, k, k+1)
		} else if newLabelFinder(s.Events).findLabel(text) == notFound {
			return Encoding{}, fault.Input("data.positive: no row of %s has the label %q in its event column, %s; the labels there are %s",
				t.Name, text, t.Schema.Targets[1], fault.List(texts(labels)))
		}
	}
	if len(s.Censored) == 0 && len(labels) == 1 && labels[0].value == 1 { // other files may have censored rows
		s.Censored = []string{"0", "FALSE"}
	}
	return Encoding{Survival: s}, nil
}

func (t *Table) usualEvents(labels []label) ([]string, error) {
	within := func(low, high float64) bool {
		return !slices.ContainsFunc(labels, func(l label) bool { return l.value != low && l.value != high })
	}
	event, last := 1.0, labels[len(labels)-1]
	switch {
	case within(0, 0):
		return nil, fault.Input("%s has no events: its event column, %s, is %s in every row", t.Name, t.Schema.Targets[1], last.text)
	case within(0, 1):
	case within(1, 2) && !within(2, 2):
		event = 2
	case len(labels) > 10:
		return nil, fault.Input("%s: the event column, %s, has %d different values; data.target must name the time first, and then the event",
			t.Name, t.Schema.Targets[1], len(labels))
	default:
		return nil, fault.Input("%s: the event column, %s, has the values %s; set data.positive to those that mean the event, as in data.positive=%s, and the others count as censored",
			t.Name, t.Schema.Targets[1], fault.List(texts(labels)), last.text)
	}
	return texts(slices.DeleteFunc(slices.Clone(labels), func(l label) bool { return l.value != event })), nil
}

// survivalTargets gives each row's cox.Target, and a class that is 1 for an event.
func (t *Table) survivalTargets(s *Survival) (y []float64, class []int32, err error) {
	labels := slices.Concat(s.Events, s.Censored)
	if class, err = t.place(t.cells.targets[1:], "event label", labels, newLabelFinder(labels).findLabel); err != nil {
		return nil, nil, err
	}
	times := &t.cells.targets[0]
	y = make([]float64, t.Rows)
	for i, time := range times.values {
		event := int(class[i]) < len(s.Events)
		switch {
		case t.Weights != nil && t.Weights[i] == 0:
			time, event = 0, false
		case math.IsNaN(time):
			return nil, nil, fault.Input("%s is text, and the cox loss needs a time there; data.target must name the time first, and then the event", times.firstWord)
		case time < 0:
			return nil, nil, fault.Input("%s: data row %d has the time %v, and times must be 0 or more", t.Name, i+1, time)
		}
		if y[i], class[i] = cox.Target(time, event), 0; event {
			class[i] = 1
		}
	}
	return y, class, nil
}
