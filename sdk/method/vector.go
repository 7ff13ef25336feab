package method

import (
	"fmt"

	"github.com/admmhost/admmhost/internal/kernel"
)

// Vector refers to numbers that the host holds, as a slice does. Its operations are all the arithmetic
// of a stochastic step. They write to the receiver, which may also be an argument, allocate nothing, and
// panic if lengths differ.
type Vector struct {
	entries []float64
	queue   *kernel.Queue // which runs the operations of a long vector, or nil
}

// VectorOf refers to these numbers. Unlike a vector from NewVector, it is in no checkpoint.
func VectorOf(entries []float64) Vector { return VectorIn(nil, entries) }

// VectorIn is for the host, whose queue shares the operations among threads, and fuses those of its own steps.
func VectorIn(queue *kernel.Queue, entries []float64) Vector {
	return Vector{entries[:len(entries):len(entries)], queue}
}

// Entries gives the numbers themselves, to read or change, for a formula that the operations cannot say.
func (v Vector) Entries() []float64 {
	v.queue.Flush()
	return v.entries
}

// Len is the number of entries.
func (v Vector) Len() int { return len(v.entries) }

// Slice refers to the entries from one index up to, and not including, another.
func (v Vector) Slice(from, to int) Vector { return Vector{v.entries[from:to:to], v.queue} }

// Zero sets v to 0.
func (v Vector) Zero() {
	if v.queue != nil {
		v.queue.Add(kernel.Update{Op: kernel.OpClear, Dst: v.entries})
		return
	}
	clear(v.entries)
}

// Set copies x.
func (v Vector) Set(x Vector) {
	if v.queue != nil {
		v.queue.Add(kernel.Update{Op: kernel.OpCopy, Dst: v.entries, X: v.operand(x)})
		return
	}
	copy(v.entries, v.operand(x))
}

// Add adds a·x to v.
func (v Vector) Add(a float64, x Vector) {
	if v.queue != nil {
		v.queue.Add(kernel.Update{Op: kernel.OpAxpy, Dst: v.entries, A: a, X: v.operand(x)})
		return
	}
	kernel.Axpy(a, v.operand(x), v.entries)
}

// Scale sets v to a·x.
func (v Vector) Scale(a float64, x Vector) {
	if v.queue != nil {
		v.queue.Add(kernel.Update{Op: kernel.OpScale, Dst: v.entries, A: a, X: v.operand(x)})
		return
	}
	kernel.Scale(v.entries, a, v.operand(x))
}

// Combine sets v to a·x + b·y.
func (v Vector) Combine(a float64, x Vector, b float64, y Vector) {
	if v.queue != nil {
		v.queue.Add(kernel.Update{Op: kernel.OpCombine, Dst: v.entries, A: a, X: v.operand(x), B: b, Y: v.operand(y)})
		return
	}
	kernel.Combine(v.entries, a, v.operand(x), b, v.operand(y))
}

// Combine3 sets v to a·x + b·y + c·z.
func (v Vector) Combine3(a float64, x Vector, b float64, y Vector, c float64, z Vector) {
	if v.queue != nil {
		v.queue.Add(kernel.Update{Op: kernel.OpCombine3, Dst: v.entries, A: a, X: v.operand(x), B: b, Y: v.operand(y), C: c, Z: v.operand(z)})
		return
	}
	kernel.Combine3(v.entries, a, v.operand(x), b, v.operand(y), c, v.operand(z))
}

// Mul sets v to the elementwise product of x and y.
func (v Vector) Mul(x, y Vector) {
	if v.queue != nil {
		v.queue.Add(kernel.Update{Op: kernel.OpMul, Dst: v.entries, X: v.operand(x), Y: v.operand(y)})
		return
	}
	kernel.Mul(v.entries, v.operand(x), v.operand(y))
}

// AddMul adds the elementwise product of x and y to v.
func (v Vector) AddMul(x, y Vector) {
	if v.queue != nil {
		v.queue.Add(kernel.Update{Op: kernel.OpMulAdd, Dst: v.entries, X: v.operand(x), Y: v.operand(y)})
		return
	}
	kernel.MulAdd(v.entries, v.operand(x), v.operand(y))
}

// SoftThreshold sets v to x with each entry moved towards 0 by t, stopping there. That is the prox of t‖x‖₁.
func (v Vector) SoftThreshold(x Vector, t float64) {
	if v.queue != nil {
		v.queue.Add(kernel.Update{Op: kernel.OpSoftThreshold, Dst: v.entries, A: t, X: v.operand(x)})
		return
	}
	kernel.SoftThreshold(v.entries, v.operand(x), t)
}

// Dot returns the inner product with x.
func (v Vector) Dot(x Vector) float64 { return kernel.Dot(v.Entries(), v.operand(x)) }

// Norm returns the Euclidean length.
func (v Vector) Norm() float64 { return kernel.Norm(v.Entries()) }

// Finite reports whether the entries, and their sum, are neither NaN nor infinite.
func (v Vector) Finite() bool { return kernel.Finite(kernel.Sum(v.Entries())) }

// operand checks the length. The host lets updates wait only while it works on vectors of its queue alone.
func (v Vector) operand(x Vector) []float64 {
	if len(x.entries) != len(v.entries) {
		panic(mismatch{len(v.entries), len(x.entries)})
	}
	return x.entries
}

// mismatch puts off formatting, so that the check of lengths is inlined.
type mismatch struct{ want, got int }

func (m mismatch) Error() string {
	return fmt.Sprintf("a vector of length %d was given where %d is needed", m.got, m.want)
}

// Point is a pair (x1, x2). It carries its images under A1 and A2, so that no operator is applied twice.
// Those stay right in any combination of points whose weights add up to 1.
type Point struct {
	// X2 holds the weights, feature by feature, and then any intercept.
	X1, X2 Vector
	// All is X1, X2 and the images, end to end.
	All Vector
}

// Set copies x.
func (p *Point) Set(x *Point) { p.All.Set(x.All) }

// Add adds a·x to p.
func (p *Point) Add(a float64, x *Point) { p.All.Add(a, x.All) }

// Combine sets p to a·x + b·y.
func (p *Point) Combine(a float64, x *Point, b float64, y *Point) { p.All.Combine(a, x.All, b, y.All) }

// Combine3 sets p to a·x + b·y + c·z.
func (p *Point) Combine3(a float64, x *Point, b float64, y *Point, c float64, z *Point) {
	p.All.Combine3(a, x.All, b, y.All, c, z.All)
}
