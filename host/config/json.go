package config

import (
	"bytes"
	"encoding/json"
)

// checkUniqueKeys refuses a key that valid JSON gives twice, of which its parser keeps the last.
func checkUniqueKeys(path string, text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	var value func(key string) error
	value = func(key string) error {
		opening, err := decoder.Token()
		if _, nested := opening.(json.Delim); !nested {
			return err
		}
		seen := map[string]bool{}
		for decoder.More() {
			inner := key
			if opening == json.Delim('{') {
				token, _ := decoder.Token()
				name, _ := token.(string)
				if inner = joinKey(key, name); seen[name] {
					line := 1 + bytes.Count(text[:decoder.InputOffset()], []byte("\n"))
					return Origin{File: path, Line: line}.Errorf("%s is set twice", inner)
				}
				seen[name] = true
			}
			if err := value(inner); err != nil {
				return err
			}
		}
		_, err = decoder.Token()
		return err
	}
	return value("")
}
