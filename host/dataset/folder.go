package dataset

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/host/dataset/internal/array"
	"github.com/admmhost/admmhost/host/dataset/internal/stream"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

// The files of a converted folder. Those of a sparse matrix are named as in SciPy.
const (
	manifestFile  = "dataset.json"
	denseFile     = "X.npy"
	startFile     = "indptr.npy"
	indexFile     = "indices.npy"
	valueFile     = "data.npy"
	wordsSuffix   = "_words.npy"
	folderVersion = 1
)

// manifest describes a converted folder.
type manifest struct {
	Version int            `json:"version"`
	Rows    int            `json:"rows"`
	Sparse  bool           `json:"sparse"`
	Schema  Schema         `json:"schema"`
	Columns []storedColumn `json:"columns"`
}

// storedColumn describes a column in NAME.npy, whose words are numbered in NAME_words.npy.
type storedColumn struct {
	Name      string   `json:"name"`
	Role      Role     `json:"role"`
	Words     []string `json:"words,omitempty"`
	Spellings []string `json:"spellings,omitempty"`
	FirstWord string   `json:"first_word,omitempty"`
}

func (m manifest) files() []string {
	files := []string{manifestFile, denseFile, startFile, indexFile, valueFile}
	for _, c := range m.Columns {
		files = append(files, c.Name+".npy", c.Name+wordsSuffix)
	}
	return files
}

