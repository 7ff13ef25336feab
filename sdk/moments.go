package sdk

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/sdk/linop"
)

// Mask is Observed as numbers: 1 for a value that the file has, and 0 for a missing one.
func (m Matrix) Mask() []float64 {
	mask := make([]float64, m.Rows*m.Cols*m.Channels)
	for k, observed := range m.Observed() {
		mask[k] = float64(spec.Flag(observed))
	}
	return mask
}

// Means gives each column's mean, under the row weights. It ends the run with an error if a value is missing.
func (m Matrix) Means() []float64 {
	values, shares, cols := m.complete("Means")
	means := make([]float64, cols)
	for i, share := range shares {
		kernel.Axpy(share, values[i*cols:][:cols], means)
	}
	return means
}

// Covariance gives the columns' covariance matrix, row by row. It is a mean over the rows, under their
// weights, with no correction for the degrees of freedom. It ends the run with an error if a value is missing.
func (m Matrix) Covariance() []float64 {
	deviations, cols := m.deviations("Covariance"), m.Cols*m.Channels
	covariance := make([]float64, cols*cols)
	kernel.Gram(covariance, cols, deviations, m.Rows)
	kernel.Mirror(covariance, cols)
	return covariance
}

// CovarianceRoot is the operator R of the centred and scaled rows, for which ‖R·w‖² is wᵀΣw with Σ the
// Covariance. It spares a solve the cost of forming and factoring Σ.
func (m Matrix) CovarianceRoot() linop.Operator {
	return denseOwning(m.Rows, m.Cols*m.Channels, m.deviations("CovarianceRoot"))
}

func (m Matrix) deviations(method string) []float64 {
	values, shares, cols := m.complete(method)
	means, deviations := m.Means(), make([]float64, len(values))
	for i, share := range shares {
		row := deviations[i*cols:][:cols]
		kernel.Combine(row, 1, values[i*cols:], -1, means)
		kernel.Scale(row, math.Sqrt(share), row)
	}
	return deviations
}

// complete gives the values, which must not be changed, and each row's share of the weight.
func (m Matrix) complete(method string) (values, shares []float64, cols int) {
	data, cols := m.in.Data(), m.Cols*m.Channels
	if math.IsNaN(kernel.MaxAbs(data.values.Y)) {
		k := slices.IndexFunc(data.values.Y, math.IsNaN)
		panic(fault.Input("Matrix.%s needs every value, and row %d has none in column %d", method, k/cols+1, k%cols+1))
	}
	shares = data.Weights()
	kernel.Scale(shares, 1/kernel.Sum(shares), shares)
	return data.values.Y, shares, cols
}
