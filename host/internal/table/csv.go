package table

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/host/internal/format"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/stream"
)

// What becomes of a cell that is not a feature's.
const (
	skipped int32 = -1 - iota
	blank
	kept // and below: kept-k goes to the layout's k-th other column
)

type columnKind uint8

const (
	numberColumn columnKind = iota
	wordColumn              // its first rows have few numbers or none
	levelColumn             // it is categorical whatever it holds
)

// emptyRule says what a row of empty cells is.
type emptyRule uint8

const (
	emptySkipped  emptyRule = iota // it has no target, so it is of no use
	emptyHasGaps                   // a row like any other
	emptyGetsLine                  // a row without a prediction
)

// csvPlan is what the threads that parse one table share.
type csvPlan struct {
	format.Layout
	others []Column
	// fates holds each file column's feature, or what else becomes of it.
	fates     []int32
	features  int
	reordered bool
	firstLine int
	head      []byte // the file's first lines
	// knownHeader says that the header has a name that was expected, and so is no title.
	knownHeader bool
	// kinds says what each of the file's columns is expected to hold.
	kinds     []columnKind
	emptyRows emptyRule
	survey    *survey
	// matrix says that the features' place holds a signal, whose cells may be missing.
	matrix bool
}

func (r request) openCSV(text *stream.Text) (*reader, error) {
	hints := r.hints()
	if declared, _, _ := bytes.Cut(text.Head(), []byte{'\n'}); bytes.HasPrefix(declared, []byte("sep=")) && len(bytes.TrimSuffix(declared, []byte{'\r'})) == 5 {
		hints.Delimiter = stream.Delimiter(declared[4]) // Excel's convention
		text.Skip(len(declared) + 1)
	}
	head := slices.Clone(text.Head())
	found, err := format.Sniff(text.Name, head, text.Line, hints)
	if err != nil {
		return nil, err
	}
	text.Skip(found.Start)
	plan := &csvPlan{Layout: found, head: head, firstLine: text.Line, survey: r.survey, matrix: r.isMatrix()}
	plan.knownHeader = slices.ContainsFunc(found.Names, func(name string) bool { return hints.Names[strings.ToLower(name)] })
	l, err := plan.arrange(r, text.Name)
	if err != nil {
		return nil, err
	}
	if err := plan.expect(r, text.Name, l); err != nil {
		return nil, err
	}
	sums, passed, rowNames := newTotals(l.features), 0, plan.newRowNames()
	each := func(ctx context.Context, emit func(*block) error) error {
		return parseChunks(ctx, text, plan.Cut, r.Threads, func() parser { return newCSVParser(plan, text.Name).parse }, func(b *block) error {
			sums.add(b)
			if passed += b.passed; rowNames != nil {
				rowNames.Names = append(rowNames.Names, b.rowNames...)
			}
			return emit(b)
		})
	}
	return &reader{format: formatCSV, layout: l, each: each, complete: func(t *Table) error {
		if t.RowNames = rowNames; passed > 0 {
			t.Notes = append(t.Notes, fmt.Sprintf("%s: lines among the rows that have no values or start with # are skipped: %d", t.Name, passed))
		}
		if text.LastLine > 0 {
			return nil
		}
		if err := sums.check(t.Name, plan.Layout); err != nil {
			return r.survey.broken.add([]brokenRow{{lastOfRows, err}})
		}
		return nil
	}}, nil
}

func (r request) hints() format.Hints {
	marks := map[string]byte{"comma": ',', "semicolon": ';', "tab": '\t', "pipe": '|', "space": ' ', "point": '.'}
	hints := format.Hints{
		Delimiter: stream.Delimiter(marks[r.opts.Delimiter]), Mark: marks[r.opts.Decimal], Header: r.opts.Header,
		Names: map[string]bool{}, Labels: r.labelsOnly, Skipped: r.opts.Skip > 0,
		Secondary: r.labelsOnly || r.Schema != nil && !r.Predicting,
	}
	names := slices.Concat(targetNames[:], []string{"class", "labels"}, r.opts.Target)
	columns := r.chosen()
	if r.Schema != nil {
		names, columns = append(names, r.Schema.Names...), r.Schema.Others
		hints.Features = r.Schema.Names
	}
	for _, c := range columns {
		names = append(names, c.Name)
	}
	for _, name := range names {
		hints.Names[strings.ToLower(name)] = true
	}
	return hints
}

