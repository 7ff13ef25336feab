package table

import (
	"context"
	"fmt"
	"runtime"

	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/fault"
)

// request is one file to read.
type request struct {
	Source
	opts Options
	// labelsOnly says that the file is that of data.labels.
	labelsOnly bool
	// targetsBeside says that the file has its targets apart from its matrix, as an npz does.
	targetsBeside bool
	// trained is the Source's Schema as given. That in the request describes the file's own columns.
	trained *Schema
	held    *resources
	survey  *survey
}

// Load reads a data set. The format and the compression are told from the content. Of the options
// it reads those on columns and on how text is written; the paths come from src.
func Load(ctx context.Context, src Source, opts Options) (*Table, error) {
	r, err := newRequest(src, opts)
	if err != nil {
		return nil, err
	}
	t, err := r.load(ctx)
	if err != nil || src.Schema == nil {
		return t, err
	}
	if err := t.adopt(*src.Schema); err != nil {
		_ = t.Close() // the first error matters
		return nil, err
	}
	return t, nil
}

// adopt prepares the rows as the training rows were.
func (t *Table) adopt(schema Schema) error {
	if t.Schema.Normalized && !schema.Normalized {
		return fault.Input("%s was converted with data.normalize=rows, and the training rows were not normalised", t.Name)
	}
	if has := t.Offsets != nil; has && !schema.HasOffset() {
		return fault.Input("%s has offsets, and the training data had none", t.Name)
	} else if !has && schema.HasOffset() {
		return fault.Input("%s has no column of offsets, which the model adds to each margin; give it one, of zeros if need be", t.Name)
	}
	if t.gaps != nil && schema.Means == nil {
		return fault.Input("%s was converted with data.missing=mean, and the model has no means; give the file that it was converted from", t.Name)
	}
	if schema.Normalized {
		if err := t.NormalizeRows(); err != nil {
			return err
		}
	}
	t.Schema = schema
	return nil
}

func newRequest(src Source, opts Options) (request, error) {
	r := request{Source: src, opts: opts, held: &resources{}, survey: newSurvey(src.Predicting)}
	if r.Threads <= 0 {
		r.Threads = runtime.GOMAXPROCS(0)
	}
	r.Threads = min(r.Threads, 16) // more would only wait for their turn to read
	r.Share.Ranks = max(1, r.Share.Ranks)
	switch {
	case src.Path == "":
		return r, fault.Input("no data: give --data FILE, or set data.train")
	case r.Share.Rank < 0 || r.Share.Rank >= r.Share.Ranks:
		return r, fmt.Errorf("rank %d is not one of %d", r.Share.Rank, r.Share.Ranks)
	case src.Schema != nil:
		if err := src.Schema.Validate(); err != nil {
			return r, err
		}
		r.trained, r.Schema = src.Schema, new(src.Schema.source())
		r.Schema.Others = ignoring(RoleSplit, r.Schema.Others) // only training rows are divided into folds
	}
	return r, opts.Validate()
}

func (r request) load(ctx context.Context) (_ *Table, err error) {
	defer r.held.finish(&err)
	defer array.Guard()(&err)
	in, err := r.open()
	if err != nil {
		return nil, err
	}
	if r.isMatrix() || in.format == formatPNG {
		return r.loadMatrix(ctx, in)
	}
	if in.view != nil && !r.mayRecode(in) {
		return r.mapTable(ctx, in)
	}
	held := r.Share
	if r.fitsColumns(in) {
		held = Share{Ranks: 1} // every rank must find the same levels and means
	}
	t, err := r.build(ctx, in, held)
	if err != nil {
		return nil, err
	}
	own := everyNth(t.TotalRows, r.Share)
	if held.Ranks < r.Share.Ranks {
		t.X = CopyRows(t.X, own)
	}
	return t, t.takeShare(r.Share, own)
}

// build reads a share of the rows into memory, as features.
func (r request) build(ctx context.Context, in *reader, share Share) (*Table, error) {
	rows := newBuilder(in.name, share)
	t, err := r.scan(ctx, in, rows)
	if err != nil {
		return nil, err
	}
	if t.X, err = rows.finish(t.Schema.Features); err != nil || r.labelsOnly {
		return t, err
	}
	if in.converted {
		return t, r.keepRows(t)
	}
	c, err := r.newCoder(t, t.X)
	if c != nil {
		t.X, err = c.matrix(ctx)
	}
	return t, err
}

// sourceSchema describes the columns of a table's file, while the table still has those.
func (r request) sourceSchema(t *Table) Schema {
	if r.Schema != nil {
		return *r.Schema
	}
	return t.Schema
}

func (r request) featureLimit() int {
	switch {
	case r.labelsOnly:
		return 0
	case r.Schema != nil:
		return r.Schema.Features
	}
	return MaxFeatures + 1
}

// everyNth lists a share's rows, dealt out in turn, or returns nil for all rows.
func everyNth(total int, share Share) []int32 {
	if share.Ranks == 1 {
		return nil
	}
	rows := make([]int32, 0, total/share.Ranks+1)
	for i := share.Rank; i < total; i += share.Ranks {
		rows = append(rows, int32(i))
	}
	return rows
}

// takeShare narrows the cells to the rows that X holds. A signal is never divided.
func (t *Table) takeShare(share Share, rows []int32) error {
	if share.Ranks == 1 || t.X == nil {
		return nil
	}
	if t.TotalRows < share.Ranks {
		return fault.Input("%s has %d rows, fewer than the %d ranks", t.Name, t.TotalRows, share.Ranks)
	}
	t.share, t.whole, t.gaps = share, new(t.cells), nil // only folds fill gaps again, and they have all the rows
	t.setCells(t.whole.pick(rows))
	t.Rows = len(rows)
	return nil
}
