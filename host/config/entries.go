package config

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

// Entry is a named group of settings, such as one data set of a comparison.
type Entry struct {
	Name   string
	Origin Origin
	// Settings have dotted keys, and a later one wins.
	Settings []Value
	// Files are the config files that it included.
	Files []string
}

// Entries reads a table of named settings, which may include files. A single value in place of the
// settings is a config file to include, or else a value for the key that keyFor gives. A list holds
// such values, each named after itself.
func (v Value) Entries(keyFor func(text string) string) ([]Entry, error) {
	var entries []Entry
	items := v.Items
	if v.Shape == Scalar {
		items = []Value{v}
	}
	for _, item := range items {
		entry := Entry{Name: v.nameOf(item), Origin: item.Origin}
		if v.Shape != Table {
			if item.Shape != Scalar {
				return nil, item.Origin.Errorf("%s is a list, which holds only names; to give settings, write NAME: {KEY: VALUE} for each", v.Key)
			}
			entry.Name = stem(item.Text)
		}
		if slices.ContainsFunc(entries, func(e Entry) bool { return e.Name == entry.Name }) {
			return nil, item.Origin.Errorf("%s has two entries named %s; name them, as in NAME: %s", v.Key, entry.Name, item.Text)
		}
		if err := entry.read(item, keyFor); err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// stem names a file, or the folder of one whose own name says nothing.
func stem(path string) string {
	name := filepath.Base(path)
	if dir := filepath.Dir(path); dir != "." && (name == "main.go" || strings.HasPrefix(name, "config.")) {
		return filepath.Base(dir)
	}
	name = strings.TrimSuffix(name, ".gz")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

func (e *Entry) read(v Value, keyFor func(string) string) error {
	settings := v.Under("").Items
	switch {
	case v.Shape == List:
		return v.mustBe("a table of settings")
	case v.Shape == Scalar && IsFile(v.Text):
		settings = []Value{v.Under("include")}
	case v.Shape == Scalar:
		settings = []Value{v.Under(keyFor(v.Text))}
	}
	var reader fileReader
	var own []layer
	for _, setting := range settings {
		var l layer
		var err error
		if setting.Key == "include" {
			err = reader.include(setting, nil)
		} else {
			l, err = newLayer([]Value{setting})
		}
		if own = append(own, l); err != nil {
			return err
		}
	}
	for _, l := range append(reader.layers, own...) {
		for _, name := range slices.Sorted(maps.Keys(l)) {
			if l[name].Key != "" { // not the blank by which a plugin replaces a script
				e.Settings = append(e.Settings, l[name])
			}
		}
	}
	e.Files = reader.files
	return nil
}

// Lists reads a table of keys, nested or dotted, each with a list of values. It gives every key's
// values as settings.
func (v Value) Lists() ([][]Value, error) {
	if v.Shape != Table && v.Shape != Null {
		return nil, v.mustBe("a table of keys, each with a list of values")
	}
	var lists [][]Value
	for pending := v.Under("").Items; len(pending) > 0; pending = pending[1:] {
		item := pending[0]
		if item.Shape == Table && isSection(item.Key) {
			pending = slices.Concat(pending[:1], item.Items, pending[1:])
			continue
		}
		if _, err := newLayer([]Value{item}); err != nil {
			return nil, err
		}
		lists = slices.DeleteFunc(lists, func(list []Value) bool { return list[0].Key == item.Key })
		if item.Shape == List && len(item.Items) == 0 {
			return nil, item.Origin.Errorf("%s has no values for %s", v.Key, item.Key)
		} else if item.Shape != Null {
			lists = append(lists, item.list())
		}
	}
	return lists, nil
}

// String spells a single value, or a list of them, as it was written.
func (v Value) String() string {
	if v.Shape != List {
		return v.Text
	}
	var texts []string
	for _, item := range v.Items {
		texts = append(texts, item.String())
	}
	return "[" + strings.Join(texts, ",") + "]"
}

// Outside lists the settings that came from variables and flags, not from files.
func (c Config) Outside() []Value {
	var settings []Value
	for _, section := range c.tree().Items {
		for _, v := range section.Items {
			if v.Origin = c.origins[v.Key]; v.Origin.File == "" && v.Origin.Source != "" {
				settings = append(settings, v)
			}
		}
	}
	return settings
}

// asEntry turns a setting inside a table, such as compare.datasets.a.data.train, into that table.
func asEntry(v Value) (Value, bool) {
	for _, k := range keys() {
		if rest, ok := strings.CutPrefix(v.Key, k.name+"."); ok && k.typ == reflect.TypeFor[Value]() {
			if name, _, nested := strings.Cut(rest, "."); nested {
				v = Value{Shape: Table, Key: joinKey(k.name, name), Items: []Value{v}, Origin: v.Origin}
			}
			return Value{Shape: Table, Key: k.name, Items: []Value{v}, Origin: v.Origin}, true
		}
	}
	return v, false
}

// over merges two tables name by name. Any other value replaces the earlier one.
func (v Value) over(earlier Value) Value {
	if v.Shape != Table || earlier.Shape != Table {
		return v
	}
	items := slices.Clone(earlier.Items)
	for _, item := range v.Items {
		if i := slices.IndexFunc(items, func(other Value) bool { return other.Key == item.Key }); i >= 0 {
			items[i] = item.over(items[i])
		} else {
			items = append(items, item)
		}
	}
	v.Items = items
	return v
}
