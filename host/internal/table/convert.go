package table

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Destination says where Convert writes, and how.
type Destination struct {
	// Dir must be new, empty, or an earlier conversion, which is replaced.
	Dir string
	// Float32 stores a dense matrix in single precision. A sparse one keeps double precision.
	Float32 bool
}

// Convert streams a data set into a folder of npy files that Load maps, and returns it so loaded.
// It applies the options on columns and Normalize. The folder appears whole or not at all.
func Convert(ctx context.Context, src Source, opts Options, to Destination) (*Table, error) {
	src.Share = Share{}
	r, err := newRequest(src, opts)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(to.Dir)
	if err != nil {
		return nil, err
	}
	if linked, err := filepath.EvalSymlinks(dir); err == nil {
		dir = linked
	}
	if err := checkReplaceable(to.Dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return nil, err
	}
	work, err := os.MkdirTemp(filepath.Dir(dir), "."+filepath.Base(dir)+"-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	written, notes, err := r.convert(ctx, work, to.Float32)
	if err != nil {
		return nil, err
	}
	if err := replaceFolder(dir, written, filepath.Join(work, "old")); err != nil {
		return nil, err
	}
	t, err := Load(ctx, Source{Path: to.Dir}, Options{})
	if err == nil {
		t.Notes = notes
	}
	return t, err
}

// convert writes a folder within work, and returns its path.
func (r request) convert(ctx context.Context, work string, single bool) (dir string, notes []string, err error) {
	defer r.held.finish(&err)
	defer array.Guard()(&err)
	in, err := r.open()
	if err != nil {
		return "", nil, err
	}
	if r.isMatrix() || in.format == formatPNG {
		return "", nil, fault.Input("%s is read whole as the signal, which must fit in memory, so there is nothing to convert", in.name)
	}
	normalized := r.opts.Normalize == NormalizeRows
	if r.Schema != nil {
		normalized = r.Schema.Normalized
	}
	// A dense file needs its width from the start, which LIBSVM and a padded test file do not give.
	fixedWidth := in.format != formatLIBSVM && r.Schema == nil
	out := &matrixWriter{name: in.name, dir: filepath.Join(work, "first"), single: single, normalize: normalized, mayBeDense: fixedWidth}
	t, err := r.writeFeatures(ctx, in, out, filepath.Join(work, "source"))
	if err != nil {
		return "", nil, err
	}
	if r.Schema != nil {
		targets := t.Schema.Targets
		t.Schema = *r.trained
		t.Schema.Targets, t.Schema.Encoding = targets, Encoding{}
	}
	t.Schema.Normalized = (t.Schema.Normalized || normalized) && t.Schema.Features > 0
	if cols := t.Schema.Features; cols > 0 && out.dense != isDense(out.nonzeros, t.Rows, cols) {
		if out, err = r.rewrite(ctx, out, t, filepath.Join(work, "second")); err != nil {
			return "", nil, err
		}
	}
	if single && !out.dense && t.Schema.Features > 0 {
		t.Notes = append(t.Notes, t.Name+" is sparse, so its values keep double precision")
	}
	if err := os.MkdirAll(out.dir, 0o777); err != nil {
		return "", nil, err
	}
	return out.dir, t.Notes, writeCells(out.dir, t, !out.dense)
}

// writeFeatures reads the file into out. Where the features may not be its own columns, those are
// first written to the folder scratch.
func (r request) writeFeatures(ctx context.Context, in *reader, out *matrixWriter, scratch string) (*Table, error) {
	if !r.mayRecode(in) {
		t, err := r.scan(ctx, in, out)
		return t, cmp.Or(err, out.close())
	}
	source := &matrixWriter{name: in.name, dir: scratch, mayBeDense: out.mayBeDense}
	t, err := r.scan(ctx, in, source)
	if err = cmp.Or(err, source.close()); err != nil {
		return nil, err
	}
	var x kernel.Matrix
	if t.Schema.Features > 0 {
		if x, err = r.mapMatrix(scratch, manifest{Rows: t.Rows, Sparse: !source.dense, Schema: t.Schema}); err != nil {
			return nil, err
		}
	}
	c, err := r.newCoder(t, x)
	switch {
	case err != nil || x == nil:
	case c != nil:
		err = c.write(ctx, out.add)
	default:
		err = matrixRows(t.Name, x).reader("", layout{}, t.Schema.Features).each(ctx, out.add)
	}
	return t, cmp.Or(err, out.close())
}

// rewrite turns a dense matrix on disk into a sparse one, or the reverse.
func (r request) rewrite(ctx context.Context, first *matrixWriter, t *Table, dir string) (*matrixWriter, error) {
	x, err := r.mapMatrix(first.dir, manifest{Rows: t.Rows, Sparse: !first.dense, Schema: t.Schema})
	if err != nil {
		return nil, err
	}
	out := &matrixWriter{name: t.Name, dir: dir, single: first.single}
	if err = out.begin(!first.dense, t.Schema.Features); err == nil {
		err = matrixRows(t.Name, x).reader("", layout{}, t.Schema.Features).each(ctx, out.add)
	}
	return out, cmp.Or(err, out.close())
}

func checkReplaceable(dir string) error {
	if dir == "" {
		return fault.Input("no folder to convert into: give --out DIR")
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil
	}
	m, err := readManifest(dir)
	if err != nil || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.IsDir() || !slices.Contains(m.files(), e.Name()) }) {
		return fault.Input("%s holds more than an earlier conversion; choose a new or empty folder", dir)
	}
	return nil
}

// replaceFolder puts written in dir's place, and moves what was there to old.
func replaceFolder(dir, written, old string) error {
	if err := checkReplaceable(dir); err != nil { // again, since a conversion can take hours
		return err
	}
	if err := os.Rename(dir, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err := os.Rename(written, dir)
	if err != nil {
		_ = os.Rename(old, dir) // there may have been none
	}
	return err
}
