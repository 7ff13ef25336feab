package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const repository = root + "/.."

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate(repository)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join(repository, name))
		if err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != string(want) {
			t.Errorf("%s is out of date (%v): run go generate ./host/internal/python", name, err)
		}
	}
}

func TestEveryFallbackBelongsToAParameter(t *testing.T) {
	declared := map[string]bool{}
	for _, pkg := range packages {
		_, found, err := read(filepath.Join(repository, "sdk", pkg), pkg)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range found {
			for _, p := range c.params {
				declared[pkg+"."+c.name+"."+p.name] = true
			}
		}
	}
	for name := range fallbacks {
		if !declared[name] {
			t.Errorf("there is no %s", name)
		}
	}
}

func TestAnUnknownTypeIsRefused(t *testing.T) {
	dir := t.TempDir()
	source := "package prox\n\ntype Penalty struct{}\n\nfunc Odd(c chan int) Penalty { return Penalty{} }\n"
	if err := os.WriteFile(filepath.Join(dir, "odd.go"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, _, err := read(dir, "prox"); err == nil || !strings.Contains(err.Error(), "prox.Odd takes a chan int") {
		t.Errorf("got %v", err)
	}
}
