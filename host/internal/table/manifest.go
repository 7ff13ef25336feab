package table

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/fault"
)

// The files of a converted folder. Those of a sparse matrix are named as in SciPy.
const (
	manifestFile  = "dataset.json"
	denseFile     = "X.npy"
	startFile     = "indptr.npy"
	indexFile     = "indices.npy"
	valueFile     = "data.npy"
	gapsFile      = "gaps.npy"
	lengthsFile   = "lengths.npy"
	wordsSuffix   = "_words.npy"
	folderVersion = 2
)

// manifest describes a converted folder.
type manifest struct {
	Version int            `json:"version"`
	Rows    int            `json:"rows"`
	Sparse  bool           `json:"sparse"`
	Schema  Schema         `json:"schema"`
	Columns []storedColumn `json:"columns"`
	// Gaps says that the folder has the gapsFile and the lengthsFile.
	Gaps bool `json:"gaps,omitempty"`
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
	if m.Gaps {
		files = append(files, gapsFile, lengthsFile)
	}
	for _, c := range m.Columns {
		files = append(files, c.Name+".npy", c.Name+wordsSuffix)
	}
	return files
}

func readManifest(dir string) (m manifest, err error) {
	text, err := os.ReadFile(filepath.Join(dir, manifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		return m, fault.Input("%s is a folder, but not one that `admmhost convert` wrote: it has no %s. A table in several files, as partitioned Parquet is, must be saved as one", dir, manifestFile)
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
		for _, single := range singleRoles {
			if c == *t.cells.single(single) {
				role, names = single, append(names, string(single))
			}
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
	if m.Gaps = t.gaps != nil && len(t.gaps.cells) > 0; m.Gaps {
		if err := cmp.Or(array.WriteVector(filepath.Join(dir, gapsFile), t.gaps.cells), array.WriteVector(filepath.Join(dir, lengthsFile), t.gaps.lengths)); err != nil {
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
