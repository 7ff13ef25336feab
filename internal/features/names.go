// Package features finds the features that a user names, and reads the files and lists that give some of them a value.
package features

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/spelling"
)

// Names finds features by their own names, or by that of the categorical column that they are levels of.
type Names struct {
	names   []string
	columns []Span
	// spans has the features of each name. Those that several columns share have none.
	spans map[string]Span
}

// Span is the features from First up to, but without, End.
type Span struct{ First, End int }

// NewNames takes each feature's name, and the name of the column that it came from.
func NewNames(names, columns []string) *Names {
	n := &Names{names: names, columns: Columns(names, columns), spans: make(map[string]Span, len(names))}
	add := func(name string, span Span) {
		name = norm.NFC.String(name)
		if other, taken := n.spans[name]; taken && other != span {
			span = Span{}
		}
		n.spans[name] = span
	}
	for j, name := range names {
		add(name, Span{j, j + 1})
	}
	for _, span := range n.columns {
		add(columns[span.First], span)
	}
	return n
}

// Columns gives the features of each of the table's columns, in order.
func Columns(names, columns []string) (spans []Span) {
	for j, column := range columns {
		if j > 0 && column == columns[j-1] && column != names[j] { // numeric columns may share a name
			spans[len(spans)-1].End++
		} else {
			spans = append(spans, Span{j, j + 1})
		}
	}
	return spans
}

func (n *Names) has(name string) bool {
	_, known := n.spans[norm.NFC.String(name)]
	return known
}

// Find gives the features that a name stands for.
func (n *Names) Find(name string) (Span, error) {
	span, known := n.spans[norm.NFC.String(name)]
	switch {
	case !known:
		return span, fmt.Errorf("no feature or categorical column is named %.60q; %s", name, n.advise(name))
	case span == Span{}:
		return span, fmt.Errorf("several columns are named %.60q; give them names of their own", name)
	}
	return span, nil
}

func (n *Names) advise(name string) string {
	if first, _, listed := strings.Cut(name, ","); listed && n.has(first) {
		return "write a list in brackets, as in [" + name + "]"
	}
	if meant, ok := spelling.Meant(name, slices.Sorted(maps.Keys(n.spans))); ok {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	return "the features are " + fault.List(n.names)
}
