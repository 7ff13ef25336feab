package config

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// WriteYAML writes a file that Load reads back as this config. Keys that are unset are left out.
func (c Config) WriteYAML(out io.Writer) error {
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := encoder.Encode(c.tree().node()); err != nil {
		return err
	}
	return encoder.Close()
}

// Texts spells the value of every key but the params, with "" for one that is unset.
func (c Config) Texts() map[string]string {
	texts := map[string]string{}
	for _, k := range keys() {
		var v Value
		if field := k.field(&c); !field.IsZero() || k.typ.Kind() == reflect.Bool {
			v = encodeField(k.name, field)
		}
		var items []string
		for _, item := range v.Items {
			items = append(items, item.Text)
		}
		texts[k.name] = v.Text + strings.Join(items, ",")
	}
	c.addMethodDefaults(texts)
	return texts
}

// Absolute gives the config with every path absolute, so that it means the same in any folder.
// It leaves the params alone, since only the objective knows which of them are paths.
func (c Config) Absolute() (Config, error) {
	for _, field := range c.paths() {
		path, err := filepath.Abs(field.String())
		if err != nil {
			return c, err
		}
		field.SetString(path)
	}
	return c, nil
}

// GuessParamPaths is for showing a config without starting its objective. A param that names a file
// beside the config that set it becomes relative to the working folder, as the other paths are.
func (c Config) GuessParamPaths() Config {
	c.Params = maps.Clone(c.Params)
	for name, text := range c.Params {
		path := c.Origin(joinKey(paramsSection, name)).resolve(text)
		if info, err := os.Stat(path); err == nil && !info.IsDir() && strings.ContainsAny(text, "./") {
			c.Params[name] = path
		}
	}
	return c
}

// Inputs lists the config files that were read, and the files that keys other than params name.
func (c Config) Inputs() []string {
	inputs := slices.Clone(c.files)
	for _, field := range c.paths() {
		inputs = append(inputs, field.String())
	}
	return inputs
}

func (c *Config) paths() []reflect.Value {
	var fields []reflect.Value
	for _, k := range keys() {
		if field := k.field(c); !field.IsZero() && field.String() != "-" && k.namesFile(field.String()) {
			fields = append(fields, field)
		}
	}
	return fields
}

// tree gives the config as a table of sections, in the order of its fields.
func (c Config) tree() Value {
	root := Value{Shape: Table}
	add := func(v Value) {
		section, _, _ := strings.Cut(v.Key, ".")
		if n := len(root.Items); n == 0 || root.Items[n-1].Key != section {
			root.Items = append(root.Items, Value{Shape: Table, Key: section})
		}
		last := &root.Items[len(root.Items)-1]
		last.Items = append(last.Items, v)
	}
	defaults := Default()
	for _, k := range keys() {
		if k.name == "data.train" { // the first after the objective's section
			for _, name := range slices.Sorted(maps.Keys(c.Params)) {
				add(Text(joinKey(paramsSection, name), c.Params[name], ""))
			}
		}
		if field := k.field(&c); !field.IsZero() || !k.field(&defaults).IsZero() {
			add(encodeField(k.name, field))
		}
	}
	return root
}

func encodeField(key string, field reflect.Value) Value {
	field = reflect.Indirect(field)
	if field.Kind() == reflect.Slice {
		list := Value{Shape: List, Key: key}
		for _, item := range field.Seq2() {
			list.Items = append(list.Items, encodeField(key, item))
		}
		return list
	}
	switch content := field.Interface().(type) {
	case Value:
		return content
	case float64:
		return Text(key, strconv.FormatFloat(content, 'g', -1, 64), "")
	default:
		return Text(key, fmt.Sprint(content), "")
	}
}
