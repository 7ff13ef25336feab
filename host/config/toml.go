package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	koanftoml "github.com/knadh/koanf/parsers/toml/v2"
	"github.com/pelletier/go-toml/v2"
)

func parseTOML(path string, text []byte) (Value, error) {
	origin := Origin{File: path}
	tree, err := koanftoml.Parser().Unmarshal(text)
	if err == nil {
		return fromTOML("", tree, origin), nil
	}
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		origin.Line, _ = decode.Position()
	}
	return Value{}, origin.Errorf("%s", strings.TrimPrefix(err.Error(), "toml: "))
}

func fromTOML(key string, parsed any, origin Origin) Value {
	v := Value{Shape: Scalar, Key: key, Origin: origin}
	switch parsed := parsed.(type) {
	case map[string]any:
		v.Shape = Table
		for _, name := range slices.Sorted(maps.Keys(parsed)) {
			v.Items = append(v.Items, fromTOML(joinKey(key, name), parsed[name], origin))
		}
	case []any:
		v.Shape = List
		for _, child := range parsed {
			v.Items = append(v.Items, fromTOML(key, child, origin))
		}
	case float64:
		v.Text = formatNumber(parsed)
	default:
		v.Text = fmt.Sprint(parsed)
	}
	return v
}

// formatNumber spells a whole number without an exponent while a float64 holds it exactly.
func formatNumber(x float64) string {
	if -maxExact < x && x < maxExact && x == float64(int64(x)) {
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}
