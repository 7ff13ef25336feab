package table

import (
	"bytes"
	"context"
	"slices"
	"strconv"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/number"
	"github.com/admmhost/admmhost/internal/stream"
)

const qid = "qid"

// looksLikeLIBSVM reports whether the first lines are a label and then index:value pairs.
func looksLikeLIBSVM(head []byte) bool {
	const enough = 256
	others, doubtful := 0, 0
	for line := range bytes.Lines(head) {
		line, _, _ = bytes.Cut(line[:min(len(line), enough)], []byte{'#'})
		fields := bytes.Fields(line)
		if len(line) == enough && len(fields) > 2 {
			fields = fields[:len(fields)-1] // it may be cut short
		}
		switch {
		case len(fields) == 0:
		case isPair(fields[min(1, len(fields)-1)]) && !hasBareField(fields):
			// One such line may be a title with a time of day.
			_, numeric := number.Parse(fields[0], '.')
			if doubtful++; numeric || len(fields) != 2 || isPair(fields[0]) || doubtful > 1 && others == 0 {
				return true
			}
		case len(fields) > 1 || bytes.ContainsAny(line, ",;"): // a row with only a label says nothing
			if others++; others == 4 {
				return false
			}
		}
	}
	return doubtful > 0 && others == 0
}

// hasBareField finds a line that goes on as a table's row after some times of day.
func hasBareField(fields [][]byte) bool {
	return slices.ContainsFunc(fields[min(2, len(fields)):], func(field []byte) bool { return !slices.Contains(field, ':') })
}

func isPair(field []byte) bool {
	index, value, found := bytes.Cut(field, []byte{':'})
	_, isNumber := number.Parse(value, '.')
	return found && (string(index) == qid || isNumber && len(index) > 0 && len(bytes.Trim(index, "0123456789")) == 0)
}

func (r request) openLIBSVM(text *stream.Text) (*reader, error) {
	others, err := r.libsvmColumns(text.Name)
	if err != nil {
		return nil, err
	}
	n := newNumbering(0, 1, others, r.featureLimit())
	switch {
	case r.Schema != nil && r.Schema.Format == formatLIBSVM:
		n.base = r.Schema.IndexBase
	case r.opts.ZeroBased || bytes.Contains(text.Head(), []byte("# Column indices are zero-based")):
		n.base = 0
	default:
		n.guessed = true
	}
	lowest := n.base
	if n.guessed {
		lowest = 0
	}
	newParser := func() parser {
		p := &libsvmParser{lowest: lowest}
		p.file, p.block.cells = text.Name, newCells(others)
		for k, home := range p.block.cells.homes(others) {
			if c := others[k]; c.Number == besideMatrix && c.Role == RoleTarget {
				p.label = home
			} else if c.Number == besideMatrix && home != nil {
				p.query = home
			}
		}
		return p.parse
	}
	return &reader{format: formatLIBSVM, layout: layout{others: others}, numbering: n, each: func(ctx context.Context, emit func(*block) error) error {
		return parseChunks(ctx, text, stream.LastLineEnd, r.Threads, newParser, emit)
	}}, nil
}

// libsvmColumns gives roles to the label, to qid, and to the indices that the options name.
func (r request) libsvmColumns(file string) ([]Column, error) {
	var others []Column
	if r.Labels == "" {
		others = []Column{{Name: "label", Number: besideMatrix, Role: RoleTarget}}
	}
	if r.Schema != nil {
		for _, c := range r.Schema.Others {
			if r.Schema.Format == formatLIBSVM && c.Role != RoleTarget {
				others = append(others, c)
			} else if c.Role == RoleTask {
				others = append(others, Column{Name: qid, Number: besideMatrix, Role: RoleTask})
			}
		}
		return others, nil
	}
	given := map[int]bool{}
	for _, c := range r.chosen() {
		index, err := strconv.Atoi(c.Name)
		switch {
		case c.Role == RoleTarget && c.Name == "label", c.Role == RoleIgnore && c.Name == qid:
		case c.Role == RoleTarget:
			return nil, fault.Input("data.target: the target of a LIBSVM file such as %s is the label that starts each line", file)
		case c.Name == qid && given[besideMatrix]:
			return nil, fault.Input("%s: the qid of %s is given twice", c.Role.key(), file)
		case c.Name == qid && !c.Role.isNumeric():
			others, given[besideMatrix] = append(others, Column{Name: qid, Number: besideMatrix, Role: c.Role}), true
		case err != nil || index < 0:
			return nil, fault.Input("%s: %s has no column %q; in a LIBSVM file, give a feature's index (or qid, for data.task or cv.column)", c.Role.key(), file, c.Name)
		case given[index]:
			return nil, fault.Input("%s: index %d of %s is given twice", c.Role.key(), index, file)
		default:
			others, given[index] = append(others, Column{Number: index, Role: c.Role, Log: c.Log}), true
		}
	}
	return others, nil
}
