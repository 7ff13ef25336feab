// Package spec is the plain form in which an atom travels from an objective to the host.
package spec

import (
	"fmt"
	"slices"
)

// Atom names a loss, penalty or operator and carries its arguments.
type Atom struct {
	Name   string
	Text   []string
	Floats [][]float64
	Ints   [][]int
	Parts  []Atom
	// Call is set for a callback atom, whose name for messages is then Text[0]. A transport strips
	// it, and on the host's side puts back a Call that crosses the process.
	Call Call
}

// Numbers is the Atom whose arguments are a few numbers.
func Numbers(name string, values ...float64) Atom {
	return Atom{Name: name, Floats: [][]float64{values}}
}

// Sizes is the Atom whose arguments are a few integers.
func Sizes(name string, sizes ...int) Atom {
	return Atom{Name: name, Ints: [][]int{sizes}}
}

// HasCall reports whether the atom or any of its parts is a callback.
func (a Atom) HasCall() bool {
	return a.Call != nil || slices.ContainsFunc(a.Parts, Atom.HasCall)
}

// Equal reports whether two atoms have the same content. A callback equals nothing.
func (a Atom) Equal(b Atom) bool {
	return a.Call == nil && b.Call == nil && a.Name == b.Name && slices.Equal(a.Text, b.Text) &&
		slices.EqualFunc(a.Ints, b.Ints, slices.Equal) &&
		slices.EqualFunc(a.Floats, b.Floats, slices.Equal) &&
		slices.EqualFunc(a.Parts, b.Parts, Atom.Equal)
}

// Label names the atom in a message, after its kind: loss "cauchy".
func (a Atom) Label(kind string) string {
	if a.Call != nil && len(a.Text) > 0 {
		return fmt.Sprintf("%s %q", kind, a.Text[0])
	}
	return fmt.Sprintf("%s %q", kind, a.Name)
}
