// Package spec is the plain form in which an atom travels from an objective to the host.
package spec

// Atom names a loss, penalty or operator and carries its arguments.
type Atom struct {
	Name   string
	Text   []string
	Floats [][]float64
	Ints   [][]int
	Parts  []Atom
}
