package config

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/admmhost/admmhost/internal/fault"
)

// Shape tells the forms of a Value apart.
type Shape int

// The forms of a Value.
const (
	Null Shape = iota
	Scalar
	List
	Table
)

// Value is a setting as it was written, before its key gives it a type. A scalar keeps its
// spelling, so that the label 01 or the column 1.10 is not turned into another.
type Value struct {
	Shape Shape
	Text  string  // of a Scalar
	Items []Value // of a List, or of a Table in the order written
	// Key is the dotted key that the value belongs to. An item of a Table has the table's key, a
	// dot and its own name.
	Key    string
	Origin Origin

	resolved bool // a path in Text is already relative to the working folder
}

// Origin says where a setting was made.
type Origin struct {
	File   string // the config file, or empty
	Line   int    // 0 where the format's parser gives none
	Source string // the flag or variable, when there is no file
}

func (o Origin) String() string {
	switch {
	case o.File == "":
		return o.Source
	case o.Line == 0:
		return o.File
	}
	return fmt.Sprintf("%s:%d", o.File, o.Line)
}

// Dir gives the folder that a relative path written at this origin starts from: the file's own, or
// "" for the working folder.
func (o Origin) Dir(path string) string {
	if o.File == "" {
		return ""
	}
	dir := filepath.Dir(o.File)
	if !filepath.IsLocal(path) { // .. leads out of the real folder, not out of a link to it
		if target, err := filepath.EvalSymlinks(dir); err == nil {
			return target
		}
	}
	return dir
}

func (o Origin) resolve(path string) string {
	if o.File == "" || path == "" || path == "-" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(o.Dir(path), path)
}

// Errorf makes an input error that starts with the origin, when there is one.
func (o Origin) Errorf(format string, args ...any) error {
	if where := o.String(); where != "" {
		return fault.Input("%s: %w", where, fmt.Errorf(format, args...))
	}
	return fault.Input(format, args...)
}

// Text makes the setting of a key to exactly this text. Source names it in errors.
func Text(key, text, source string) Value {
	return Value{Shape: Scalar, Text: text, Key: key, Origin: Origin{Source: source}}
}

// Set reads assignments of the form KEY=VALUE, as --set takes them.
func Set(assignments ...string) ([]Value, error) {
	var values []Value
	for _, assignment := range assignments {
		key, text, ok := strings.Cut(assignment, "=")
		if key = strings.TrimSpace(key); !ok || key == "" {
			return nil, fault.Input("--set %s: write KEY=VALUE, as in solver.tol=1e-4", assignment)
		}
		v, err := parseInline(key, text, Origin{Source: "--set"})
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

// Under gives the value as a setting of another key, with its origin. Under("") makes a table that
// was written inside some section, such as {solver: {tol: 0.1}}, an override for Config.With.
func (v Value) Under(key string) Value {
	items := make([]Value, len(v.Items))
	for i, item := range v.Items {
		if v.Shape == Table {
			items[i] = item.Under(joinKey(key, v.nameOf(item)))
		} else {
			items[i] = item.Under(key)
		}
	}
	v.Key, v.Items = key, items
	return v
}

// nameOf gives the name of a table's item.
func (v Value) nameOf(item Value) string { return strings.TrimPrefix(item.Key, joinKey(v.Key, "")) }

// describe names a value in an error.
func (v Value) describe() string {
	switch v.Shape {
	case List:
		return "a list"
	case Table:
		return "a table"
	case Null:
		return "empty"
	}
	return fmt.Sprintf("%q", v.Text)
}

func joinKey(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}
