package fitting

import (
	"cmp"
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/admmhost/admmhost/host/internal/objective"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/wire"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
)

// Sample is a session's training rows, or some of them, with the preprocessing fitted to those rows
// alone. Its methods are safe for concurrent use.
type Sample struct {
	Table *table.Table

	session      *Session
	rows         []int32      // of the session's, where Table is a copy of those
	absent       []int32      // the session's rows that have weight 0 in Table, which shares the others
	allRows      *table.Table // the session's, with this sample's means in their gaps
	restore      func()       // puts the session's means back, or is nil
	shown        objective.Input
	targets      []float64 // the session's, as the objective sees them
	all, used    func() *columns
	memory       int                 // the bytes left for a solve
	onDisk       bool                // the matrix does not fit in memory
	classWeights *table.ClassWeights // those in Table.Weights, or nil

	mu        sync.Mutex
	encodings map[targetKind]*table.Targets
	signals   map[matrixKey]*matrixSignal
	graph     []linop.Edge // the last that was estimated
	screened  atomic.Bool  // some task will want a quantized copy
	rereading atomic.Int64 // nanoseconds spent reading the file again, which are not solve time
}

func wholeSample(session *Session, data *table.Table) (*Sample, error) {
	if data == nil {
		return &Sample{session: session}, nil
	}
	classWeights, err := table.NewClassWeights(data, session.Config.Data)
	if err != nil {
		return nil, err
	}
	targets, classes := rawTargets(data.OfAllShares())
	if len(session.Config.Data.Positive) > 0 {
		classes = 2
	}
	s := newSample(session, classWeights.Weigh(data), objective.Input{
		Rows: data.TotalRows, Features: data.Schema.Features, Outputs: len(data.Schema.Targets), Classes: classes,
		Columns: data.Schema.FeatureNames, SourceColumns: data.Schema.SourceNames,
	})
	if s.targets, s.classWeights = targets, classWeights; data.Schema.Matrix != nil {
		s.showMatrix()
	}
	return s, nil
}

// Subset copies some of the training rows; there must be data. Its classes and tasks are those of all
// the rows. Held-out rows need no Sample: Train.Table.Subset serves Evaluate.
func (s *Session) Subset(rows []int32) *Sample {
	classWeights := s.Train.classWeights.On(rows)
	all := s.Train.Table
	if all.HasGaps() {
		all = all.FilledWith(all.MeansOf(rows))
	}
	sample := newSample(s, classWeights.Weigh(all.Subset(rows)), s.Train.shown)
	sample.allRows = all
	sample.rows, sample.shown.Rows, sample.classWeights = rows, len(rows), classWeights
	sample.memory = max(s.Train.memory-sample.Table.Bytes(), s.Train.memory/16)
	return sample
}

// Without is the Subset of all but some rows, which rise, as for a fold. The solver takes a row of weight 0
// as absent, so it copies nothing unless there are gaps to fill. Close it.
func (s *Session) Without(rows []int32) *Sample { return s.without(rows, false) }

// OnlyWithout is Without for a sample that is the only one in use until it is closed. It can then fill
// the gaps of the session's own matrix.
func (s *Session) OnlyWithout(rows []int32) *Sample { return s.without(rows, true) }

func (s *Session) without(rows []int32, only bool) *Sample {
	classWeights := s.Train.classWeights
	if classWeights != nil {
		classWeights = classWeights.On(Others(rows, s.Train.Rows()))
	}
	all := s.Train.Table
	var restore func()
	if all.HasGaps() {
		if means := all.MeansOf(Others(rows, all.Rows)); only {
			all, restore = all.Refill(means)
		} else {
			all = all.FilledWith(means)
		}
	}
	sample := newSample(s, table.Without(classWeights.Weigh(all), rows), s.Train.shown)
	sample.allRows, sample.restore = all, restore
	sample.absent, sample.shown.Rows, sample.classWeights = rows, s.Train.Rows()-len(rows), classWeights
	sample.memory, sample.onDisk = s.Train.memory, s.Train.onDisk
	return sample
}

// Close frees what the session keeps for a sample, whose tasks must not be used again.
func (s *Sample) Close() {
	if s.session.objective.Forget(&s.shown); s.restore != nil {
		s.restore()
	}
}

func newSample(session *Session, data *table.Table, shown objective.Input) *Sample {
	s := &Sample{Table: data, allRows: data, session: session, shown: shown, encodings: map[targetKind]*table.Targets{}}
	s.all = sync.OnceValue(func() *columns { return s.measure(data.X, nil) })
	s.used = sync.OnceValue(s.findUsed)
	s.shown.Values, s.shown.Scale = s.values, func() []float64 { return s.all().scale }
	if data.X != nil {
		s.shown.Correlation = func(ctx context.Context) ([]float64, error) {
			correlation, err := s.correlation(ctx)
			return correlation, cmp.Or(session.job.Err(), err)
		}
	}
	s.shown.Estimated = func(edges []linop.Edge) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.graph = append([]linop.Edge{}, edges...)
	}
	return s
}

