package config

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-viper/mapstructure/v2"
	"github.com/knadh/koanf/providers/confmap"
	"github.com/knadh/koanf/v2"
)

const envPrefix = "ADMMHOST_"

// Sources are the layers above the defaults, lowest first.
type Sources struct {
	Base      string   // YAML with absolute paths, such as a checkpoint's
	Files     []string // YAML, TOML or JSON
	Env       []string // NAME=VALUE, as from os.Environ
	Overrides []Value  // from flags; a later one wins
}

// Load merges the sources over the defaults, and checks the result.
func Load(sources Sources) (Config, error) {
	var reader fileReader
	if sources.Base != "" {
		if err := reader.readBase(sources.Base); err != nil {
			return Config{}, err
		}
	}
	for _, path := range sources.Files {
		if err := reader.read(path, Origin{}, nil); err != nil {
			return Config{}, err
		}
	}
	variables, err := envLayer(sources.Env)
	if err != nil {
		return Config{}, err
	}
	return merge(append(reader.layers, variables), sources.Overrides, reader.files)
}

// With derives a config from this one, which is left as it is. An override may be a whole section,
// and a Null one gives its key back the default.
func (c Config) With(overrides ...Value) (Config, error) {
	base, err := newLayer(c.tree().Items)
	if err != nil {
		return Config{}, err
	}
	for name, v := range base {
		v.Origin = c.origins[name]
		v.resolved = true
		base[name] = v
	}
	return merge([]layer{base}, overrides, c.files)
}

// layer holds the settings of one source by dotted key.
type layer map[string]Value

func newLayer(values []Value) (layer, error) {
	l := layer{}
	if err := l.add(values); err != nil {
		return nil, err
	}
	if script := l[scriptKey]; script.Shape != Null && l[pluginKey].Shape != Null {
		return nil, script.Origin.Errorf("give %s or %s, not both", pluginKey, scriptKey)
	}
	// The objective that a layer names replaces an earlier one of the other kind.
	if l[scriptKey].Shape != Null {
		l[pluginKey] = Value{}
	} else if l[pluginKey].Shape != Null {
		l[scriptKey] = Value{}
	}
	return l, nil
}

func (l layer) add(values []Value) error {
	for _, v := range values {
		if table, ok := asEntry(v); ok {
			l[table.Key] = table.over(l[table.Key])
			continue
		}
		_, isKey := findKey(v.Key)
		_, isParam := paramName(v.Key)
		_, isSet := l[v.Key]
		switch {
		case isSet:
			return v.Origin.Errorf("%s is set twice", v.Key)
		case isKey || isParam:
			l[v.Key] = v
		case !isSection(v.Key):
			return unknownKey(v)
		case v.Shape == Table || v.Shape == Null: // an empty section changes nothing
			if err := l.add(v.Items); err != nil {
				return err
			}
		default:
			return v.Origin.Errorf("%s is a section, so it cannot be %s; set one of its keys", v.Key, v.describe())
		}
	}
	return nil
}

// envLayer reads variables such as ADMMHOST_SOLVER__TOL. One that starts with no section's name
// is not a setting, and is passed over.
func envLayer(environ []string) (layer, error) {
	var values []Value
	for _, variable := range environ {
		name, text, _ := strings.Cut(variable, "=")
		rest, ok := strings.CutPrefix(name, envPrefix)
		rest = strings.ToLower(rest)
		section, word, _ := strings.Cut(rest, "_")
		if !ok || text == "" || (section == "" || !isSection(section)) && !strings.Contains(rest, "__") {
			continue
		}
		origin := Origin{Source: name}
		if word != "" && !strings.Contains(rest, "__") {
			return nil, origin.Errorf("two underscores follow the section, as in %s",
				envPrefix+strings.ToUpper(section+"__"+word))
		}
		v, err := parseInline(strings.ReplaceAll(rest, "__", "."), text, origin)
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return newLayer(values)
}

func merge(layers []layer, overrides []Value, files []string) (Config, error) {
	for _, v := range overrides {
		l, err := newLayer([]Value{v})
		if err != nil {
			return Config{}, err
		}
		layers = append(layers, l)
	}
	c := Default()
	c.files, c.origins = files, map[string]Origin{}
	merged := koanf.New(".")
	for _, l := range layers {
		settings := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(l)) {
			if v := l[name]; v.Shape == Null {
				merged.Delete(name)
				delete(c.origins, name)
			} else {
				earlier, _ := merged.Get(name).(Value)
				settings[name], c.origins[name] = v.over(earlier).withPathsResolved(), v.Origin
			}
		}
		if err := merged.Load(confmap.Provider(settings, "."), nil); err != nil {
			return Config{}, err
		}
	}
	decoder := &mapstructure.DecoderConfig{DecodeHook: decodeValue, ErrorUnused: true}
	if err := merged.UnmarshalWithConf("", &c, koanf.UnmarshalConf{DecoderConfig: decoder}); err != nil {
		if bad, ok := errors.AsType[badValue](err); ok {
			err = bad.error // without the decoder's preamble
		}
		return Config{}, err
	}
	return c, c.Validate()
}

func (v Value) withPathsResolved() Value {
	if k, _ := findKey(v.Key); !v.resolved && k.namesFile(v.Text) {
		v.Text = v.Origin.resolve(v.Text)
		if !k.namesFile(v.Text) {
			v.Text = "./" + v.Text // or a plugin's path would become a bundled name
		}
	}
	return v
}

// FromSettings is Load for assignments alone, spelt as --set takes them.
func FromSettings(assignments ...string) (Config, error) {
	overrides, err := Set(assignments...)
	if err != nil {
		return Config{}, err
	}
	return Load(Sources{Overrides: overrides})
}
