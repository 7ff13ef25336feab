package python

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/internal/fault"
)

// savedModel is a model as Python keeps it: the content of its files.
type savedModel struct {
	Header  json.RawMessage `json:"header"`
	Weights *array          `json:"weights"`
	X1      *array          `json:"x1"`
	Dual    *array          `json:"dual"`
}

func (e *exchange) attachModel(m *model.Model) (*savedModel, error) {
	var header bytes.Buffer
	err := m.WriteHeader(&header)
	part := func(values []float64) *array { return attach(&e.out, values, len(values)/m.Outputs, m.Outputs) }
	return &savedModel{Header: header.Bytes(), Weights: part(m.Weights), X1: part(m.X1), Dual: part(m.Dual)}, err
}

func (s *savedModel) open(p *payload) (*model.Model, error) {
	m, err := model.ParseHeader(s.Header)
	if err != nil {
		return nil, fault.Input("the model cannot be read: %w", err)
	}
	m.Weights, m.X1, m.Dual = view[float64](p, s.Weights), view[float64](p, s.X1), view[float64](p, s.Dual)
	if len(m.Weights) != m.Rows*m.Outputs {
		return nil, cmp.Or(p.err, fault.Input("the model has %d weights, and needs %d by %d", len(m.Weights), m.Rows, m.Outputs))
	}
	return m, p.err
}

// predicted is the reply to predict. Each array has a row a row of the data.
type predicted struct {
	Margins       *array `json:"margins"`
	Values        *array `json:"values"`
	Probabilities *array `json:"probabilities"`
	// Classes are places among the model's, or -1 for a row that could not be predicted.
	Classes *array   `json:"classes"`
	Notes   []string `json:"notes"`
	// CIndex is given for a Cox model, if the data have targets.
	CIndex *float64 `json:"c_index,omitempty"`
}

func (e *exchange) predict() (*predicted, error) {
	m, err := e.Model.open(e.in)
	if err == nil {
		err = m.CanPredict()
	}
	if err != nil {
		return nil, err
	}
	data, err := e.Data.memory(e.in)
	if err != nil {
		return nil, err
	}
	rows, err := table.FromMemory(data, &m.Schema)
	if err != nil {
		return nil, err
	}
	p, err := m.Predict(rows, e.Threads)
	if err != nil {
		return nil, err
	}
	byRow := func(values []float64) *array {
		if values == nil {
			return nil
		}
		return attach(&e.out, values, p.Rows, len(values)/p.Rows)
	}
	reply := &predicted{Margins: byRow(p.Margins), Values: byRow(p.Values), Probabilities: byRow(p.Probabilities), CIndex: p.Metrics.CIndex}
	// Notes become warnings, and the model was asked to fill in gaps.
	reply.Notes = slices.DeleteFunc(p.Notes, func(note string) bool { return strings.Contains(note, table.FilledNote) })
	if p.Labels != nil {
		reply.Classes = attach(&e.out, placesOf(p), p.Rows, len(p.Labels)/p.Rows)
	}
	return reply, nil
}

func placesOf(p *model.Prediction) []int {
	place := map[string]int{}
	for k, label := range p.Model.Schema.Encoding.Classes {
		place[label] = k
	}
	places, width := make([]int, len(p.Labels)), len(p.Labels)/p.Rows
	for i, label := range p.Labels {
		places[i] = place[label]
	}
	for _, row := range p.Unpredicted {
		for k := range width {
			places[int(row)*width+k] = -1
		}
	}
	return places
}

func (e *exchange) save() error {
	m, err := e.Model.open(e.in)
	if err != nil {
		return err
	}
	return m.Save(e.Folder)
}

// loaded is the reply to load. Columns names the columns that the model predicts from.
type loaded struct {
	Model   *savedModel `json:"model"`
	Columns []string    `json:"columns"`
}

func (e *exchange) load() (l *loaded, err error) {
	m, err := model.Load(e.Folder)
	if err != nil {
		return nil, err
	}
	l = &loaded{Columns: slices.Compact(slices.Clone(m.Schema.SourceNames()))}
	l.Model, err = e.attachModel(m)
	return l, err
}
