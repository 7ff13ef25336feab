package model

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/internal/outdir"
	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/fault"
)

// formatVersion rises whenever an older admmhost would misread a model.
const (
	formatName    = "admmhost model"
	formatVersion = 2
)

// The files of a saved model.
const (
	weightsFile = "weights.npy"
	x1File      = "x1.npy"
	dualFile    = "dual.npy"
	headerFile  = "model.json"
)

// FileNames lists the files of a saved model. The one that Load reads first is last.
func FileNames() []string { return []string{weightsFile, x1File, dualFile, headerFile} }

// Paths lists the files that Load reads.
func Paths(path string) []string {
	paths := FileNames()
	for i, name := range paths {
		paths[i] = filepath.Join(folderOf(path), name)
	}
	return paths
}

func folderOf(path string) string {
	if filepath.Base(path) == headerFile {
		return filepath.Dir(path)
	}
	return path
}

type format struct {
	Name    string `json:"format"`
	Version int    `json:"format_version"`
}

// WriteFile writes one of the files that FileNames lists.
func (m *Model) WriteFile(w io.Writer, name string) error {
	switch name {
	case weightsFile:
		return array.WriteMatrix(w, m.Weights, m.Outputs)
	case x1File:
		return array.WriteMatrix(w, m.X1, m.Outputs)
	case dualFile:
		return array.WriteMatrix(w, m.Dual, m.Outputs)
	case headerFile:
		return m.WriteHeader(w)
	}
	return fmt.Errorf("a model has no file %q", name)
}

// WriteHeader writes model.json, which has all of the model but its arrays.
func (m *Model) WriteHeader(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		format
		*Model
	}{format{formatName, formatVersion}, m})
}

// Save writes the model into a folder, in place of any earlier result there.
func (m *Model) Save(path string) error {
	dir, err := outdir.Open(path, FileNames(), nil)
	if err != nil {
		return err
	}
	return dir.Write(outdir.Files(FileNames(), m.WriteFile))
}

// Load reads a saved model from its folder, or from the model.json in it.
func Load(path string) (*Model, error) {
	path = folderOf(path)
	text, err := os.ReadFile(filepath.Join(path, headerFile))
	if err != nil {
		return nil, fault.Input("%s is not a folder saved by run --out or cv --out (a path saves no model): %w", path, err)
	}
	m, err := ParseHeader(text)
	if err != nil {
		return nil, fault.Input("%s: %w", filepath.Join(path, headerFile), err)
	}
	for _, part := range []struct {
		name   string
		values *[]float64
	}{{weightsFile, &m.Weights}, {x1File, &m.X1}, {dualFile, &m.Dual}} {
		file := filepath.Join(path, part.name)
		*part.values, err = readArray(file, m.Outputs)
		if err != nil && (part.name == weightsFile || !errors.Is(err, os.ErrNotExist)) {
			return nil, fault.Input("%s is damaged: %w", file, err)
		}
	}
	if rows := len(m.Weights) / m.Outputs; rows != m.Rows {
		return nil, fault.Input("%s has %d rows, and %s says %d", filepath.Join(path, weightsFile), rows, headerFile, m.Rows)
	}
	return m, nil
}

// ParseHeader is the reverse of WriteHeader. It reads the version first, since a newer format may give any field another type.
func ParseHeader(text []byte) (*Model, error) {
	var f format
	if err := json.Unmarshal(text, &f); err != nil {
		return nil, fmt.Errorf("damaged: %w", err)
	}
	if f.Name != formatName || f.Version < 1 {
		return nil, errors.New("not an admmhost model")
	}
	if f.Version > formatVersion {
		return nil, fmt.Errorf("the model has format version %d, which is newer than this admmhost reads (%d); upgrade admmhost",
			f.Version, formatVersion)
	}
	m := &Model{}
	if err := json.Unmarshal(text, m); err != nil {
		return nil, fmt.Errorf("damaged: %w", err)
	}
	if field, found := firstNull(text); found {
		return nil, fmt.Errorf("damaged: %s is null", strings.TrimPrefix(field, "."))
	}
	switch {
	case !slices.Contains([]Kind{Linear, Signal, Sum}, m.Kind), !slices.Contains([]Link{Identity, Log, Logit, Softmax, Unknown}, m.Link):
		return nil, fmt.Errorf("damaged: unknown kind %q or link %q", m.Kind, m.Link)
	case m.Outputs < 1 || len(m.Intercept) != m.Outputs,
		m.Kind != Sum && m.Schema.Outputs() != m.Outputs,
		m.Kind == Linear && m.Schema.Features != m.Rows:
		return nil, errors.New("damaged: its sizes disagree")
	}
	return m, m.Schema.Validate()
}

// firstNull gives the way to a null in valid JSON. None is ever written, and it would be read as 0.
func firstNull(value json.RawMessage) (field string, found bool) {
	if !bytes.Contains(value, []byte("null")) {
		return "", false
	}
	var items []json.RawMessage
	var fields map[string]json.RawMessage
	_, _ = json.Unmarshal(value, &items), json.Unmarshal(value, &fields) // at most one fits
	for i, item := range items {
		if rest, found := firstNull(item); found {
			return fmt.Sprintf("[%d]%s", i, rest), true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if rest, found := firstNull(fields[name]); found {
			return "." + name + rest, true
		}
	}
	return "", string(value) == "null"
}

func readArray(path string, cols int) ([]float64, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	a, err := array.OpenNPY("its array", bufio.NewReader(file))
	if err != nil || a.Len() == 0 {
		return nil, err
	}
	if !array.Holds[float64](a) || len(a.Shape) != 2 || a.Shape[1] != cols {
		return nil, fmt.Errorf("it must hold float64 in C order, with %d columns", cols)
	}
	values, err := a.AllNumbers()
	if slices.ContainsFunc(values, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
		return nil, errors.New("it holds a number that is not finite")
	}
	return values, err
}
