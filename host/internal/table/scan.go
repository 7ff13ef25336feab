package table

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/admmhost/admmhost/internal/fault"
)

// sink stores the features of a file's blocks.
type sink interface {
	add(*block) error
	// shift moves every entry so far one column to the right.
	shift() error
}

// scan reads every row into the sink, and returns the table of all else.
func (r request) scan(ctx context.Context, in *reader, rows sink) (*Table, error) {
	t := newTable(in)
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
		if b.hasNaN {
			for _, c := range (&Table{Schema: t.Schema, cells: b.cells}).namedCells() {
				c.markNaNs(t.Name, c.name, t.Rows)
			}
			b.hasNaN = !r.isMatrix() && in.format != formatPNG // those keep theirs, as unobserved cells
		}
		if err := r.survey.add(b, r.Schema == nil); err != nil {
			return err
		}
		if t.Rows += len(b.ends); t.Rows > maxRows {
			return fault.Input("%s has more than the limit of %d rows", t.Name, maxRows)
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
	return t, r.finishCells(ctx, t, in)
}

func newTable(in *reader) *Table {
	l := in.layout
	t := &Table{Name: in.name, Notes: l.notes, cells: newCells(l.others), Schema: l.source()}
	t.Schema.Format = in.format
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
		return fault.Input("a key such as data.ignore or data.weights names an index that %s does not have; its indices are %d to %d", t.Name, n.base, n.width-1)
	}
	if r.Schema != nil && !r.labelsOnly && n.features() > n.limit {
		t.Notes = append(t.Notes, fmt.Sprintf("%s has %d features and the training file had %d; the other %d, with %d nonzero values, are ignored",
			t.Name, n.features(), n.limit, n.features()-n.limit, n.dropped))
	}
	return nil
}

// finishCells adds the targets of a labels file, and checks all that goes with the rows.
func (r request) finishCells(ctx context.Context, t *Table, in *reader) error {
	if in.complete != nil {
		if err := in.complete(t); err != nil {
			return err
		}
	}
	if in.converted && r.trained != nil {
		t.Schema.Features = r.trained.Features
	} else if r.Schema != nil || r.labelsOnly {
		t.Schema.Features = r.featureLimit()
	}
	if t.TotalRows = t.Rows; t.Rows == 0 {
		return fault.Input("%s has no rows of data", t.Name)
	}
	if r.Labels != "" {
		if err := r.attachLabels(ctx, t); err != nil {
			return err
		}
	}
	if r.labelsOnly { // the file that it belongs to does the rest
		return refusal(r.survey.broken.lines(), "")
	}
	if !in.converted { // a folder's features are no longer the file's columns
		declared, err := r.declared(t.Name, t.Schema)
		if err != nil {
			return err
		}
		r.survey.finish(declared, r.trained)
	} else {
		r.opts.Missing = MissingRefuse // of the labels beside it, since its rows cannot be dropped
	}
	t.Notes = append(t.Notes, r.survey.judgeIDs(t)...)
	r.findCellGaps(t)
	if err := r.checkFile(t); err != nil {
		return err
	}
	for _, c := range t.cells.all() {
		if !r.survey.typed {
			t.reviewWords(c)
		}
	}
	t.setCells(t.cells)
	if !in.converted && in.format != formatMemory { // those have the offsets themselves
		if err := t.takeLogOfOffsets(r.sourceSchema(t), r.survey); err != nil {
			return err
		}
	}
	return checkWeights(t.Name, t.Weights)
}

// reviewWords merges the spellings of a label, and points out what may be a mistyped number.
func (t *Table) reviewWords(c *column) {
	if pair := c.mergeSpellings(); pair != nil {
		t.Notes = append(t.Notes, fmt.Sprintf("%s: different spellings such as %s are taken as one label", t.Name, fault.List(pair)))
	}
	if c.firstWord != "" && slices.Contains(c.word, 0) {
		t.Notes = append(t.Notes, c.firstWord+" is text among numbers, and is taken as a label of its own")
	}
}

func (r request) attachLabels(ctx context.Context, t *Table) error {
	labels, err := request{
		Source:     Source{Path: r.Labels, Schema: r.Schema, Threads: r.Threads, Stdin: r.Stdin, Share: Share{Ranks: 1}, Predicting: r.Predicting},
		opts:       Options{Target: r.opts.Target, Decimal: r.opts.Decimal, Encoding: r.opts.Encoding, Missing: r.missing()},
		labelsOnly: true, held: &resources{}, survey: newSurvey(r.Predicting),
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
