package config

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/admmhost/admmhost/internal/spelling"
)

// paramsSection holds whatever the objective declares, so its keys are checked later.
const paramsSection = "params"

// key is one typed setting, found from the tags of Config.
type key struct {
	name  string
	index []int // of its field, from Config
	tag   reflect.StructTag
	typ   reflect.Type
	entry string // its name in the field, where that is a map
}

// namesFile reports whether the key, set to text, is a file's path.
func (k key) namesFile(text string) bool {
	if k.name == pluginKey {
		return strings.ContainsAny(text, `/\`)
	}
	return k.tag.Get("path") == "true"
}

// field gives a map's entry as a pointer to a copy, which is nil if it is unset.
func (k key) field(c *Config) reflect.Value {
	field := reflect.ValueOf(c).Elem().FieldByIndex(k.index)
	if k.entry == "" {
		return field
	}
	entry := field.MapIndex(reflect.ValueOf(k.entry))
	if !entry.IsValid() {
		return reflect.Zero(reflect.PointerTo(k.typ))
	}
	pointer := reflect.New(k.typ)
	pointer.Elem().Set(entry)
	return pointer
}

var keys = sync.OnceValue(findKeys)

func findKeys() []key { return keysOf(reflect.TypeFor[Config](), "", nil) }

func keysOf(section reflect.Type, prefix string, index []int) []key {
	var found []key
	for field := range section.Fields() {
		name := field.Tag.Get("koanf")
		if name == "" || name == "-" || name == paramsSection {
			continue
		}
		k := key{name: joinKey(prefix, name), index: slices.Concat(index, field.Index), tag: field.Tag, typ: field.Type}
		if name == ",remain" { // the decoder puts here the keys that have no field
			for _, param := range MethodParams() {
				found = append(found, key{name: joinKey(prefix, param), index: k.index, typ: k.typ.Elem(), entry: param})
			}
			continue
		}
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

// unknownKey names the key that was likely meant, or else lists those that could stand there.
func unknownKey(v Value) error {
	if meant, found := meantKey(v); found {
		return v.Origin.Errorf("unknown key %s; did you mean %s?", v.Key, meant)
	}
	section, _, _ := strings.Cut(v.Key, ".")
	if words := wordsOf(section); words != nil {
		return v.Origin.Errorf("unknown key %s; the keys under %s are %s", v.Key, section, strings.Join(words, ", "))
	}
	return v.Origin.Errorf("unknown key %s; the sections are %s", v.Key, strings.Join(sections(), ", "))
}

// meantKey looks for a slip in one word of the key, or for the right word in the wrong section.
func meantKey(v Value) (string, bool) {
	first, word, dotted := strings.Cut(v.Key, ".")
	section, known := spelling.Meant(first, append(sections(), "include"))
	if known && !dotted && (v.Shape != Scalar || section == "include") {
		return section, true
	}
	if meant, found := spelling.Meant(word, wordsOf(section)); found {
		return joinKey(section, meant), true
	}
	last := v.Key[strings.LastIndex(v.Key, ".")+1:]
	if section == paramsSection && word == last && word != "" {
		return joinKey(section, word), true
	}
	for _, name := range Keys() {
		if _, own, _ := strings.Cut(name, "."); strings.EqualFold(own, last) && v.Shape != Table || strings.EqualFold(strings.Replace(name, ".", "_", 1), v.Key) {
			return name, true
		}
	}
	// A bare word on the command line is most often an objective's own, as in --set mu=1.
	return joinKey(paramsSection, last), !dotted && v.Shape == Scalar && v.Origin.File == "" && !strings.Contains(v.Key, "_")
}

func sections() []string {
	names := []string{paramsSection}
	for _, name := range Keys() {
		section, _, _ := strings.Cut(name, ".")
		names = append(names, section)
	}
	return slices.Compact(names)
}

// wordsOf lists a section's keys without its name.
func wordsOf(section string) (words []string) {
	for _, name := range Keys() {
		if word, within := strings.CutPrefix(name, section+"."); within {
			words = append(words, word)
		}
	}
	return words
}
