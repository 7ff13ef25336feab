package experiment

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/checkpoint"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/internal/identity"
	"github.com/admmhost/admmhost/host/internal/outdir"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/fault"
)

// series is one walk over the grid, as far as it has come: a path, or a fold. F is what is kept of a fit.
type series[F any] struct {
	Fits []F
	At   position
}

// progress is what a study's checkpoint holds. The names of its fields, at any depth, are part of the format.
type progress[F any] struct {
	Values []float64 // of all the axes
	Series []series[F]
}

// keeper holds a study's finished fits, and saves them now and then. Its methods are safe for concurrent use.
type keeper[F any] struct {
	study    *Study
	command  string
	dir      *outdir.Dir // nil where nothing is saved
	meter    *report.Meter
	config   string
	identity func() (checkpoint.Identity, error)

	mu       sync.Mutex
	progress progress[F]
	schedule *fitting.Schedule
	warned   bool
}

// newKeeper starts so many series afresh, or from a checkpoint, which it refuses if it is another study's.
func newKeeper[F any](s *Study, command string, count int, dir *outdir.Dir, meter *report.Meter, from *checkpoint.Checkpoint) (*keeper[F], error) {
	k := &keeper[F]{study: s, command: command, dir: dir, meter: meter, schedule: s.session.Schedule()}
	k.progress.Series = make([]series[F], count)
	for _, axis := range s.Axes {
		k.progress.Values = append(k.progress.Values, axis.Values...)
	}
	if dir == nil && from == nil {
		return k, nil
	}
	cfg, err := s.config()
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	if err := cfg.WriteYAML(&text); err != nil {
		return nil, err
	}
	k.config, k.identity = text.String(), s.identify(identity.OfStudy(cfg, s.grid.Task.Params))
	if from == nil {
		return k, nil
	}
	return k, k.restore(from)
}

// identify reads the data only when the function is called, which a short study never does.
func (s *Study) identify(id checkpoint.Identity) func() (checkpoint.Identity, error) {
	data := s.session.Train.Table
	complete := sync.OnceValues(func() (checkpoint.Identity, error) {
		if data != nil {
			id.Contents["data.train"] = data.Fingerprint()
		}
		return id, s.session.CheckData()
	})
	if data != nil && data.HasGaps() {
		_, _ = complete() // before a fold fills them with its own means
	}
	return complete
}

func (k *keeper[F]) restore(from *checkpoint.Checkpoint) error {
	id, err := k.identity()
	if err == nil {
		err = from.Check(id, 1)
	}
	if err != nil {
		return err
	}
	var saved progress[F]
	if err := gob.NewDecoder(bytes.NewReader(from.Fits)).Decode(&saved); err != nil {
		return fault.Input("%s is damaged: %w", from.Path, err)
	}
	// Other threads, or another processor, round the first value differently.
	isNear := func(a, b float64) bool { return scalar.EqualWithinRel(a, b, 1e-6) }
	if len(saved.Series) != len(k.progress.Series) || !slices.EqualFunc(saved.Values, k.progress.Values, isNear) {
		return fault.Input("%s was made with other values of params.%s; undo any change, or start again without --resume", from.Path, k.study.Axes[0].Name)
	}
	k.progress = saved
	resumed := 0
	for _, s := range saved.Series {
		resumed += len(s.Fits)
	}
	k.study.Notes = append(k.study.Notes, fmt.Sprintf("%d of the fits come from the checkpoint", resumed))
	return nil
}

// series gives the i-th series so far.
func (k *keeper[F]) series(i int) series[F] {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.progress.Series[i]
}

// add records the next fit of a series, and where the series goes on.
func (k *keeper[F]) add(i int, fit F, next position) {
	k.mu.Lock()
	defer k.mu.Unlock()
	s := &k.progress.Series[i]
	s.Fits, s.At = append(s.Fits, fit), next
	if k.dir == nil || !k.schedule.Due() {
		return
	}
	write := k.writer()
	if write == nil {
		return
	}
	// The study is worth more than its checkpoint, and the disk may have room again later.
	if err := k.dir.WriteCheckpoint(write); err != nil && !k.warned {
		k.warned = true
		fmt.Fprintf(k.meter, "%v; the %s goes on\n", err, k.command)
	}
	k.schedule.Advance()
}

// writer gives what writes the checkpoint, or nil if the data have changed. No fit may be added until it is done.
func (k *keeper[F]) writer() func(io.Writer) error {
	id, err := k.identity()
	if err != nil {
		return nil
	}
	return func(out io.Writer) error {
		var fits bytes.Buffer
		if err := gob.NewEncoder(&fits).Encode(k.progress); err != nil {
			return err
		}
		saved := checkpoint.Checkpoint{Command: k.command, Config: k.config, Identity: id, Fits: fits.Bytes(), Ranks: []map[string][]float64{{}}}
		return saved.Write(out)
	}
}

// end records how the work ended, and saves what there is. An interruption is no error.
func (k *keeper[F]) end(ctx context.Context, err error, files func() []outdir.File) error {
	s := k.study
	if err = s.conclude(ctx, err); k.dir != nil {
		err = errors.Join(err, k.save(files()))
	}
	if err != nil {
		s.Error = err.Error()
	}
	return err
}

// save writes the result. An unfinished one has a checkpoint, and replaces no earlier result.
func (k *keeper[F]) save(files []outdir.File) error {
	s, out := k.study, k.dir.Path()
	var write func(io.Writer) error
	unfinished := s.Status == solver.Interrupted || s.Status == host.Failed
	if unfinished {
		write = k.writer()
	}
	if write != nil {
		if err := k.dir.WriteCheckpoint(write); err != nil {
			return err
		}
		s.Notes = append(s.Notes, fmt.Sprintf("admmhost %s --resume %s goes on from the checkpoint", k.command, out))
	}
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
	}
	if unfinished && k.dir.HoldsResult() {
		out = filepath.Join(out, unfinishedFolder)
	} else if write != nil {
		files = append(files, outdir.File{Name: outdir.Checkpoint, Write: write})
	}
	dir, err := outdir.Open(out, names, s.inputs())
	if err == nil {
		err = dir.Write(files)
	}
	if err == nil {
		s.Out = out
	}
	return err
}
