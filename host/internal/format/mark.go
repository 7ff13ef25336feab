package format

import (
	"bytes"
	"slices"

	"github.com/admmhost/admmhost/internal/fault"
)

// chooseMark finds the decimal mark. Cells such as 1,234 are numbers under both, and settle nothing.
func (s *sniffer) chooseMark(rows []record) error {
	if s.Mark, s.Grouped = s.hints.Mark, s.hints.Mark != 0; s.Grouped {
		return nil
	}
	type place struct {
		cell         []byte
		line, column int
	}
	var points, commas int
	doubtful := map[byte]place{} // the first such cell with each mark
	for _, r := range slices.Backward(rows) {
		for j, cell := range r.cells[:min(len(r.cells), 1000)] {
			at := bytes.IndexAny(cell, ".,")
			if r.kinds[j] != numeric || at < 0 || j < len(s.Uses) && s.Uses[j] == RowNames {
				continue
			}
			switch point, comma := readings(cell); {
			case !comma:
				points++
			case !point:
				commas++
			default:
				doubtful[cell[at]] = place{cell, r.line, j + 1}
			}
		}
	}
	s.Mark = '.'
	if commas > points || points == 0 && s.Delimiter == ';' && s.width > 1 && len(doubtful) > 0 {
		s.Mark = ','
	}
	s.Grouped = (points == 0) != (commas == 0)
	switch other, found := doubtful['.'+','-s.Mark]; {
	case found && s.Grouped:
		s.note("%q on line %d is read as thousands, since other cells have %q as the decimal mark", other.cell, other.line, s.Mark)
	case found && points+commas == 0:
		return fault.Input("%s:%d: column %d: %q may be a fraction or thousands; set data.decimal to point or comma", s.file, other.line, other.column, other.cell)
	}
	return nil
}

// areNumbers reports whether each whole line is one number.
func (s *sniffer) areNumbers(rows []record, d Dialect) bool {
	return !slices.ContainsFunc(rows, func(r record) bool {
		_, ok := d.Number(s.text(r))
		return !ok
	})
}

// checkPairs refuses a table without a header that may be one column with decimal commas as well
// as two of integers.
func (s *sniffer) checkPairs(top int) error {
	rows := s.records[top:]
	if s.Delimiter != ',' || s.width != 2 || s.hints.Delimiter != 0 || !s.areNumbers(rows, Dialect{Mark: ','}) {
		return nil
	}
	headed := top > 0 && !rows[0].afterBlank && !s.records[top-1].hashed && s.records[top-1].width == 1
	if headed || slices.ContainsFunc(rows, func(r record) bool {
		return len(r.cells) == 2 && len(r.cells[1]) > 1 && r.cells[1][0] == '0' || string(r.cells[0]) == "-0"
	}) {
		return fault.Input("%s:%d: %.40q may be one number or two; set data.decimal=comma for one, or data.delimiter=comma for two", s.file, rows[0].line, s.text(rows[0]))
	}
	return nil
}
