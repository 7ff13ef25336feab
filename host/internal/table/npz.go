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
	beside := z.takeArrays()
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

// claim opens the only array, or the first of some keys, and removes it from those on offer.
func (z *archive) claim(keys ...string) (*array.Array, error) {
	key := z.first(keys...)
	if len(z.Keys) == 1 {
		key = z.Keys[0]
	}
	if key == "" {
		return nil, fault.Input("%s has the arrays %s; name the features X and the targets y", z.Name, fault.List(z.Keys))
	}
	return z.Take(key)
}

func (z *archive) denseRows() (rowSource, error) {
	a, err := z.claim(featureKeys...)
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
	a, err := z.claim(targetKeys...)
	if err != nil {
		return nil, err
	}
	return z.openDense(formatNPZ, a)
}

// takeArrays lists the arrays that hold targets or have another role, and clears the options that name
// them, so that the rest speak of the matrix's columns.
func (z *archive) takeArrays() []Column {
	if z.labelsOnly {
		return nil
	}
	var beside []Column
	take := func(role Role, option string, defaults ...string) bool {
		if z.Schema != nil {
			for _, c := range withRole(z.Schema.Others, role) {
				defaults = append([]string{c.Name}, defaults...)
			}
		} else if option != "" {
			defaults = []string{option}
		}
		key := z.first(defaults...)
		if key != "" {
			beside = append(beside, Column{Name: key, Number: besideMatrix, Role: role})
		}
		return key != ""
	}
	if z.Labels == "" && !z.isMatrix() && take(RoleTarget, strings.Join(z.opts.Target, ","), targetKeys...) {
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
