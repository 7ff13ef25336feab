package config

import (
	"fmt"
	"testing"
)

func TestJSONKeysAreUnique(t *testing.T) {
	for text, want := range map[string]string{
		"{\"solver\": {\"tol\": 0.1,\n\"tol\": 0.2}}":            "a.json:2: solver.tol is set twice",
		`{"compare": {"solvers": [{"a": 1}, {"a": 1, "a": 2}]}}`: "a.json:1: compare.solvers.a is set twice",
		`{"a": {"b": "b"}, "b": [{"a": null}, {"a": []}, "b"]}`:  "<nil>",
	} {
		_, err := parseJSON("a.json", []byte(text))
		if got := fmt.Sprint(err); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
