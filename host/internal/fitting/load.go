package fitting

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/identity"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

// loaded is a session's data. Any of it may be nil.
type loaded struct {
	train, test *table.Table
	// unscaled gives the training table as it was before its rows were normalised.
	unscaled tableReader
	// whole gives every rank's rows, and is nil unless train is a share.
	whole func() (*table.Table, error)
	// readInPart says that the other ranks' rows were left unread, in a mapped file.
	readInPart bool
	elapsed    time.Duration
	err        error
}

func (l loaded) close() {
	for _, data := range []*table.Table{l.train, l.test} {
		if data != nil {
			_ = data.Close() // it was only read
		}
	}
}

// startLoad reads in the background, so that nobody need wait for a long file or a silent pipe
// after ctx ends. The function returned waits for the data.
func startLoad(ctx context.Context, read func(*loaded) error) (wait func() loaded) {
	done := make(chan loaded)
	go func() {
		began := time.Now()
		var l loaded
		if l.err = read(&l); l.err != nil {
			l.close()
		}
		l.elapsed = time.Since(began)
		runtime.GC() // or the solve would pay for the garbage of loading
		select {
		case done <- l:
		case <-ctx.Done():
			l.close()
		}
	}()
	return func() loaded {
		select {
		case l := <-done:
			return l
		case <-ctx.Done():
			return loaded{err: context.Cause(ctx)}
		}
	}
}

func source(cfg config.Config, env Env) table.Source {
	return table.Source{Path: cfg.Data.Train, Labels: cfg.Data.Labels, Split: cfg.CV.Column, Threads: cfg.Solver.Threads, Stdin: env.Stdin}
}

func (l *loaded) read(ctx context.Context, cfg config.Config, env Env, share table.Share) (err error) {
	defer array.Guard()(&err)
	options := cfg.Data
	if options.TestLabels != "" && options.Test == "" {
		return fault.Input("data.test_labels is set, but data.test is not")
	}
	if options.Train == "" {
		return nil // the objective may have a sum of its own
	}
	from := source(cfg, env)
	from.Share = share
	if l.train, err = table.Load(ctx, from, options); err != nil {
		return err
	}
	if l.train.Rows < l.train.TotalRows {
		l.whole = wholeFrom(context.WithoutCancel(ctx), source(cfg, env), options)
		l.readInPart = l.train.Mapped
	}
	if options.Normalize == table.NormalizeRows {
		l.unscaled = unscaledFrom(l.train, from, options)
		if err := l.train.NormalizeRows(); err != nil {
			return err
		}
	}
	if options.Test == "" {
		return nil
	}
	from.Path, from.Labels, from.Schema = options.Test, options.TestLabels, &l.train.Schema
	from.Share, options.LastLine = table.Share{}, 0
	if l.test, err = table.Load(ctx, from, options); err == nil && !l.test.HasTargets() {
		return fault.Input("%s has no targets to test on; set data.test_labels, or use admmhost predict", l.test.Name)
	}
	return err
}

// unscaledFrom reads the file again on request, since few objectives ask and a copy would double
// every run's memory. A pipe cannot be read again, so its table is copied now.
func unscaledFrom(data *table.Table, source table.Source, options table.Options) tableReader {
	if slices.ContainsFunc([]string{source.Path, source.Labels}, identity.IsPipe) {
		kept := data.Subset(kernel.RowNumbers(data.Rows))
		return func(context.Context) (*table.Table, error) { return kept, nil }
	}
	return readOnce(func(ctx context.Context) (*table.Table, error) { return table.Load(ctx, source, options) })
}

type tableReader func(ctx context.Context) (*table.Table, error)

// readOnce keeps the table but not an error, which may only be that of one caller's ctx.
func readOnce(read tableReader) tableReader {
	var mu sync.Mutex
	var kept *table.Table
	return func(ctx context.Context) (*table.Table, error) {
		mu.Lock()
		defer mu.Unlock()
		if kept != nil {
			return kept, nil
		}
		data, err := read(ctx)
		if err == nil {
			kept = data
		}
		return data, err
	}
}

// wholeFrom reads all the rows on request, for the few objectives that a share will not serve.
func wholeFrom(ctx context.Context, source table.Source, options table.Options) func() (*table.Table, error) {
	return sync.OnceValues(func() (*table.Table, error) {
		data, err := table.Load(ctx, source, options)
		if err == nil && options.Normalize == table.NormalizeRows {
			err = data.NormalizeRows()
		}
		return data, err
	})
}

// inputsOf lists the files that a config names, apart from its params.
func inputsOf(cfg config.Config) []string {
	inputs := cfg.Inputs()
	if cfg.Solver.WarmStart != "" {
		inputs = append(inputs, model.Paths(cfg.Solver.WarmStart)...)
	}
	return inputs
}
