package config

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
)

var update = flag.Bool("update", false, "rewrite the reference in docs/config.md")

const (
	referencePage   = "../../docs/config.md"
	referenceMarker = "<!-- Generated from host/config: go test ./host/config -update -->\n"
)

func TestReferenceMatchesTheStruct(t *testing.T) {
	page, err := os.ReadFile(referencePage)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), referenceMarker)
	want := prose + referenceMarker + reference(t)
	if *update {
		if err := os.WriteFile(referencePage, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Error("docs/config.md has drifted from the code; run go test ./host/config -update")
	}
}

func reference(t *testing.T) string {
	var text strings.Builder
	defaults, current := Default(), ""
	for _, k := range keys() {
		if k.entry != "" { // of a method that a test has registered
			continue
		}
		if section, _, _ := strings.Cut(k.name, "."); section != current {
			current = section
			fmt.Fprintf(&text, "\n### %s\n\n| Key | Type | Default | Meaning |\n| --- | --- | --- | --- |\n", section)
		}
		fallback := k.tag.Get("default")
		if field := k.field(&defaults); !field.IsZero() || k.typ.Kind() == reflect.Bool {
			fallback = "`" + encodeField(k.name, field).Text + "`"
		}
		if k.tag.Get("doc") == "" {
			t.Errorf("%s has no doc tag", k.name)
		}
		fmt.Fprintf(&text, "| `%s` | %s | %s | %s |\n", k.name, typeName(k), fallback, k.tag.Get("doc"))
	}
	return text.String()
}

func typeName(k key) string {
	typ := k.typ
	if typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	switch {
	case k.namesFile(""):
		return "path"
	case typ == reflect.TypeFor[time.Duration]():
		return "time"
	}
	return map[reflect.Kind]string{
		reflect.String: "text", reflect.Bool: "true or false", reflect.Float64: "number", reflect.Int: "integer",
		reflect.Uint64: "integer", reflect.Slice: "list", reflect.Struct: "table",
	}[typ.Kind()]
}
