package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// parseJSON reads from the parser's tokens, since a decoded map loses lines, the spelling of
// numbers, and the first of two equal keys.
func parseJSON(path string, text []byte) (Value, error) {
	r := jsonReader{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, origin: Origin{File: path, Line: 1}}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		return Value{}, r.at(max(syntax.Offset-1, 0)).Errorf("%w", syntax)
	}
	r.UseNumber()
	return r.value("")
}

// jsonReader walks a document that is known to be valid.
type jsonReader struct {
	*json.Decoder
	text []byte
	// origin is that of the byte at offset.
	origin Origin
	offset int64
}

// at moves on to a later byte.
func (r *jsonReader) at(offset int64) Origin {
	r.origin.Line += bytes.Count(r.text[r.offset:offset], []byte("\n"))
	r.offset = offset
	return r.origin
}

func (r *jsonReader) value(key string) (Value, error) {
	token, err := r.Token()
	v := Value{Key: key, Origin: r.at(r.InputOffset())}
	switch token {
	case nil:
	case json.Delim('['):
		return r.items(v, List)
	case json.Delim('{'):
		return r.items(v, Table)
	default:
		v.Shape, v.Text = Scalar, fmt.Sprint(token)
	}
	return v, err
}

func (r *jsonReader) items(v Value, shape Shape) (Value, error) {
	v.Shape = shape
	seen := map[string]bool{}
	for r.More() {
		key := v.Key
		if shape == Table {
			name, err := r.value("")
			if err != nil {
				return v, err
			}
			if key = joinKey(v.Key, name.Text); seen[key] {
				return v, name.Origin.Errorf("%s is set twice", key)
			}
			seen[key] = true
		}
		item, err := r.value(key)
		if err != nil {
			return v, err
		}
		v.Items = append(v.Items, item)
	}
	_, err := r.Token()
	return v, err
}
