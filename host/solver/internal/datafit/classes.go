package datafit

import (
	"math"
	"math/rand/v2"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// This file reads softmax on rows that each have one class.

// IsPlainSoftmax reports whether the loss is softmax on rows that each have one class, and no offset.
func (f *Linear) IsPlainSoftmax() bool { return f.Coupled && f.Source.Class != nil && f.Offsets == nil }

// ClassSums writes a variable whose column c is the weighted sum of class c's rows over the number of all rows.
// It returns each class's share of the weight.
func (d *Dataset) ClassSums(sums []float64) (shares []float64) {
	weights := d.Features * d.Width
	byClass := make([]float64, weights+d.Width)
	kernel.Populate(d.Team, byClass)
	d.Rows()                  // which must not be first called during a pass
	d.Team.Run(func(id int) { // each thread takes some classes, so that it needs no sums of its own
		first, end := d.Width*id/len(d.Workers), d.Width*(id+1)/len(d.Workers)
		for i := range d.Held {
			class, weight := int(d.Source.Class[i]), d.WeightOf(i)
			if class < first || class >= end {
				continue
			}
			if index, values := d.Row(&d.Workers[id], i); index == nil {
				kernel.Axpy(weight, values, byClass[class*d.Features:])
			} else {
				kernel.SparseAxpy(weight, index, values, byClass[class*d.Features:])
			}
			byClass[weights+class] += weight
		}
	})
	d.Reduce(byClass)
	kernel.Scale(byClass, 1/float64(d.Count), byClass)
	shares = append(shares, byClass[weights:]...)
	kernel.Transpose(sums[:weights], byClass[:weights], d.Width, d.Features)
	copy(sums[weights:], shares)
	matrix.NewProducts(d.Design).Unfold(sums, sums, 1)
	return shares
}

// Covariance returns the upper triangle of the features' covariance about the given means, from about so many rows,
// in single precision. No variance is below the true one, so that a rare feature is not taken for a constant.
func (d *Dataset) Covariance(means []float64, rows int, seed uint64) []float64 {
	n, squares := d.Features, d.Sizes.Squares()
	l := &layout{features: kernel.RowNumbers(n), leading: n, centre: make([]float64, n), unit: make([]float64, n)}
	for j := range n {
		if l.unit[j] = d.ScaleOf(j); l.unit[j] != 0 {
			l.centre[j] = d.CentreOf(j) + means[j]/l.unit[j]
		}
	}
	if d.Sparse {
		l.places = [][]int32{kernel.RowNumbers(n)}
		for j := range l.places[0] {
			l.places[0][j] -= int32(n)
		}
	}
	var sample terms
	share, random := min(float64(rows)/float64(d.Count), 1), rand.New(rand.NewPCG(seed, uint64(d.Before)))
	for i := range d.Held {
		if random.Float64() < share {
			sample.rows, sample.weights = append(sample.rows, int32(i)), append(sample.weights, d.WeightOf(i)/(share*float64(d.Count)))
		}
	}
	h := make([]float64, n*n)
	d.Rows()
	d.Divide(len(sample.rows), h, func(w *matrix.Worker, h []float64, from, to int) {
		newTermReader(d.Design, w, &gramScratch{}, l, terms{sample.rows[from:to], sample.weights[from:to]}).addRounded(h)
	})
	for j := range n {
		h[j*(n+1)] = max(h[j*(n+1)], squares[j]-means[j]*means[j])
	}
	return h
}

// Tangent is what one pass finds about softmax at a point.
type Tangent struct {
	Value    float64
	Gradient []float64
	// Curvature is each class's mean of p(1-p), for its probabilities p.
	Curvature []float64

	entropy float64   // the mean of the rows' probabilities'
	losses  []float64 // of each row
}

// NewTangent returns an empty one.
func (f *Linear) NewTangent() *Tangent {
	return &Tangent{Gradient: make([]float64, f.Size()), Curvature: make([]float64, f.Width), losses: make([]float64, f.Held)}
}

// FindTangent makes the pass.
func (f *Linear) FindTangent(t *Tangent, x []float64) {
	size := f.Size()
	f.products.Fold(x)
	f.total = kernel.Sized(f.total, size+f.Width+2)
	f.Pass(f.total, func(w *matrix.Worker, total []float64, from, to int) {
		rows, chunk := f.All[from:to], f.products.Chunk(w, from, to)
		f.products.Margins(chunk, w.Z, rows)
		f.addRows(t, w, total[size:], w.Z, rows)
		f.products.Accumulate(chunk, total, w.Slope, rows)
	})
	f.products.Unfold(t.Gradient, f.total, 1/float64(f.Count))
	t.takeMeans(f.total[size:], f.Count)
}

// FindTangent makes the pass in the precision of Passes.
func (r *Rounded) FindTangent(t *Tangent, x []float64) {
	r.products.Round(&r.point, r.Passes, x, nil, 0)
	r.tangentPass(t, func(w *matrix.Worker, sums, z []float64, part []int32) {
		r.addRows(t, w, sums, z, part)
		copy(z, w.Slope)
	})
}

// SnapshotTangent is FindTangent that keeps the margins and the gradient, for CorrectTangent.
func (r *Rounded) SnapshotTangent(t *Tangent, x []float64) {
	r.margins = kernel.Sized(r.margins, r.Held*r.Width)
	r.products.SetOrigin(&r.origin, x)
	r.products.Round(&r.point, r.Passes, x, nil, 0)
	r.tangentPass(t, func(w *matrix.Worker, sums, z []float64, part []int32) {
		kernel.Narrow(r.margins[int(part[0])*r.Width:][:len(z)], z)
		r.addRows(t, w, sums, z, part)
		copy(z, w.Slope)
	})
	r.gradient = append(r.gradient[:0], t.Gradient...)
}

// CorrectTangent makes the pass in the precision of Corrections. It multiplies only differences from the last SnapshotTangent.
func (r *Rounded) CorrectTangent(t *Tangent, x []float64) {
	r.products.Round(&r.point, r.Corrections, x, &r.origin, 0)
	r.tangentPass(t, func(w *matrix.Worker, sums, z []float64, part []int32) {
		kernel.Widen(w.Z, r.margins[int(part[0])*r.Width:][:len(z)])
		kernel.Axpy(1, w.Z, z)
		r.addRows(t, w, sums, z, part)
		kernel.Softmax(w.Value, z, w.Z, r.Width)
		for k, i := range part {
			z[k*r.Width+int(r.Source.Class[i])]--
		}
		r.Weigh(z, part)
		kernel.Combine(z, 1, w.Slope, -1, z)
	})
	kernel.Axpy(1, r.gradient, t.Gradient)
}

// tangentPass has visit replace some rows' products with the point by their slopes, and add to a worker's sums.
func (r *Rounded) tangentPass(t *Tangent, visit func(w *matrix.Worker, sums, z []float64, part []int32)) {
	sums, _ := kernel.Lines(nil, len(r.Workers), r.Width+2, 0)
	r.sum(t.Gradient, r.point.Precision, r.All, r.Count, func(rows []int32) {
		r.eachPart(&r.point, rows, func(w *matrix.Worker, z []float64, part []int32) { visit(w, sums[w.ID], z, part) })
	})
	for _, other := range sums[1:] {
		kernel.Axpy(1, other, sums[0])
	}
	r.Reduce(sums[0])
	t.takeMeans(sums[0], r.Count)
}

// addRows adds some rows' curvatures, and then their losses and entropies, to sums. It leaves their weighted slopes in w.Slope.
func (f *Linear) addRows(t *Tangent, w *matrix.Worker, sums, margins []float64, rows []int32) {
	curvature := sums[:f.Width]
	kernel.Softmax(w.Value, w.Slope, margins, f.Width)
	for r, i := range rows {
		p, z, class, weight := f.Span(w.Slope, r, r+1), f.Span(margins, r, r+1), f.Source.Class[i], f.WeightOf(int(i))
		t.losses[i] = w.Value[r] - z[class]
		sums[f.Width] += weight * t.losses[i]
		sums[f.Width+1] += weight * (w.Value[r] - kernel.Dot(p, z))
		kernel.Axpy(weight, p, curvature)
		kernel.AxpyMul(-weight, p, p, curvature)
		p[class]--
	}
	f.Weigh(w.Slope, rows)
}

func (t *Tangent) takeMeans(sums []float64, rows int) {
	kernel.Scale(sums, 1/float64(rows), sums)
	classes := copy(t.Curvature, sums)
	t.Value, t.entropy = sums[classes], sums[classes+1]
}

// PlaneHeight is minus the loss's conjugate at the tangent's slopes times s, for 0 < s ≤ 1. The loss lies above the plane that has
// this height at 0, and s times the gradient. It is the mean entropy of s·p + (1-s)·y, where only a row's own class is not scaled.
func (f *Linear) PlaneHeight(t *Tangent, s float64) float64 {
	total, logS := []float64{0}, math.Log(s)
	f.Divide(f.Held, total, func(_ *matrix.Worker, total []float64, from, to int) {
		for i := from; i < to; i++ {
			own := math.Exp(-t.losses[i])
			mixed := max(s*own+(1-s), math.SmallestNonzeroFloat64)
			total[0] -= f.WeightOf(i) * (s*own*t.losses[i] + s*logS*(1-own) + mixed*math.Log(mixed))
		}
	})
	return s*t.entropy + total[0]/float64(f.Count)
}
