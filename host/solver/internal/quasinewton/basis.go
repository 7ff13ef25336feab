package quasinewton

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/internal/kernel"
)

// basis is what the model knows of the data before any step: the classes' means, and the eigenvectors of the
// features' covariance. It serves every solve on the same rows.
type basis struct {
	*datafit.Dataset
	// mean has an entry for each row of the variable. Column c of sums is class c's mean, times its share.
	mean, sums, shares []float64

	variances     []float64 // along each eigenvector, and 0 for the intercept
	forward, back kernel.Factor
	rotated       kernel.Factor
	classMeans    []float64 // a variable in the eigenvectors' coordinates
}

// newBasis is nil if the covariance is beyond the range of single precision.
func newBasis(d *datafit.Dataset, seed uint64) *basis {
	n := d.Features
	b := &basis{Dataset: d, variances: make([]float64, d.Height()), classMeans: make([]float64, d.Size())}
	b.sums = make([]float64, d.Size())
	b.shares = d.ClassSums(b.sums)
	for row := range slices.Chunk(b.sums, d.Width) {
		b.mean = append(b.mean, kernel.Sum(row))
	}
	vectors := d.Covariance(b.mean, rowsPerFeature*n, seed)
	if !kernel.SymEigShared(d.Team, b.variances[:n], vectors, n) || !(b.variances[n-1] > leastVariance) {
		return nil
	}
	for j := range n {
		b.variances[j] = max(b.variances[j], singleRounding*b.variances[n-1])
	}
	b.forward.Left(d.Team, kernel.Int16, kernel.Rows64(vectors, n), n, n)
	b.back.LeftTransposed(d.Team, kernel.Int16, kernel.Rows64(vectors, n), n, n, seed)
	for i, sum := range b.sums {
		if share := b.shares[i%d.Width]; share > 0 {
			b.classMeans[i] = sum / share
		}
	}
	b.toEigen(b.classMeans)
	return b
}

// gradientAt writes the loss's gradient where every row has the same probabilities.
func (b *basis) gradientAt(dst, probabilities []float64) {
	for j, mean := range b.mean {
		kernel.Combine(b.Span(dst, j, j+1), mean, probabilities, -1, b.Span(b.sums, j, j+1))
	}
}

func (b *basis) toEigen(v []float64)   { b.rotate(v, &b.forward) }
func (b *basis) fromEigen(v []float64) { b.rotate(v, &b.back) }

// rotate leaves the intercept alone. Sixteen bits are enough, since only steps and residuals are rotated.
func (b *basis) rotate(v []float64, by *kernel.Factor) {
	v = b.Span(v, 0, b.Features)
	if size := kernel.MaxAbs(v); size > leastVariance*leastVariance {
		b.rotated.Right(b.Team, kernel.Int16, func(dst []float32, row, from int) { kernel.Scale32(dst, 1/size, v[row*b.Width+from:]) }, b.Features, b.Width, 0)
		kernel.Product(b.Team, v, b.Width, size, by, &b.rotated, 0)
	}
}