func readManifest(dir string) (m manifest, err error) {
	text, err := os.ReadFile(filepath.Join(dir, manifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		return m, fault.Input("%s is a folder, but not one that `admmhost convert` wrote: it has no %s", dir, manifestFile)
	} else if err != nil {
		return m, err
	}
	if err = json.Unmarshal(text, &m); m.Version > folderVersion {
		return m, fault.Input("%s has format version %d, and this program reads up to %d", dir, m.Version, folderVersion)
	}
	if err != nil || m.Version < 1 || m.Schema.Validate() != nil || slices.ContainsFunc(m.Columns, func(c storedColumn) bool { return c.Name != filepath.Base(c.Name) }) {
		return m, damagedFolder(dir, manifestFile)
	}
	return m, nil
}

func damagedFolder(dir, file string) error {
	return fault.Input("%s is damaged; convert the data again", filepath.Join(dir, file))
}

// writeCells writes all that goes with a table's rows, and the manifest.
func writeCells(dir string, t *Table, sparse bool) error {
	m := manifest{Version: folderVersion, Rows: t.Rows, Sparse: sparse, Schema: t.Schema}
	names := numberedNames("y", len(t.cells.targets))
	for k, c := range t.cells.all() {
		role := RoleTarget
		if c == t.cells.weights {
			role, names = RoleWeights, append(names, "weights")
		} else if c == t.cells.task {
			role, names = RoleTask, append(names, "task")
		}
		m.Columns = append(m.Columns, storedColumn{names[k], role, c.words, slices.Sorted(maps.Values(c.spelling)), c.firstWord})
		err := array.WriteVector(filepath.Join(dir, names[k]+".npy"), c.values)
		if err == nil && c.word != nil {
			err = array.WriteVector(filepath.Join(dir, names[k]+wordsSuffix), c.word)
		}
		if err != nil {
			return err
		}
	}
	text, err := json.MarshalIndent(m, "", " ")
	if err != nil {
		return err
	}
	f, err := os.Create(filepath.Join(dir, manifestFile))
	if err != nil {
		return err
	}
	_, err = f.Write(append(text, '\n'))
	return cmp.Or(err, f.Sync(), f.Close())
}

func (r request) openFolder() (*reader, error) {
	m, err := readManifest(r.Path)
	if err != nil {
		return nil, err
	}
	if err := r.checkFolder(m); err != nil {
		return nil, err
	}
	in := &reader{each: noBlocks}
	if m.Schema.Features > 0 {
		x, err := r.mapMatrix(r.Path, m)
		if err != nil {
			return nil, err
		}
		in = r.folderRows(x)
	}
	in.converted, in.complete = true, func(t *Table) error {
		t.Rows, t.Schema = m.Rows, m.Schema
		return r.readCells(t, m)
	}
	return in, nil
}

func (r request) folderRows(x kernel.Matrix) *reader {
	in := matrixRows(r.Path, x).reader("", layout{}, r.featureLimit())
	sparse, isSparse := x.(*kernel.CSR)
	if each := in.each; isSparse {
		in.each = func(ctx context.Context, emit func(*block) error) error {
			if err := checkIndices(r.Path, sparse); err != nil {
				return err
			}
			return each(ctx, emit)
		}
	}
	if _, cols := x.Dims(); r.Schema == nil || r.Schema.Features == cols {
		in.view = x
	} else if isSparse && r.Schema.Features > cols {
		sparse.Cols, in.view = r.Schema.Features, x
	}
	return in
}

// checkFolder refuses what a folder cannot give, since its columns were chosen when it was written.
func (r request) checkFolder(m manifest) error {
	if s := r.Schema; s != nil {
		numbered := s.Format == formatLIBSVM && m.Schema.Format == formatLIBSVM
		if s.Names != nil && m.Schema.Names != nil && !slices.Equal(s.Names, m.Schema.Names) || s.Features != m.Schema.Features && !m.Sparse && !numbered ||
			numbered && (s.IndexBase != m.Schema.IndexBase || !slices.Equal(takenNumbers(s.Others), takenNumbers(m.Schema.Others))) {
			return fault.Input("%s does not have the training data's features, in their order; give the file that it was converted from", r.Path)
		}
		return nil
	}
	for _, c := range r.chosen() {
		if !slices.ContainsFunc(withRole(m.Schema.Others, c.Role), func(other Column) bool {
			return strings.EqualFold(other.Name, c.Name) || strconv.Itoa(other.Number) == c.Name
		}) {
			return fault.Input("data.%s: %s was converted without that setting for %q; convert the data again with it", c.Role, r.Path, c.Name)
		}
	}
	return nil
}

// mapStored passes one of a folder's arrays to use.
func mapStored(dir, file string, use func(*array.Array, *os.File) error) error {
	f, err := stream.Open(filepath.Join(dir, file), nil)
	if err != nil {
		return err
	}
	defer f.Close()
	if f.Plain == nil {
		return fault.Input("%s cannot be mapped; decompress it", f.Name)
	}
	a, err := array.OpenNPY(f.Name, f.Reader)
	if err != nil {
		return err
	}
	return use(a, f.Plain)
}

func mapVector[T array.Stored](dir, file string, held *resources, items *[]T) error {
	return mapStored(dir, file, func(a *array.Array, plain *os.File) (err error) {
		if !array.Mappable[T](a) {
			return damagedFolder(dir, file)
		}
		*items, err = mapItems[T](a, plain, held)
		return err
	})
}

func (r request) mapMatrix(dir string, m manifest) (x kernel.Matrix, err error) {
	if m.Sparse {
		x := &kernel.CSR{Rows: m.Rows, Cols: m.Schema.Features}
		if err := cmp.Or(mapVector(dir, startFile, r.held, &x.Start), mapVector(dir, indexFile, r.held, &x.Index), mapVector(dir, valueFile, r.held, &x.Value)); err != nil {
			return nil, err
		}
		return x, checkStarts(dir, x)
	}
	err = mapStored(dir, denseFile, func(a *array.Array, plain *os.File) (err error) {
		if x, err = r.mapDense(a, plain); x == nil || !slices.Equal(a.Shape, []int{m.Rows, m.Schema.Features}) {
			return damagedFolder(dir, denseFile)
		}
		return err
	})
	return x, err
}

// readCells copies a folder's columns into memory, so that a Subset outlives the mapping.
func (r request) readCells(t *Table, m manifest) error {
	var roles []Column
	for _, stored := range m.Columns {
		roles = append(roles, Column{Role: stored.Role})
	}
	t.cells = newCells(roles)
	var held resources
	defer held.close()
	for k, c := range t.cells.homes(roles) {
		stored := m.Columns[k]
		if c == nil {
			return damagedFolder(r.Path, manifestFile)
		}
		err := mapVector(r.Path, stored.Name+".npy", &held, &c.values)
		if err == nil && stored.Words != nil {
			err = mapVector(r.Path, stored.Name+wordsSuffix, &held, &c.word)
		}
		if err != nil {
			return err
		}
		c.values, c.word, c.words, c.firstWord = slices.Clone(c.values), slices.Clone(c.word), stored.Words, stored.FirstWord
		if !c.isSound(m.Rows) {
			return damagedFolder(r.Path, stored.Name+".npy")
		}
		for _, text := range stored.Spellings {
			if v, ok := labelValue(text); ok {
				c.setSpelling(v, text)
			}
		}
	}
	if len(t.cells.targets) != len(m.Schema.Targets) && t.HasTargets() {
		return damagedFolder(r.Path, manifestFile)
	}
	return nil
}

func (c *column) isSound(rows int) bool {
	if c.word == nil {
		return len(c.values) == rows && firstNotFinite(c.values) < 0
	}
	return len(c.values) == rows && len(c.word) == rows && !slices.ContainsFunc(c.word, func(k int32) bool { return k < 0 || int(k) > len(c.words) })
}
