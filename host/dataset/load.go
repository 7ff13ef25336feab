package dataset

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/admmhost/admmhost/host/dataset/internal/stream"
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
	if schema.Normalized {
		if err := t.NormalizeRows(); err != nil {
			return err
		}
	}
	t.Schema = schema
	return nil
}

func newRequest(src Source, opts Options) (request, error) {
	r := request{Source: src, opts: opts}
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
	}
	return r, opts.Validate()
}

func (r request) load(ctx context.Context) (*Table, error) {
	f, err := stream.Open(r.Path, r.Stdin)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	in, err := r.open(f)
	if err != nil {
		return nil, err
	}
	rows := newBuilder(f.Name, r.Share)
	t, err := r.scan(ctx, f.Name, in, rows)
	if err != nil {
		return nil, err
	}
	if t.X, err = rows.finish(t.Schema.Features); err != nil {
		return nil, err
	}
	return t, t.takeShare(r.Share, everyNth(t.TotalRows, r.Share))
}

func (r request) open(f *stream.File) (*reader, error) {
	if isIDX(f) {
		return r.openIDX(f)
	}
	return r.openText(f)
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

// sink stores the features of a file's blocks.
type sink interface {
	add(*block) error
	// shift moves every entry so far one column to the right.
	shift() error
}

// scan reads every row into the sink, and returns the table of all else.
func (r request) scan(ctx context.Context, name string, in *reader, rows sink) (*Table, error) {
	t := newTable(name, in)
	kept := t.cells.all()
	err := in.each(ctx, func(b *block) error {
		if n := in.numbering; n != nil {
			if n.guessed && b.fromZero {
				n.guessed, n.base = false, 0
				if err := rows.shift(); err != nil {
					return err
				}
			}
			n.apply(b)
		}
		if t.Rows += len(b.ends); t.Rows > maxRows {
			return fault.Input("%s has more than the limit of %d rows", name, maxRows)
		}
		for k, part := range b.cells.all() {
			kept[k].values = reserve(kept[k].values, len(part.values), b.done)
			kept[k].take(part)
		}
		return rows.add(b)
	})
	if err == nil && in.numbering != nil {
		err = r.finishNumbering(t, in.numbering)
	}
	if err != nil {
		return nil, err
	}
	return t, r.finishCells(ctx, t)
}

func newTable(name string, in *reader) *Table {
	l := in.layout
	t := &Table{Name: name, Notes: l.notes, cells: newCells(l.others)}
	t.Schema = Schema{Format: in.format, Features: l.features, Names: l.names, IndexBase: 1, Others: l.others}
	for _, c := range withRole(l.others, RoleTarget) {
		if c.Name == "" {
			c.Name = "column " + strconv.Itoa(c.Number)
		}
		t.Schema.Targets = append(t.Schema.Targets, c.Name)
	}
	return t
}

func (r request) finishNumbering(t *Table, n *numbering) error {
	t.Schema.IndexBase, t.Schema.Features = n.base, n.features()
	if r.Schema == nil && len(n.taken) > 0 && (n.taken[0] < n.base || n.taken[len(n.taken)-1] >= n.width) {
		return fault.Input("data.ignore, data.weights or data.task names an index that %s does not have; its indices are %d to %d", t.Name, n.base, n.width-1)
	}
	if r.Schema != nil && !r.labelsOnly && n.features() > n.limit {
		t.Notes = append(t.Notes, fmt.Sprintf("%s has %d features and the training file had %d; the other %d, with %d nonzero values, are ignored",
			t.Name, n.features(), n.limit, n.features()-n.limit, n.dropped))
	}
	if r.Schema != nil || r.labelsOnly {
		t.Schema.Features = n.limit
	}
	return nil
}

// finishCells adds the targets of a labels file, and checks all that goes with the rows.
func (r request) finishCells(ctx context.Context, t *Table) error {
	if t.TotalRows = t.Rows; t.Rows == 0 {
		return fault.Input("%s has no rows of data", t.Name)
	}
	if r.Labels != "" {
		if err := r.attachLabels(ctx, t); err != nil {
			return err
		}
	}
	if r.Schema != nil && !slices.ContainsFunc(t.cells.targets, func(c column) bool { return c.missing < t.Rows }) {
		t.cells.targets = nil // left empty, for the predictions
	}
	for _, c := range t.cells.all() {
		if c.missing > 0 {
			return fault.Input("%s", c.firstMissing)
		}
	}
	t.Weights = t.cells.rowWeights()
	return checkWeights(t.Name, t.Weights)
}

func (r request) attachLabels(ctx context.Context, t *Table) error {
	labels, err := request{
		Source:     Source{Path: r.Labels, Schema: r.Schema, Threads: r.Threads, Stdin: r.Stdin, Share: Share{Ranks: 1}},
		opts:       Options{Target: r.opts.Target, Decimal: r.opts.Decimal},
		labelsOnly: true,
	}.load(ctx)
	if err != nil {
		return err
	}
	if labels.Rows != t.Rows {
		return fault.Input("%s has %d rows, but its labels file %s has %d (a header there must be y, target or label)", t.Name, t.Rows, labels.Name, labels.Rows)
	}
	t.cells.targets, t.Schema.Targets = labels.cells.targets, labels.Schema.Targets
	if others := labels.Schema.Others; len(others) == 1 && others[0].Name == "" {
		t.Schema.Targets = []string{filepath.Base(labels.Name)}
	}
	t.Notes = append(t.Notes, labels.Notes...)
	return labels.Close()
}

func checkWeights(name string, weights []float64) error {
	if i := slices.IndexFunc(weights, func(w float64) bool { return w < 0 }); i >= 0 {
		return fault.Input("%s: data row %d has the negative weight %g", name, i+1, weights[i])
	}
	if weights != nil && slices.Max(weights) == 0 {
		return fault.Input("%s: every row has the weight 0", name)
	}
	return nil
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
	t.share, t.whole = share, new(t.cells)
	t.cells, t.Rows = t.whole.pick(rows), len(rows)
	t.Weights = t.cells.rowWeights()
	return nil
}
