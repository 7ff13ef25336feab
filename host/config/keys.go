package config

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

// paramsSection holds whatever the objective declares, so its keys are checked later.
const paramsSection = "params"

// key is one typed setting, found from the tags of Config.
type key struct {
	name  string
	index []int // of its field, from Config
	tag   reflect.StructTag
	typ   reflect.Type
}

// namesFile reports whether the key, set to text, is a file's path.
func (k key) namesFile(text string) bool {
	if k.name == pluginKey {
		return strings.ContainsAny(text, `/\`)
	}
	return k.tag.Get("path") == "true"
}

func (k key) field(c *Config) reflect.Value { return reflect.ValueOf(c).Elem().FieldByIndex(k.index) }

var keys = sync.OnceValue(func() []key { return keysOf(reflect.TypeFor[Config](), "", nil) })

func keysOf(section reflect.Type, prefix string, index []int) []key {
	var found []key
	for field := range section.Fields() {
		name := field.Tag.Get("koanf")
		if name == "" || name == "-" || name == paramsSection {
			continue
		}
		k := key{joinKey(prefix, name), slices.Concat(index, field.Index), field.Tag, field.Type}
		if k.typ.Kind() == reflect.Struct && k.typ != reflect.TypeFor[Value]() {
			found = append(found, keysOf(k.typ, k.name, k.index)...)
		} else {
			found = append(found, k)
		}
	}
	return found
}

// Keys lists every key but the objective's own params.
func Keys() []string {
	var names []string
	for _, k := range keys() {
		names = append(names, k.name)
	}
	return names
}

func findKey(name string) (key, bool) {
	i := slices.IndexFunc(keys(), func(k key) bool { return k.name == name })
	if i < 0 {
		return key{}, false
	}
	return keys()[i], true
}

func isSection(name string) bool {
	return name == "" || name == paramsSection ||
		slices.ContainsFunc(keys(), func(k key) bool { return strings.HasPrefix(k.name, name+".") })
}

// paramName gives the name in a key of the form params.NAME.
func paramName(key string) (string, bool) {
	name, ok := strings.CutPrefix(key, paramsSection+".")
	return name, ok && name != "" && !strings.Contains(name, ".")
}

// unknownKey suggests the key with the same last word, or else the nearest one.
func unknownKey(v Value) error {
	last := v.Key[strings.LastIndex(v.Key, ".")+1:]
	candidates := []string{"include", paramsSection, joinKey(paramsSection, last)}
	for _, name := range Keys() {
		section, word, _ := strings.Cut(name, ".")
		if strings.EqualFold(word, last) && v.Shape != Table {
			return v.Origin.Errorf("unknown key %s; did you mean %s?", v.Key, name)
		}
		candidates = append(candidates, name, section)
	}
	if section, _, _ := strings.Cut(v.Key, "."); section != v.Key && section != "" && isSection(section) {
		candidates = slices.DeleteFunc(candidates, func(c string) bool { return !strings.HasPrefix(c, section+".") })
	} else if section == v.Key && v.Shape == Scalar && v.Origin.File == "" && !strings.Contains(v.Key, "_") {
		candidates = []string{joinKey(paramsSection, last)}
	}
	return v.Origin.Errorf("unknown key %s; did you mean %s?", v.Key, nearest(v.Key, candidates))
}

// nearest gives the candidate that the fewest edits turn name into. There must be at least one.
func nearest(name string, candidates []string) string {
	name = strings.ToLower(name)
	return slices.MinFunc(candidates, func(a, b string) int {
		return levenshtein.ComputeDistance(name, a) - levenshtein.ComputeDistance(name, b)
	})
}
