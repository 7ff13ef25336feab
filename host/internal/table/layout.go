package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/internal/fault"
	typos "github.com/admmhost/admmhost/internal/spelling"
)

// targetNames mark the target column where the user names none, the first of them before the others.
var targetNames = [...]string{"y", "target", "label"}

// heading describes a file's columns.
type heading struct {
	file  string
	names []string // nil where they have none
	width int
	// table says that the last column is the target by default, as it is not in a bare matrix.
	table bool
	// sparse says that the width may differ from the training file's.
	sparse bool
}

func (h heading) column(j int, role Role) Column {
	if h.names == nil {
		return Column{Number: j + 1, Role: role}
	}
	return Column{Name: h.names[j], Number: j + 1, Role: role}
}

// layout gives each of a file's columns a role.
type layout struct {
	others   []Column
	features int
	names    []string
	// order lists the features' columns, from 0, or is nil if they are all but the others, in order.
	order []int
	notes []string
}

// featureColumns lists the features' columns among so many, from 0.
func (l layout) featureColumns(width int) []int {
	if l.order != nil {
		return l.order
	}
	var order []int
	taken := takenNumbers(l.others)
	for j := range width {
		if _, found := slices.BinarySearch(taken, j+1); !found {
			order = append(order, j)
		}
	}
	return order
}

// source describes the columns before any is expanded into levels or left out as an id.
func (l layout) source() Schema {
	return Schema{Features: l.features, Names: l.names, IndexBase: 1, Others: l.others}
}

// arrange gives the columns their roles: from the options, or as in the training file.
func (r request) arrange(h heading) (layout, error) {
	if h.width > MaxFeatures {
		return layout{}, fault.Input("%s has %d columns; the limit is %d", h.file, h.width, MaxFeatures)
	}
	switch {
	case r.labelsOnly:
		return r.arrangeLabels(h)
	case r.isMatrix():
		return r.arrangeMatrix(h)
	case r.Schema == nil:
		return r.arrangeTraining(h)
	case r.Schema.Names != nil && h.names != nil:
		return r.matchNames(h)
	}
	return r.matchPlaces(h)
}

// chosen lists the columns that the options name, with only Name and Role set.
func (r request) chosen() []Column {
	var columns []Column
	add := func(role Role, names ...string) {
		for _, name := range names {
			if name != "" {
				columns = append(columns, Column{Name: name, Role: role})
			}
		}
	}
	if r.Labels == "" { // otherwise data.target speaks of the labels file
		add(RoleTarget, r.opts.Target...)
	}
	add(RoleWeights, r.opts.Weights)
	add(RoleTask, r.opts.Task)
	if r.opts.Offset != "" {
		columns = append(columns, offsetColumn(r.opts.Offset))
	}
	add(RoleSplit, r.Split)
	add(RoleIgnore, r.opts.Ignore...)
	return columns
}

// hint helps with a column that was not found. A list without its brackets arrives as one name.
func (h heading) hint(c Column) string {
	if strings.Contains(c.Name, ",") && (c.Role == RoleTarget || c.Role == RoleIgnore) {
		return fmt.Sprintf("write several columns in brackets, as in '%s=[%s]'", c.Role.key(), c.Name)
	}
	hint := "its columns are " + fault.List(h.names)
	if meant, found := typos.Meant(c.Name, h.names); found {
		hint += fmt.Sprintf("; did you mean %q?", meant)
	}
	return hint
}

// resolve finds the chosen columns by name, or else by number.
func (h heading) resolve(chosen []Column) ([]Column, error) {
	var columns []Column
	named, roles := newFinder(h.names), map[int]Role{}
	for _, c := range chosen {
		if whole := "log(" + c.Name + ")"; c.Log && named.find(whole) != notFound {
			c.Name, c.Log = whole, false
		}
		j := named.find(c.Name)
		if number, err := strconv.Atoi(c.Name); j == notFound && err == nil && 1 <= number && number <= h.width {
			j = number - 1
		}
		switch {
		case j == notFound && h.names == nil:
			return nil, fault.Input("%s: %s has no column %q; its columns have no names, so give a number from 1 to %d", c.Role.key(), h.file, c.Name, h.width)
		case j == notFound:
			return nil, fault.Input("%s: %s has no column %q; %s", c.Role.key(), h.file, c.Name, h.hint(c))
		case roles[j] != "":
			return nil, fault.Input("column %q of %s is given twice, in %s and %s", c.Name, h.file, roles[j].key(), c.Role.key())
		}
		roles[j] = c.Role
		found := h.column(j, c.Role)
		found.Log = c.Log
		columns = append(columns, found)
	}
	return columns, nil
}

