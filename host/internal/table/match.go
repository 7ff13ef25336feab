package table

import (
	"fmt"
	"slices"

	"github.com/admmhost/admmhost/internal/fault"
)

// matchNames finds the training file's columns in another file, by name.
func (r request) matchNames(h heading) (layout, error) {
	named, used := newFinder(h.names), make([]bool, h.width)
	take := func(name string) int {
		j := named.find(name)
		if j == notFound || used[j] {
			return notFound
		}
		used[j] = true
		return j
	}
	l := layout{features: r.Schema.Features, order: []int{}}
	var absent, absentTargets, extra []string
	for _, name := range r.Schema.Names {
		j := take(name)
		if l.order = append(l.order, j); j == notFound {
			absent = append(absent, name)
		}
	}
	for _, c := range r.Schema.Others {
		switch j := take(c.Name); {
		case j != notFound:
			l.others = append(l.others, h.column(j, c.Role))
		case c.Role == RoleTask, c.Role == RoleOffset:
			absent = append(absent, c.Name)
		case c.Role == RoleTarget:
			absentTargets = append(absentTargets, c.Name)
		}
	}
	if len(withRole(l.others, RoleTarget)) > 0 {
		absent = append(absent, absentTargets...) // all of the targets, or none
	}
	if absent != nil {
		return l, fault.Input("%s lacks the training file's columns %s; it has %s", h.file, fault.List(absent), fault.List(h.names))
	}
	if r.Labels != "" {
		l.others = ignoring(RoleTarget, l.others)
	}
	for j, name := range h.names {
		if !used[j] {
			extra = append(extra, name)
		}
	}
	if extra != nil {
		l.notes = []string{fmt.Sprintf("%s: columns that the training file did not have are ignored: %s", h.file, fault.List(extra))}
	}
	return l, nil
}

// matchPlaces tells from a file's width which of the training file's columns it has.
func (r request) matchPlaces(h heading) (layout, error) {
	s := r.Schema
	var all, withoutTargets []Column
	for _, c := range s.Others {
		if c.Number != besideMatrix {
			c.Number += 1 - s.IndexBase
			all = append(all, c)
		}
	}
	targets := takenNumbers(withRole(all, RoleTarget))
	for _, c := range all {
		if before, isTarget := slices.BinarySearch(targets, c.Number); !isTarget {
			c.Number -= before
			withoutTargets = append(withoutTargets, c)
		}
	}
	var l layout
	switch extra := h.width - s.Features; {
	case extra == len(all) && (r.Labels != "" || r.targetsBeside):
		l = h.rest(ignoring(RoleTarget, all))
	case extra == len(all):
		l = h.rest(all)
	case extra == len(withoutTargets):
		l = h.rest(withoutTargets)
	case extra == 0 || h.sparse && all == nil:
		l = h.rest(nil)
	case h.table && all == nil && r.Labels == "" && extra == len(s.Targets) && extra == max(1, len(r.opts.Target)):
		return request{opts: Options{Target: r.opts.Target}}.arrangeTraining(h)
	default:
		return l, fault.Input("%s has %d columns, and the training file had %d features and %d other columns", h.file, h.width, s.Features, len(all))
	}
	if h.table && (s.Names == nil) != (h.names == nil) && s.Features > 0 {
		l.notes = []string{h.file + ": only one of this and the training file names its columns, so they are matched by position"}
	}
	return l, nil
}

func ignoring(role Role, columns []Column) []Column {
	columns = slices.Clone(columns)
	for k, c := range columns {
		if c.Role == role {
			columns[k].Role = RoleIgnore
		}
	}
	return columns
}
