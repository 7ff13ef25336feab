package linop

import (
	"sync"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
)

// base is all of an Operator but its two products.
type base struct {
	rows, cols int
	atom       spec.Atom
	err        error
	norm       func() float64
	entries    func() *kernel.CSR
}

// derive says how the norm and the entries are computed, which happens on first use.
func (b *base) derive(norm func() float64, entries func() *kernel.CSR) {
	b.norm, b.entries = sync.OnceValue(norm), sync.OnceValue(entries)
}

func (b *base) Dims() (rows, cols int) { return b.rows, b.cols }
func (b *base) Norm() float64          { return b.norm() }
func (b *base) Entries() *kernel.CSR   { return b.entries() }
func (b *base) Check() error           { return b.err }
func (b *base) Spec() spec.Atom        { return b.atom }

// composite is the base of an operator made of others, with the first of their faults.
func composite(atom spec.Atom, constructor string, parts ...Operator) base {
	b := base{atom: atom}
	for _, part := range parts {
		err := spec.Given(constructor, "an operator", part != nil)
		if err == nil {
			err = part.Check()
			b.atom.Parts = append(b.atom.Parts, part.Spec())
		}
		if b.err == nil {
			b.err = err
		}
	}
	return b
}