// arrange decides the fate of every column of the file.
func (p *csvPlan) arrange(r request, file string) (layout, error) {
	var data []int // the file's columns that are neither margins nor row names
	p.fates = make([]int32, len(p.Uses))
	for j, use := range p.Uses {
		if p.fates[j] = skipped; use == format.Blank {
			p.fates[j] = blank
		} else if use == format.Data {
			data = append(data, j)
		}
	}
	h := heading{file: file, width: len(data), table: true}
	var renamed []string
	if p.Names != nil {
		h.names, renamed = distinctNames(p.Names, data)
	}
	l, err := r.arrange(h)
	if err != nil && p.Undecoded {
		return l, fault.Input("%w; its header is not UTF-8: %s", err, encodingAdvice)
	} else if err != nil {
		return l, err
	}
	for k, c := range l.others {
		if c.Role != RoleIgnore && slices.Contains(renamed, c.Name) {
			return l, fault.Input("%s has several columns named %q, so it is unclear which is the %s; rename one", file, c.Name, c.Role)
		}
		if c.Role == RoleTarget && len(r.opts.Target) == 0 && !r.labelsOnly && p.unnamed(data[c.Number-1]) {
			return l, fault.Input("%s: the last column has values but no name; give it one, or choose the target with data.target", file)
		}
		if c.Role != RoleIgnore {
			p.fates[data[c.Number-1]] = kept - int32(k)
		}
	}
	order := l.featureColumns(len(data))
	for feature, k := range order {
		if p.unnamed(data[k]) {
			return l, fault.Input("%s: column %d has values but no name; give it one, or leave it out with %s", file, data[k]+1, extended("data.ignore", r.opts.Ignore, h.names[k]))
		}
		p.fates[data[k]] = int32(feature)
	}
	p.others, p.features, p.reordered = l.others, l.features, !slices.IsSorted(order)
	l.notes = append(p.Notes, l.notes...)
	if p.matrix && p.Names == nil && slices.Contains(p.Uses, format.Blank) {
		l.notes = append(l.notes, file+": its first column is empty, and is left out; write NA in it to keep it as a column that was not observed")
	}
	if renamed != nil {
		l.notes = append(l.notes, fmt.Sprintf("%s: columns that repeat a name get .1, .2 and so on after it: %s", file, fault.List(renamed)))
	}
	return l, nil
}

// expect says what each feature's column should hold, and what an empty row is.
func (p *csvPlan) expect(r request, file string, l layout) error {
	declared, err := r.declared(file, l.source())
	p.kinds, r.survey.places = make([]columnKind, len(p.fates)), make([]int, l.features)
	for j, fate := range p.fates {
		if fate < 0 {
			continue
		}
		r.survey.places[fate] = j
		if _, isDeclared := slices.BinarySearch(declared, fate); isDeclared {
			p.kinds[j] = levelColumn
		} else if p.Text[j] && r.Schema == nil && !p.matrix {
			p.kinds[j], r.survey.hasText = wordColumn, true
		}
	}
	switch policy := r.missing(); {
	case r.Predicting && policy != MissingMean && !r.labelsOnly:
		p.emptyRows = emptyGetsLine
	case r.Predicting || p.matrix || policy != MissingRefuse && (r.Labels != "" || l.features == 0):
		p.emptyRows = emptyHasGaps // the rows' places matter
	}
	return err
}

func (p *csvPlan) unnamed(j int) bool { return p.Names != nil && p.Names[j] == "" }

// distinctNames returns the names of some columns, numbering any that come again, and lists those.
func distinctNames(all []string, columns []int) (names, repeated []string) {
	names, seen := make([]string, 0, len(columns)), make(map[string]int, len(columns))
	for k, j := range columns {
		name := all[j]
		if name == "" {
			name = strconv.Itoa(k + 1)
		}
		if seen[name] == 1 {
			repeated = append(repeated, name)
		}
		for stem := name; seen[name] > 0; seen[stem]++ {
			name = stem + "." + strconv.Itoa(seen[stem])
		}
		seen[name] = 1
		names = append(names, name)
	}
	return names, repeated
}
