package sadmm

import (
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/method"
)

// The whole Gram matrix preconditions up to mostPreconditioned features. It does so up to mostWithManyOutputs if
// they are at most featuresPerOutput times the outputs, and the rows rowsPerFeature times as many: a factor
// and its solves then cost less than the batches.
const mostPreconditioned, mostWithManyOutputs, featuresPerOutput, rowsPerFeature = 2000, 8192, 10, 20

func usesGram(s *stepper) bool {
	if s.Linear == nil || s.Linear.IsSignal() || s.Linear.Width != s.Cols {
		return false
	}
	height := s.Size / s.Cols
	return height <= mostPreconditioned || !s.Linear.Sparse && s.HasRoomFor(40*float64(height*height)) &&
		height <= min(mostWithManyOutputs, featuresPerOutput*s.Cols, s.Fit.Terms()/rowsPerFeature)
}

// leastBatch is the least that suits the preconditioner. In the Gram matrix's metric every
// direction is as stiff as the stiffest, so a batch needs more rows than there are features.
func leastBatch(s *stepper) int {
	if usesGram(s) {
		return 2 * s.Size / s.Cols
	}
	return 1
}

// newPreconditioner returns a metric whose P follows the data's Gram matrix, or its diagonal.
// Such a metric has no prox, so h2 must have been made a block.
func newPreconditioner(s *stepper) metric {
	diagonal := batchDiagonal(s)
	if usesGram(s) {
		if m := newGramMetric(s, diagonal); m != nil {
			return m
		}
	}
	return newDiagonalMetric(s, diagonal)
}

// batchDiagonal is the diagonal of the Gram matrix, as large as a batch may make it.
func batchDiagonal(s *stepper) []float64 {
	diagonal := slices.Clone(s.Diagonal())
	if s.Linear != nil && s.batch < s.Fit.Terms() {
		// One row of a batch can be this stiff in a column, however rare the column is.
		peaks, width := s.Linear.Sizes.Peaks(), s.Linear.Width
		for i := range diagonal {
			diagonal[i] += peaks[i/width] / float64(s.batch)
		}
	}
	return diagonal
}

func newDiagonalMetric(s *stepper, diagonal []float64) *diagonalMetric {
	return &diagonalMetric{stepper: s, diagonal: method.VectorOf(diagonal), length: s.vector(s.Size)}
}

// newGramMetric gives the Gram matrix that diagonal. It is nil if the result cannot be factored.
func newGramMetric(s *stepper, diagonal []float64) *gramMetric {
	height := s.Size / s.Cols
	m := &gramMetric{stepper: s, height: height, gram: s.Linear.Gram(s.Seed), factor: s.vector(height * height).Entries()}
	for j := range height {
		m.gram[j*(height+1)] += diagonal[j*s.Cols] - (1-1e-6)*s.Diagonal()[j*s.Cols]
	}
	m.whitener = slices.Clone(m.gram)
	s.Memory += 16 * height * height
	if !kernel.Cholesky(m.whitener, height, s.Team) {
		return nil
	}
	if s.Linear.Coupled && len(s.Blocks) > 0 {
		m.shiftFactor, m.shift, m.ones = make([]float64, height*height), make([]float64, height), slices.Repeat([]float64{1}, s.Cols)
		s.Memory += 8 * height * height
	}
	return m
}

type diagonalMetric struct {
	*stepper
	diagonal, length method.Vector
}

func (m *diagonalMetric) set(curvature, factor float64) {
	penalty, length := m.penaltyCurvature(factor), m.length.Entries()
	for i, entry := range m.diagonal.Entries() {
		if i == m.Weights {
			penalty = 0
		}
		length[i] = -1 / (curvature*entry + penalty)
	}
}

func (m *diagonalMetric) step(dst, from, gradient method.Vector) {
	dst.Set(from)
	dst.AddMul(m.length, gradient)
}

func (m *diagonalMetric) whiten(v []float64) {
	for i, entry := range m.diagonal.Entries() {
		v[i] /= entry
	}
}

func (m *diagonalMetric) typical() float64 { return kernel.Sum(m.diagonal.Entries()) / float64(m.Size) }

// gramMetric shares one matrix among the outputs. It holds each explicit A2ᵀA2 exactly, so that
// the step is not linearised in the constraint.
type gramMetric struct {
	*stepper
	height                 int
	gram, whitener, factor []float64
	// Softmax cannot see a shift of all classes' weights, so only the penalties resist one. That part
	// of a step has a factor of its own, which is nil under other losses.
	shiftFactor, shift, ones []float64
}

// shiftShare of the sum's curvature keeps that factor definite where no penalty holds a weight.
const shiftShare = 1e-4

func (m *gramMetric) set(curvature, factor float64) {
	if m.factorize(m.factor, curvature, factor); m.shiftFactor != nil {
		m.factorize(m.shiftFactor, shiftShare*curvature, factor)
	}
}

func (m *gramMetric) factorize(dst []float64, curvature, factor float64) {
	for ridge := 0.0; ridge < 1; ridge = max(1e3*ridge, 1e-12) {
		kernel.Scale(dst, curvature, m.gram)
		shift := 0.0
		for j, b := range m.Blocks {
			entries := b.A2.Entries()
			if entries == nil {
				shift += factor * m.beta[j] * m.norm2[j]
				continue
			}
			for row := range entries.Rows {
				from, to := entries.Start[row], entries.Start[row+1]
				kernel.SparseOuter(dst, m.height, entries.Index[from:to], entries.Value[from:to], factor*m.beta[j])
			}
		}
		for j := range m.Weights / m.Cols {
			dst[j*(m.height+1)] += shift + ridge*dst[j*(m.height+1)]
		}
		if kernel.Cholesky(dst, m.height, m.Team) {
			return
		}
	}
}

func (m *gramMetric) step(dst, from, gradient method.Vector) {
	g := gradient.Entries()
	if m.shiftFactor != nil {
		kernel.Gemm(false, false, m.height, 1, m.Cols, 1/float64(m.Cols), g, m.Cols, m.ones, 1, 0, m.shift, 1)
		m.addShift(g, -1)
		kernel.CholeskySolve(m.shiftFactor, m.height, m.shift, 1)
	}
	if kernel.CholeskySolve(m.factor, m.height, g, m.Cols); m.shiftFactor != nil {
		m.addShift(g, 1)
	}
	dst.Combine(1, from, -1, gradient)
}

func (m *gramMetric) addShift(g []float64, sign float64) {
	kernel.Gemm(false, false, m.height, m.Cols, 1, sign, m.shift, 1, m.ones, m.Cols, 1, g, m.Cols)
}

func (m *gramMetric) whiten(v []float64) { kernel.CholeskySolve(m.whitener, m.height, v, m.Cols) }

func (m *gramMetric) typical() float64 { return kernel.Sum(m.Diagonal()) / float64(m.Size) }
