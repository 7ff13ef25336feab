package objective

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/admmhost/admmhost/internal/wire"
	"github.com/admmhost/admmhost/sdk/linop"
)

// Input is a data set as an objective sees it. Pass the same pointer, unchanged, to every Define
// on the same data: they then share their operators. It is held until Forget or Close.
type Input struct {
	// Features is 0 for a signal. Outputs counts the target columns, before any encoding for the
	// loss. Classes counts the distinct labels, or is 0 where the targets are not labels.
	Rows, Features, Outputs, Classes int
	// Channels counts the numbers in a cell of a matrix, and is 0 for other data.
	Channels int

	// The rest is used only if the objective asks for it.

	// Columns makes the features' names. Millions of them, if kept, would slow every garbage collection.
	Columns func() []string
	// SourceColumns names the column of the table that each feature came from.
	SourceColumns func() []string
	// Scale gives the multipliers that standardise the features, or nil.
	Scale func() []float64
	// Values gives the numbers. Its Y is Rows × Outputs, with a text label as its place in sorted order.
	Values func() (*wire.Values, error)
	// Correlation and Estimated serve linop.EstimatedGraph; see linop.Host.
	Correlation func(ctx context.Context) ([]float64, error)
	Estimated   func(edges []linop.Edge)
}

// dataset is an Input that has been used.
type dataset struct {
	*Input
	number    int
	operators linop.Host
	read      atomic.Bool // the objective has asked for the values
	scaled    atomic.Bool // or for the scale
}

func (d *dataset) shape() wire.Shape {
	return wire.Shape{Rows: d.Rows, Features: d.Features, Outputs: d.Outputs, Classes: d.Classes}
}

// inputs numbers the data sets, and answers the objective's requests for them.
type inputs struct {
	mutex sync.Mutex
	known []*dataset // by number; nil once forgotten
	none  Input
}

func (s *inputs) register(input *Input) *dataset {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if input == nil {
		input = &s.none
	}
	if i := s.numberOf(input); i >= 0 {
		return s.known[i]
	}
	data := &dataset{
		Input: input, number: len(s.known),
		operators: linop.Host{Correlation: input.Correlation, Estimated: input.Estimated},
	}
	s.known = append(s.known, data)
	return data
}

func (s *inputs) numberOf(input *Input) int {
	return slices.IndexFunc(s.known, func(d *dataset) bool { return d != nil && d.Input == input })
}

// Forget lets go of an input and its operators. The problems defined on it must not be used again.
func (o *Objective) Forget(input *Input) {
	s := &o.inputs
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if i := s.numberOf(input); i >= 0 {
		s.known[i] = nil
	}
}

func (s *inputs) find(number int) (*dataset, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if number < 0 || number >= len(s.known) || s.known[number] == nil {
		return nil, fmt.Errorf("there is no data set %d", number)
	}
	return s.known[number], nil
}

func (s *inputs) Columns(number int) ([]string, error) {
	data, err := s.find(number)
	if err != nil || data.Columns == nil {
		return nil, err
	}
	return data.Columns(), nil
}

func (s *inputs) SourceColumns(number int) ([]string, error) {
	data, err := s.find(number)
	if err != nil || data.SourceColumns == nil {
		return s.Columns(number)
	}
	return data.SourceColumns(), nil
}

func (s *inputs) Scale(number int) ([]float64, error) {
	data, err := s.find(number)
	if err != nil || data.Scale == nil {
		return nil, err
	}
	data.scaled.Store(true)
	return data.Scale(), nil
}

// KnowsUnits reports whether the objective has asked for an input's scale, or for its values, which are scaled.
func (o *Objective) KnowsUnits(input *Input) bool {
	data := o.inputs.register(input)
	return data.scaled.Load() || data.read.Load()
}

func (s *inputs) Values(number int) (*wire.Values, error) {
	data, err := s.find(number)
	if err != nil {
		return nil, err
	}
	data.read.Store(true)
	if data.Values == nil {
		return &wire.Values{}, nil
	}
	return data.Values()
}
