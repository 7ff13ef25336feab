package spec

import (
	"fmt"

	"github.com/admmhost/admmhost/internal/fault"
)

// Reader takes an Atom's arguments apart. A missing one reads as zero, and is reported by Err.
type Reader struct {
	Atom
	short bool
}

func at[T any](r *Reader, list []T, i int) (item T) {
	if i >= len(list) {
		r.short = true
		return item
	}
	return list[i]
}

// Number is Floats[0][i].
func (r *Reader) Number(i int) float64 { return at(r, r.Vector(0), i) }

// Size is Ints[0][i].
func (r *Reader) Size(i int) int { return at(r, r.Indices(0), i) }

// Vector is Floats[i].
func (r *Reader) Vector(i int) []float64 { return at(r, r.Floats, i) }

// Indices is Ints[i].
func (r *Reader) Indices(i int) []int { return at(r, r.Ints, i) }

// Word is Text[i].
func (r *Reader) Word(i int) string { return at(r, r.Text, i) }

// Require records that the arguments do not fit together, unless ok. It returns ok.
func (r *Reader) Require(ok bool) bool {
	r.short = r.short || !ok
	return ok
}

// Callback is the atom, which must have a Call and a name.
func (r *Reader) Callback() Atom {
	r.Require(r.Call != nil && len(r.Text) > 0)
	return r.Atom
}

// Err reports arguments that were asked for and are missing. kind is such as "loss".
func (r *Reader) Err(kind string) error {
	if r.short {
		return fmt.Errorf("the %s %q arrived with missing arguments", kind, r.Name)
	}
	return nil
}

// Unknown is the error for a name that this build has no atom for.
func (r *Reader) Unknown(kind string) error {
	return fault.Input("this admmhost has no %s named %q; the objective needs a newer one", kind, r.Name)
}