// namedTargets returns the free columns that have one of the targetNames, the first choice first.
func (h heading) namedTargets(others []Column) []Column {
	var found []Column
	taken := takenNumbers(others)
	for _, exactly := range []bool{true, false} {
		for _, target := range targetNames {
			for j, name := range h.names {
				if strings.EqualFold(name, target) && (name == target) == exactly && !slices.Contains(taken, j+1) {
					found = append(found, h.column(j, RoleTarget))
				}
			}
		}
	}
	// In x, y, label the y is a coordinate.
	isX := func(name string) bool { return strings.EqualFold(name, "x") }
	if len(found) > 1 && strings.EqualFold(found[0].Name, "y") && !strings.EqualFold(found[1].Name, "y") &&
		found[1].Name == h.names[len(h.names)-1] && slices.ContainsFunc(h.names, isX) {
		found[0], found[1] = found[1], found[0]
	}
	return found
}

func (r request) arrangeTraining(h heading) (layout, error) {
	others, err := h.resolve(r.chosen())
	if err != nil {
		return layout{}, err
	}
	var notes []string
	if len(withRole(others, RoleTarget)) == 0 && r.Labels == "" && !r.targetsBeside {
		named := h.namedTargets(others)
		last := h.width
		for _, number := range slices.Backward(takenNumbers(others)) {
			if number == last {
				last--
			}
		}
		switch {
		case len(named) > 1:
			notes = append(notes, fmt.Sprintf("%s: the target is %q, and %q is a feature; set data.target to choose another", h.file, named[0].Name, named[1].Name))
			fallthrough
		case len(named) == 1:
			others = append(others, named[0])
		case last == 0:
			return layout{}, fault.Input("%s has no column left for the target; check data.ignore", h.file)
		case h.table || h.width-len(others) == 1:
			others = append(others, h.column(last-1, RoleTarget))
		default:
			return layout{}, fault.Input("%s is a matrix without targets: name their file in data.labels, or their column in data.target (the last is %d); or set data.matrix=true to take it whole as the signal", h.file, h.width)
		}
	}
	l := h.rest(others)
	l.notes = notes
	return l, nil
}

// rest makes features of all columns but the others.
func (h heading) rest(others []Column) layout {
	taken := takenNumbers(others)
	l := layout{others: others, features: h.width - len(taken)}
	for j, name := range h.names {
		if _, found := slices.BinarySearch(taken, j+1); !found {
			l.names = append(l.names, name)
		}
	}
	return l
}

// arrangeLabels picks the targets from a file that has no features.
func (r request) arrangeLabels(h heading) (layout, error) {
	names := r.opts.Target
	if r.Schema != nil {
		named := newFinder(h.names)
		if !slices.ContainsFunc(r.Schema.Targets, func(name string) bool { return named.find(name) == notFound }) {
			names = r.Schema.Targets
		}
	}
	targets, err := h.resolve(request{opts: Options{Target: names}}.chosen())
	if err != nil {
		return layout{}, err
	}
	if named := h.namedTargets(nil); targets == nil && named != nil {
		targets = named[:1]
	}
	if targets == nil && h.width > MaxClasses {
		return layout{}, fault.Input("%s has %d columns of targets; the limit is %d", h.file, h.width, MaxClasses)
	}
	if targets == nil {
		for j := range h.width {
			targets = append(targets, h.column(j, RoleTarget))
		}
	}
	return layout{others: targets, order: []int{}}, nil
}
