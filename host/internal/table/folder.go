package table

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/stream"
)

func (r request) openFolder() (*reader, error) {
	r.Schema = r.trained // a folder has features, not a file's columns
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
		return cmp.Or(r.readCells(t, m), r.readGaps(t, m))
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
		if !slices.EqualFunc(s.Categorical, m.Schema.Categorical, Categorical.isLike) || s.Names != nil && m.Schema.Names != nil && !slices.Equal(s.Names, m.Schema.Names) || s.Features != m.Schema.Features && !m.Sparse && !numbered ||
			numbered && (s.IndexBase != m.Schema.IndexBase || !slices.Equal(takenNumbers(s.Others), takenNumbers(m.Schema.Others))) {
			return fault.Input("%s does not have the training data's features, in their order; give the file that it was converted from", r.Path)
		}
		return nil
	}
	if policy := r.missing(); policy != MissingRefuse && m.Schema.Missing != "" && m.Schema.Missing != policy {
		return fault.Input("data.missing: %s was converted with %s; convert the data again with %s", r.Path, m.Schema.Missing, policy)
	}
	declared, err := r.declared(r.Path, m.Schema.source())
	if err != nil {
		return err
	}
	if all := m.Schema.categoricalColumns(); len(union(declared, all)) > len(all) {
		return fault.Input("data.categorical: %s was converted without all of that setting; convert the data again with it", r.Path)
	}
	for _, c := range r.chosen() {
		if !slices.ContainsFunc(withRole(m.Schema.Others, c.Role), func(other Column) bool {
			return other.Log == c.Log && (strings.EqualFold(other.Name, c.Name) || strconv.Itoa(other.Number) == c.Name) || c.Log && other.Name == r.opts.Offset
		}) {
			return fault.Input("%s: %s was converted without that setting for %q; convert the data again with it", c.Role.key(), r.Path, c.Name)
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

// readGaps copies into memory which cells hold means.
func (r request) readGaps(t *Table, m manifest) error {
	if !m.Gaps {
		return nil
	}
	var held resources
	defer held.close()
	g := gaps{means: m.Schema.Means}
	if err := cmp.Or(mapVector(r.Path, gapsFile, &held, &g.cells), mapVector(r.Path, lengthsFile, &held, &g.lengths)); err != nil {
		return err
	}
	if g.means == nil || len(g.lengths) != m.Rows || !slices.IsSorted(g.cells) {
		return damagedFolder(r.Path, gapsFile)
	}
	t.gaps = &gaps{cells: slices.Clone(g.cells), means: g.means, lengths: slices.Clone(g.lengths)}
	return nil
}

func (c *column) isSound(rows int) bool {
	if c.word == nil {
		return len(c.values) == rows && firstNotFinite(c.values) < 0
	}
	return len(c.values) == rows && len(c.word) == rows && !slices.ContainsFunc(c.word, func(k int32) bool { return k < 0 || int(k) > len(c.words) })
}
