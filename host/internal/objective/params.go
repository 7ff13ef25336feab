package objective

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/scalar"
	"github.com/admmhost/admmhost/internal/spelling"
	"github.com/admmhost/admmhost/internal/wire"
)

type (
	// Description is an objective's name, its account of itself, and its parameters by name.
	Description = wire.Description
	// Params holds a checked value for every parameter. A value's String, given back as a Setting,
	// resolves to the same value.
	Params = map[string]wire.Value
)

// Setting is a parameter's value as the user wrote it.
type Setting struct {
	Text string
	// Dir is the folder that a relative path starts from. Empty is the working folder.
	Dir string
	// Origin starts an error about the setting, such as "run.yaml:4". It may be empty.
	Origin string
}

func (s Setting) errorf(format string, args ...any) error {
	if s.Origin != "" {
		return fault.Input("%s: %w", s.Origin, fmt.Errorf(format, args...))
	}
	return fault.Input(format, args...)
}

func findParam(d Description, name string) (wire.Param, bool) {
	i := slices.IndexFunc(d.Params, func(p wire.Param) bool { return p.Name == name })
	if i < 0 {
		return wire.Param{}, false
	}
	return d.Params[i], true
}

func resolve(d Description, settings map[string]Setting) (Params, error) {
	params := Params{}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		setting := settings[name]
		param, ok := findParam(d, name)
		if !ok {
			return nil, setting.errorf("unknown key params.%s; %s", name, suggest(d, name))
		}
		value, err := parse(param, setting)
		if err != nil {
			return nil, setting.errorf("params.%s %w", name, err)
		}
		params[name] = value
	}
	for _, param := range d.Params {
		if err := fillDefault(d, param, params); err != nil {
			return nil, err
		}
	}
	return params, nil
}

func suggest(d Description, name string) string {
	if len(d.Params) == 0 {
		return d.Name + " has no parameters"
	}
	var names []string
	for _, p := range d.Params {
		names = append(names, p.Name)
	}
	known := d.Name + " has " + strings.Join(names, ", ")
	if meant, found := spelling.Meant(name, names); found {
		return fmt.Sprintf("did you mean params.%s? (%s)", meant, known)
	}
	return known
}

func fillDefault(d Description, param wire.Param, params Params) (err error) {
	if _, given := params[param.Name]; given {
		return nil
	}
	if param.Required {
		return missing(d, param)
	}
	value, source := param.Default, "its default"
	if leader, ok := findParam(d, param.Follows); ok {
		if err := fillDefault(d, leader, params); err != nil {
			return err
		}
		value, source = params[leader.Name], "taken from params."+leader.Name
	}
	if params[param.Name], err = parse(param, Setting{Text: value.String()}); err != nil {
		return fault.Input("params.%s %w (%s)", param.Name, err, source)
	}
	return nil
}

func missing(d Description, p wire.Param) error {
	advice := ""
	if p.Default.Kind == wire.Float {
		advice = ", or let `admmhost cv` choose it"
	}
	return fault.Input("%s needs params.%s (%s): give it with --set params.%[2]s=VALUE%[4]s",
		d.Name, p.Name, cmp.Or(p.Doc, Accepts(p)), advice)
}

// parse gives errors that read on from the parameter's name.
func parse(p wire.Param, s Setting) (value wire.Value, err error) {
	value.Kind = p.Default.Kind
	ok := true
	switch value.Kind {
	case wire.Float, wire.Int:
		value.Number, ok = scalar.Number(strings.TrimSpace(s.Text))
		ok = ok && inRange(p, value.Number)
	case wire.Bool:
		var truth bool
		if truth, ok = scalar.Bool(s.Text); truth {
			value.Number = 1
		}
	case wire.String:
		value.Text, ok = s.Text, len(p.Choices) == 0 || slices.Contains(p.Choices, s.Text)
	case wire.List:
		value.Text = wire.JoinList(wire.SplitList(s.Text))
	case wire.File:
		value.Text, err = resolveFile(p, s)
		return value, err
	}
	if !ok {
		return value, fmt.Errorf("must be %s, not %q", Accepts(p), s.Text)
	}
	return value, nil
}

func inRange(p wire.Param, x float64) bool {
	if p.Default.Kind == wire.Int && (x != math.Trunc(x) || math.Abs(x) >= 1<<53) {
		return false
	}
	return !math.IsInf(x, 0) && x <= p.Max && (x > p.Min || x == p.Min && !p.Strict)
}

func resolveFile(p wire.Param, s Setting) (string, error) {
	if s.Text == "" && p.Required {
		return "", fmt.Errorf("must be %s, not empty", Accepts(p))
	}
	if s.Text == "" || slices.ContainsFunc(p.Choices, func(keyword string) bool {
		if keyword == wire.AnyNumber {
			x, err := strconv.ParseFloat(s.Text, 64)
			return err == nil && !math.IsNaN(x)
		}
		if keyword == wire.AnyList {
			return wire.IsList(s.Text)
		}
		stem, _, takesArgument := strings.Cut(keyword, ":")
		return s.Text == keyword || takesArgument && strings.HasPrefix(s.Text, stem+":")
	}) {
		return s.Text, nil
	}
	path := s.Text
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.Dir, path)
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("must be %s, but there is no file %s", Accepts(p), path)
	case err != nil:
		return "", fmt.Errorf("cannot be read: %w", err)
	case info.IsDir():
		return "", fmt.Errorf("must be %s, but %s is a folder", Accepts(p), path)
	}
	return filepath.Abs(path)
}