// values gives the sample's own rows, and no others, to an objective that reads them.
func (s *Sample) values() (*wire.Values, error) {
	whole, data, rows := s.session.Train, s.Table, s.rows
	if s.absent != nil {
		rows = Others(s.absent, data.Rows)
		data = s.allRows.Subset(rows)
	}
	values := &wire.Values{X: data.X, Scale: s.all().scale, Y: whole.targets, Weights: s.classWeights.Weigh(data.OfAllShares()).Weights}
	if rows != nil {
		values.Y = table.Pick(whole.targets, s.shown.Outputs, rows)
	}
	if data.Rows < data.TotalRows { // every rank must define the same problem
		all, err := s.session.data.whole()
		if err != nil {
			return nil, err
		}
		values.X = all.X
	}
	return values, nil
}

// Others lists the rows below count that a rising list lacks.
func Others(rows []int32, count int) []int32 {
	others := make([]int32, 0, count-len(rows))
	for i := range int32(count) {
		if len(rows) > 0 && rows[0] == i {
			rows = rows[1:]
		} else {
			others = append(others, i)
		}
	}
	return others
}

// rawTargets gives the targets before any loss is known, and counts them if they may be labels.
// Where they fit no encoding, encoded will say why.
func rawTargets(data *table.Table) (values []float64, classes int) {
	if numbers, err := data.Encode(loss.Numbers, table.Options{}); err == nil {
		return numbers.Y, countWhole(numbers.Y)
	}
	for _, kind := range []loss.Targets{loss.TwoClasses, loss.Classes} {
		if labels, err := data.Encode(kind, table.Options{}); err == nil {
			for _, class := range labels.Class {
				values = append(values, float64(class))
			}
			return values, len(labels.Schema.Encoding.Classes)
		}
	}
	return nil, 0
}

// countWhole counts the distinct values if they are few enough whole numbers, and else gives 0.
func countWhole(values []float64) int {
	seen := map[float64]struct{}{}
	for _, y := range values {
		if y != math.Trunc(y) || len(seen) > table.MaxClasses {
			return 0
		}
		if _, ok := seen[y]; !ok {
			seen[y] = struct{}{}
		}
	}
	return len(seen)
}

// Rows counts the sample's rows, over all ranks.
func (s *Sample) Rows() int { return s.shown.Rows }

// input gives the sample as the objective sees it.
func (s *Sample) input() *objective.Input {
	if s.Table == nil {
		return nil
	}
	if s.session.job != nil {
		s.all() // the ranks add up the moments together, which a request from an objective cannot wait for
	}
	return &s.shown
}

// encoded gives the targets as a kind of loss takes them.
func (s *Sample) encoded(kind targetKind) (targets *table.Targets, err error) {
	if s.absent != nil {
		return s.session.Train.encoded(kind)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if targets, ok := s.encodings[kind]; ok {
		return targets, nil
	}
	var schema table.Schema
	if whole := s.session.Train; s == whole {
		schema, err = s.Table.SchemaFor(kind.Targets, s.session.Config.Data)
	} else if targets, err = whole.encoded(kind); err == nil {
		schema = targets.Schema
	}
	if err != nil {
		return nil, err
	}
	encode := s.Table.EncodeAs
	if kind.onlyClasses {
		encode = s.Table.EncodeClassesAs
	}
	if targets, err = encode(schema); err == nil {
		s.encodings[kind] = targets
	}
	return targets, err
}

// targetKind is how a problem takes its targets. Softmax on features needs no number for each row and class.
type targetKind struct {
	loss.Targets
	onlyClasses bool
}

// correlation is that of the columns as they were read, before the rows were normalised.
func (s *Sample) correlation(ctx context.Context) ([]float64, error) {
	if s.session.data.unscaled == nil {
		return s.Table.Correlation(ctx)
	}
	began := time.Now()
	data, err := s.session.data.unscaled(ctx)
	s.rereading.Add(int64(time.Since(began)))
	if err != nil {
		return nil, err
	}
	if whole := s.session.Train.Table; data.Rows != whole.Rows || data.Schema.Features != whole.Schema.Features {
		return nil, fault.Input("%s changed during the run", data.Name)
	}
	if data = data.FilledWith(s.Table.Schema.Means); s.rows != nil {
		data = data.Subset(s.rows)
	}
	if data = s.classWeights.Weigh(data); s.absent != nil {
		data = table.Without(data, s.absent)
	}
	return data.Correlation(ctx)
}

// Graph gives the last feature graph that was estimated from the sample, or nil if none was.
func (s *Sample) Graph() []linop.Edge {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.graph
}
