package qp

import (
	"fmt"
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Persist saves or restores what carries over from one model to the next.
func (s *Split) Persist(a *state.Archive) {
	a.Vector("split.z", s.Z)
	a.Vector("split.dual", s.Dual)
	a.List("split.rho", &s.rho)
	a.List("split.lastZ", &s.balance.z)
	a.List("split.lastDual", &s.balance.dual)
	a.Ints("split.counts", &s.balance.wait, &s.balance.span)
	a.Flags("split.flags", &s.polishing)
	numbers := []*float64{&s.spent}
	for _, t := range s.Terms {
		numbers = append(numbers, &t.scale)
	}
	a.Floats("split.numbers", numbers...)
}

// Save stores the matrix for LoadDense.
func (d *Dense) Save(a *state.Archive) {
	for id, b := range d.Blocks {
		a.Vector(fmt.Sprint("hessian.", id), b.H)
	}
}

// LoadDense returns the saved matrix, which has size entries along its diagonal.
func LoadDense(a *state.Archive, size int, team *kernel.Team) *Dense {
	var blocks []Block
	for from := 0; from < size && a.Missing == ""; {
		b, name := Block{From: from}, fmt.Sprint("hessian.", len(blocks))
		a.List(name, &b.H)
		if b.Size = int(math.Sqrt(float64(len(b.H)))); b.Size == 0 || from+b.Size > size {
			a.Missing = name
		}
		blocks, from = append(blocks, b), from+b.Size
	}
	return NewDense(blocks, 0, team)
}
