package loss

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
	"github.com/admmhost/admmhost/internal/spec"
)

// base is the part of a Loss that is not arithmetic.
type base struct {
	atom   spec.Atom
	err    error
	traits Traits
	domain domain
}

func (b *base) Traits() Traits  { return b.traits }
func (b *base) Spec() spec.Atom { return b.atom }

func (b *base) Check(y []float64, outputs int) error {
	if b.err != nil {
		return b.err
	}
	if err := b.domain.check(b.atom.Name, y, outputs); err != nil {
		return err
	}
	return b.traits.Targets.check(b.atom.Label("loss"), y, outputs)
}

// entrywise is a Loss that is the sum of one term an output. Its functions work on whole
// batches, with one result an entry.
type entrywise struct {
	base
	eval      func(value, slope, z, y []float64)
	curvature func(dst, z, y []float64)
}

func (e *entrywise) Eval(value, slope, z, y []float64, outputs int) {
	if slope != nil {
		slope = slope[:len(z)]
	}
	if value == nil {
		e.eval(nil, slope, z, y)
		return
	}
	sumRows(value, len(z), outputs, func(terms []float64) { e.eval(terms, slope, z, y) })
}

func (e *entrywise) Curvature(dst, z, y []float64, _ int) { e.curvature(dst[:len(z)], z, y) }

// entrywiseDual is an entrywise loss with a known conjugate.
type entrywiseDual struct {
	entrywise
	conjugate func(value, u, y []float64)
}

func (e *entrywiseDual) Conjugate(value, u, y []float64, outputs int) {
	sumRows(value, len(u), outputs, func(terms []float64) { e.conjugate(terms, u, y) })
}

// sumRows has fill write a term for each of the entries, and writes each row's total to value.
func sumRows(value []float64, entries, outputs int, fill func(terms []float64)) {
	if outputs == 1 {
		fill(value[:entries])
		return
	}
	terms := scratch.Get(entries)
	defer terms.Release()
	fill(terms.Data)
	for i := range entries / outputs {
		value[i] = kernel.Sum(terms.Data[i*outputs:][:outputs])
	}
}

// rounding is how far a conjugate's argument may stray from its domain, which is of size 1.
const rounding = 1e-14

// xLogX replaces each p with p·log(p), which is 0 at 0 and +Inf below.
func xLogX(p []float64) {
	logs := scratch.Get(len(p))
	defer logs.Release()
	copy(logs.Data, p)
	floats.AddConst(1e-300, logs.Data)
	if kernel.Log(logs.Data, logs.Data); !kernel.Finite(kernel.Sum(logs.Data)) { // only then can some p be negative
		for i, v := range p {
			if v < 0 {
				if p[i], logs.Data[i] = 0, 1; v < -rounding {
					p[i] = math.Inf(1)
				}
			}
		}
	}
	kernel.Mul(p, p, logs.Data)
}
