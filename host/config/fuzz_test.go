package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/internal/fault"
)

// FuzzFile wants a refusal as bad input, or a config that loads again once it is saved.
func FuzzFile(f *testing.F) {
	f.Add(uint8(0), "solver: &a {tol: 0.1, max_time: 2h}\nparams: {mu: 1}\ndata: {target: [a, 2]}\ncompare: {solvers: [ladmm]}")
	f.Add(uint8(0), "objective: {script: a.go, compile: true, timeout: 1m}\nparams: {mu: 1}")
	f.Add(uint8(1), "[solver]\ntol = 0.1\n[data]\npositive = [1, 2]")
	f.Add(uint8(2), `{"solver": {"tol": 0.1, "sigma": 0}, "path": {"values": [1, 0.5]}}`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, format uint8, text string) {
		if strings.Contains(text, "include") {
			t.Skip("it could name any file")
		}
		path := filepath.Join(dir, "a"+[]string{".yaml", ".toml", ".json"}[format%3])
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		cfg, err := Load(Sources{Files: []string{path}})
		if fault.IsInput(err) {
			return
		}
		var saved strings.Builder
		if err == nil {
			err = cfg.WriteYAML(&saved)
		}
		if err == nil {
			_, err = Load(Sources{Base: saved.String()})
		}
		if err != nil {
			t.Errorf("%v, after saving\n%s", err, &saved)
		}
	})
}
