package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on config files, far above real use.
const (
	maxIncludeDepth = 32
	maxFiles        = 1000
	maxFileBytes    = 16 << 20
)

// fileReader turns files into layers, each file's includes before the file itself.
type fileReader struct {
	layers []layer
	files  []string
}

// read adds the file named at from. Open holds the files whose includes led to it.
func (r *fileReader) read(path string, from Origin, open []string) error {
	if slices.ContainsFunc(open, func(other string) bool { return sameFile(path, other) }) {
		return from.Errorf("include cycle: %s", strings.Join(append(open, path), " includes "))
	}
	if len(open) > maxIncludeDepth {
		return from.Errorf("includes are nested more than %d deep", maxIncludeDepth)
	}
	if r.files = append(r.files, path); len(r.files) > maxFiles {
		return from.Errorf("more than %d config files are included", maxFiles)
	}
	root, err := parseFile(path, from)
	if err != nil {
		return err
	}
	if root.Shape != Table && root.Shape != Null {
		return root.Origin.Errorf("a config file holds sections such as objective, data and solver")
	}
	var own []Value
	for _, item := range root.Items {
		if item.Key != "include" {
			own = append(own, item)
		} else if err := r.include(item, append(open, path)); err != nil {
			return err
		}
	}
	settings, err := newLayer(own)
	r.layers = append(r.layers, settings)
	return err
}

func (r *fileReader) readBase(text string) error {
	root, err := parseYAML(Origin{Source: "the saved config"}, []byte(text))
	if err != nil {
		return err
	}
	settings, err := newLayer(root.Items)
	r.layers = append(r.layers, settings)
	return err
}

func (r *fileReader) include(v Value, open []string) error {
	paths, err := v.texts()
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := r.read(v.Origin.resolve(path), v.Origin, open); err != nil {
			return err
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

func formatOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// IsFile reports whether the path is named as a config file is.
func IsFile(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".toml", ".json"}, formatOf(path))
}

func parseFile(path string, from Origin) (Value, error) {
	if !IsFile(path) {
		return Value{}, from.Errorf("%s is not a config file, whose name ends in .yaml, .yml, .toml or .json"+
			" (give data with --data and a script with --script)", path)
	}
	text, err := readText(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return Value{}, from.Errorf("%s: %w", path, err)
	}
	switch formatOf(path) {
	case ".toml":
		return parseTOML(path, text)
	case ".json":
		return parseJSON(path, text)
	}
	return parseYAML(Origin{File: path}, text)
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("a config file may hold at most %d MiB", maxFileBytes>>20)
	}
	return text, err
}
