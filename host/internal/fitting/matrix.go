package fitting

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/loss"
)

// matrixSignal is a matrix in the shape that a problem's weights have.
type matrixSignal struct {
	// targets are NaN in the gaps of a row that has other cells.
	targets *table.Targets
	// weights are 0 for a row that is all gaps.
	weights []float64
	masked  bool // a target is NaN
}

type matrixKey struct {
	targets *table.Targets
	byCell  bool
}

// bindMatrix gives a signal the shape that its penalties act on, and leaves its gaps out of the loss.
func (t *Task) bindMatrix() error {
	p, sample := t.Problem, t.fitter.sample
	name, encoded := sample.session.name, t.binding.targets
	if len(encoded.Y) != t.Schema.Matrix.Size() {
		return fault.Input("%s is read whole as the signal, so data.one_hot does not apply", sample.Table.Name)
	}
	signal := sample.matrixSignal(matrixKey{encoded, sample.shown.ByCell(p)})
	targets := signal.targets
	t.binding.targets, t.Schema = targets, targets.Schema
	t.Data.Y, t.Data.Outputs, t.Data.Weights = targets.Y, targets.Outputs, signal.weights
	t.shape.Rows, t.shape.Cols, t.shape.Outputs = len(targets.Y)/targets.Outputs, targets.Outputs, targets.Outputs
	if !signal.masked {
		return nil
	}
	if p.Loss.Traits().Coupling != loss.Entrywise {
		return fault.Input("%s has missing cells, which the loss of %s cannot leave out, because it needs whole rows", sample.Table.Name, name)
	}
	p.Loss = problem.Mask(p.Loss)
	return nil
}

// matrixSignal gives the same one for the same key, so that a path keeps its solver.
func (s *Sample) matrixSignal(key matrixKey) *matrixSignal {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.signals[key] != nil {
		return s.signals[key]
	}
	signal := &matrixSignal{targets: new(*key.targets), weights: s.Table.Weights}
	if key.byCell {
		signal.splitIntoCells()
	}
	if s.Table.Observed != nil {
		signal.leaveOut(s.Table.Observed)
	}
	if s.signals == nil {
		s.signals = map[matrixKey]*matrixSignal{}
	}
	s.signals[key] = signal
	return signal
}

// splitIntoCells makes each cell a row, and each channel an output.
func (m *matrixSignal) splitIntoCells() {
	shape := m.targets.Schema.Matrix
	m.targets.Outputs, m.targets.Schema.Targets = shape.Channels, shape.ChannelNames()
	var weights []float64
	for _, weight := range m.weights {
		weights = append(weights, slices.Repeat([]float64{weight}, shape.Cols)...)
	}
	m.weights = weights
}

// leaveOut prefers a row weight of 0 to a mask, since the fast methods for signals take those.
func (m *matrixSignal) leaveOut(observed []bool) {
	width := m.targets.Outputs
	y, weights := slices.Clone(m.targets.Y), slices.Repeat([]float64{1}, len(observed)/width)
	copy(weights, m.weights)
	for i := range weights {
		row := observed[i*width:][:width]
		if !slices.Contains(row, true) {
			weights[i], m.weights = 0, weights
		} else if slices.Contains(row, false) {
			m.masked = true
			markGaps(y[i*width:], row)
		}
	}
	m.targets.Y = y
}

func markGaps(values []float64, observed []bool) {
	for k, seen := range observed {
		if !seen {
			values[k] = math.NaN()
		}
	}
}

// showMatrix tells the objective of a matrix's channels, and of its gaps by NaN.
func (s *Sample) showMatrix() {
	s.shown.Channels = s.Table.Schema.Matrix.Channels
	markGaps(s.targets, s.Table.Observed)
}
