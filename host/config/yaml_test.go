package config

import "testing"

func TestYAML12AndItsNumbers(t *testing.T) {
	for _, head := range []string{"%YAML 1.2\n---\n", "# mine\r\n\r\n%YAML 1.2 # new\r\n---\r\n", "%YAML 1.1\n---\n"} {
		c, err := Load(Sources{Base: head + "solver: {seed: 0x2A, threads: 0o10, batch: 010, max_passes: 0xff}\nparams: {note: '%YAML 1.2'}"})
		if s := c.Solver; err != nil || s.Seed != 42 || s.Threads != 8 || s.Batch != 10 || s.MaxPasses != 255 || c.Params["note"] != "%YAML 1.2" {
			t.Errorf("after %q: %+v, %v, %v", head, s, c.Params, err)
		}
	}
	for _, bad := range []string{"%YAML 2.0\n---\nsolver: {seed: 1}", "solver: {seed: 0x}", "solver: {seed: 0xG}"} {
		if _, err := Load(Sources{Base: bad}); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
