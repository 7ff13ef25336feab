// Package cone is the form in which an atom describes itself to an interior-point method: as
// hinges on linear forms, and Euclidean or nuclear norms.
package cone

import "github.com/admmhost/admmhost/internal/kernel"

// Function is a penalty or constraint that has a Program.
type Function interface {
	// Program describes it on a matrix with size entries. It is nil if it would be too large.
	Program(size, cols int) *Program
}

// Grouped is a Function that is a sum of norms, each on whole rows that no other has.
type Grouped interface {
	Norms(size, cols int) []Norm
}

// Loss is a loss that is one Hinge of each margin.
type Loss interface {
	Hinge(y float64) Hinge
}

// Hinge is the greatest s·(r - Offset) - Width·s²/2 over slopes s from Least to Most. With no
// width and an infinite slope it is a bound on r, and with two of them an equality.
type Hinge struct{ Least, Most, Width, Offset float64 }

// Program is a function of x, as the least value of its parts over some extra variables.
type Program struct {
	// Costs are the slopes of the extra variables, which are numbered after the entries of x.
	Costs []float64
	// Hinges apply to the rows of Forms.
	Hinges []Hinge
	Forms  kernel.CSR
	// Norms are added up. With Ball set their sum is no cost, but must be at most Radius.
	Norms  []Norm
	Ball   bool
	Radius float64
	// Nuclear multiplies the sum of x's singular values.
	Nuclear float64
}

// Norm is Weight times the length of some entries.
type Norm struct {
	Entries []int32
	Weight  float64
}

// Add puts a hinge on the linear form with the given entries, in rising order.
func (p *Program) Add(h Hinge, index []int32, values ...float64) {
	if h.Least < h.Most {
		p.Hinges = append(p.Hinges, h)
		p.Forms.AppendRow(index, values)
	}
}

// Runs gives a norm to each run of the given length among size entries.
func Runs(size, length int, weight float64) []Norm {
	norms := make([]Norm, 0, size/length)
	for all := kernel.RowNumbers(size); len(all) > 0 && weight > 0; all = all[length:] {
		norms = append(norms, Norm{all[:length], weight})
	}
	return norms
}

// AddLargest adds weight times the sum of the count largest magnitudes among size entries. That
// sum is the least count·t + Σ max(x - t, 0) + max(-x - t, 0).
func (p *Program) AddLargest(count, size int, weight float64) {
	if weight == 0 {
		return
	}
	t := int32(size + len(p.Costs))
	p.Costs = append(p.Costs, weight*float64(count))
	for i := range int32(size) {
		p.Add(Hinge{Most: weight}, []int32{i, t}, 1, -1)
		p.Add(Hinge{Most: weight}, []int32{i, t}, -1, -1)
	}
}
