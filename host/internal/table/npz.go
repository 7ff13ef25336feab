package table

import (
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/internal/format"
	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/stream"
)

const zipMagic = "PK\x03\x04"

// The usual names of an npz file's arrays, the first choice first.
var (
	featureKeys = []string{"X", "data", "features", "A", "arr_0"}
	targetKeys  = []string{"y", "target", "label", "labels", "b", "arr_1"}
)

// archive is an npz file whose arrays are being given their roles.
type archive struct {
	request
	*format.Archive
}

func (r request) openNPZ(f *stream.File) (*reader, error) {
	file, err := format.OpenArchive(f, r.held.add)
	if err != nil {
		return nil, err
	}
	z := &archive{r, file}
	var matrix rowSource
	switch {
	case z.IsSparse():
		matrix, err = z.sparseRows()
	case z.labelsOnly:
		return z.openLabels()
	default:
		matrix, err = z.denseRows()
	}
	if err != nil {
		return nil, err
	}
	target, err := z.usualTarget(matrix.rows)
	if err != nil {
		return nil, err
	}
	beside := z.takeArrays(target)
	in, err := z.openMatrix(formatNPZ, matrix)
	if err == nil {
		in.complete = func(t *Table) error { return z.attach(t, beside) }
	}
	return in, err
}

// first returns the archive's spelling of the first of some keys that it has, or "".
func (z *archive) first(keys ...string) string {
	named := newFinder(z.Keys)
	for _, key := range keys {
		if k := named.find(key); k != notFound {
			return z.Keys[k]
		}
	}
	return ""
}

// shaped lists the arrays that have one of some names, in any letter case, and a fitting shape.
func (z *archive) shaped(names []string, fits func(*array.Array) bool) (keys []string) {
	for _, key := range z.Keys {
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, key) }) {
			keys = append(keys, key)
		}
	}
	if len(keys) < 2 {
		return keys
	}
	fitting := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		a, err := z.Array(key)
		return err != nil || !fits(a)
	})
	switch {
	case slices.Contains(fitting, names[0]):
		return names[:1]
	case len(fitting) > 0:
		return fitting
	}
	return keys
}

// claim opens the only array, or the one with a usual name, and removes it from those on offer.
func (z *archive) claim(names []string, fits func(*array.Array) bool) (*array.Array, error) {
	keys := z.shaped(names, fits)
	if len(z.Keys) == 1 {
		keys = z.Keys
	}
	if len(keys) != 1 {
		return nil, fault.Input("%s has the arrays %s; name the features X and the targets y", z.Name, fault.List(z.Keys))
	}
	return z.Take(keys[0])
}

func (z *archive) denseRows() (rowSource, error) {
	if z.Has("data") && (z.Has("indptr") || z.Has("row") && z.Has("col")) && !z.Has("X") {
		return rowSource{}, fault.Input("%s has the parts of a sparse matrix, %s, but not both its format and its shape; save it with scipy.sparse.save_npz", z.Name, fault.List(z.Keys))
	}
	// Beside the matrix A of A x = b, x is no feature.
	a, err := z.claim(featureKeys, func(a *array.Array) bool { _, cols := a.Dims(); return cols > 1 })
	if err != nil {
		return rowSource{}, err
	}
	return arrayRows(a), nil
}

func (z *archive) sparseRows() (rowSource, error) {
	s, err := z.Sparse(maxRows, MaxFeatures)
	if err != nil {
		return rowSource{}, err
	}
	if s.Whole != nil {
		return matrixRows(z.Name, s.Whole), nil
	}
	return rowSource{name: z.Name, rows: s.Rows, cols: s.Cols, sparse: true, end: s.End, row: func(b *block, _ int) (err error) {
		b.index, b.value, err = s.AppendRow(b.index, b.value)
		return err
	}}, nil
}

func (z *archive) openLabels() (*reader, error) {
	a, err := z.claim(targetKeys, func(*array.Array) bool { return true })
	if err != nil {
		return nil, err
	}
	return z.openDense(formatNPZ, a)
}

// usualTarget lists the array that holds the targets unless the user names another, if there is one.
func (z *archive) usualTarget(rows int) ([]string, error) {
	keys := z.shaped(targetKeys, func(a *array.Array) bool { n, _ := a.Dims(); return n == rows })
	if len(keys) > 1 && z.Schema == nil && z.Labels == "" && len(z.opts.Target) == 0 && !z.isMatrix() && !z.labelsOnly {
		return nil, fault.Input("%s has the arrays %s, and any may be the targets; choose one with data.target", z.Name, fault.List(keys))
	}
	return keys, nil
}

// takeArrays lists the arrays that hold targets or have another role, and clears the options that name
// them, so that the rest speak of the matrix's columns.
func (z *archive) takeArrays(target []string) []Column {
	if z.labelsOnly {
		return nil
	}
	var beside []Column
	take := func(role Role, option string, defaults ...string) bool {
		named := Column{Name: option}
		if role == RoleOffset {
			named = offsetColumn(option)
		}
		if z.Schema != nil {
			for _, c := range withRole(z.Schema.Others, role) {
				defaults = append([]string{c.Name}, defaults...)
			}
		} else if option != "" {
			defaults = []string{named.Name}
		}
		key := z.first(defaults...)
		if key != "" {
			beside = append(beside, Column{Name: key, Number: besideMatrix, Role: role, Log: named.Log})
		}
		return key != ""
	}
	if z.Labels == "" && !z.isMatrix() && take(RoleTarget, strings.Join(z.opts.Target, ","), target...) {
		z.opts.Target, z.targetsBeside = nil, true
	}
	for role, option := range [len(singleRoles)]*string{&z.opts.Weights, &z.opts.Task, &z.opts.Offset, &z.Split} {
		if take(singleRoles[role], *option) {
			*option = ""
		}
	}
	return beside
}

func (z *archive) attach(t *Table, beside []Column) error {
	for _, c := range beside {
		a, err := z.Array(c.Name)
		if err != nil {
			return err
		}
		if rows, cols := a.Dims(); rows != t.Rows || c.Role != RoleTarget && cols != 1 || c.Role.isNumeric() && a.IsText() {
			return fault.Input("%s, with the shape %v, cannot be the %s of %d rows", a.Name, a.Shape, c.Role, t.Rows)
		}
		columns, err := readColumns(a)
		if err != nil {
			return err
		}
		if c.Role == RoleTarget {
			t.cells.targets, t.Schema.Targets = columns, numberedNames(c.Name, len(columns))
		} else {
			*t.cells.single(c.Role) = &columns[0]
		}
	}
	t.Schema.Others = slices.Concat(t.Schema.Others, beside)
	return nil
}
