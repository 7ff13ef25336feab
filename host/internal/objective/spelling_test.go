package objective

import (
	"testing"

	"github.com/admmhost/admmhost/internal/wire"
)

func TestParamsAreSpeltAsKeysAre(t *testing.T) {
	for kind, spellings := range map[wire.Kind]map[string]float64{
		wire.Bool:  {"no": 0, "Off": 0, "false": 0, "yes": 1, "ON": 1, "True": 1},
		wire.Int:   {"0x2A": 42, "0o17": 15, "010": 10},
		wire.Float: {"0x2A": 42, "1e1": 10},
	} {
		for text, want := range spellings {
			got, err := parse(wire.Param{Default: wire.Value{Kind: kind}, Max: 100}, Setting{Text: text})
			if err != nil || got.Number != want {
				t.Errorf("%s gave %v, %v", text, got, err)
			}
		}
	}
}
