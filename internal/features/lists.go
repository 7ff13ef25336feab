package features

import (
	"fmt"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/internal/wire"
)

// Read gives the entries of a parameter, which is a list or the path of a file. The heading is that of the
// file's values.
func Read(source, heading string, names *Names) ([]Entry, error) {
	if !wire.IsList(source) {
		return readFile(source, heading, names)
	}
	items := wire.SplitList(source)
	if slices.ContainsFunc(items, func(item string) bool { return !strings.Contains(item, "=") }) {
		return inOrder(items, names)
	}
	entries := make([]Entry, len(items))
	for k, item := range items {
		cut := strings.LastIndexByte(item, '=') // a level's name has one too
		span, err := names.Find(item[:cut])
		if err != nil {
			return nil, err
		}
		entries[k] = Entry{Span: span, Name: item[:cut], Value: item[cut+1:], Where: "the list"}
	}
	return entries, nil
}

// inOrder takes one value for each column, or one for each feature.
func inOrder(values []string, names *Names) ([]Entry, error) {
	columns, features := len(names.columns), len(names.names)
	if len(values) != columns && len(values) != features {
		err := fmt.Errorf("the list has %d values, and the data have %d columns", len(values), columns)
		if columns != features {
			err = fmt.Errorf("%w, whose levels make %d features", err, features)
		}
		return nil, err
	}
	entries := make([]Entry, len(values))
	for j, value := range values {
		span := Span{j, j + 1}
		if len(values) == columns {
			span = names.columns[j]
		}
		entries[j] = Entry{Span: span, Name: names.names[span.First], Value: value, Where: "the list"}
	}
	return entries, nil
}
