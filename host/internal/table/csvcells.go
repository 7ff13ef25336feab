package table

import (
	"bytes"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/admmhost/admmhost/host/internal/format"
)

// store puts the cell in column j of the row at start where it belongs.
func (p *csvParser) store(cell []byte, j, start int) error {
	switch fate := p.plan.fates[j]; {
	case fate >= 0:
		return p.storeFeature(cell, j, start)
	case fate == skipped || fate == blank && len(cell) == 0:
		return nil
	case fate == blank:
		return p.errorAt(start, "%s has no name and is empty in the first rows, but holds %.40q; fill the column in or remove it", p.columnName(j), cell)
	case p.plan.others[kept-fate].Role.isNumeric():
		return p.storeNumber(cell, j, start)
	}
	return p.storeLabel(cell, j, start)
}

// value reads a number, or TRUE or FALSE.
func (p *csvParser) value(cell []byte) (v float64, ok bool) {
	if v, ok = p.plan.Number(cell); !ok {
		v, ok = format.Truth(cell)
	}
	return v, ok
}

func (p *csvParser) storeFeature(cell []byte, j, start int) error {
	feature, kind := p.plan.fates[j], p.plan.kinds[j]
	if kind != numberColumn {
		if boxed, known := p.words.known(feature, cell); known {
			p.block.addWord(feature, boxed)
			return nil
		}
	}
	// A code stays text, with its leading zeros and all its digits.
	isCode := kind == levelColumn && len(bytes.Trim(cell, "0123456789")) == 0
	if v, ok := p.value(cell); ok && !isCode {
		p.block.add(feature, v)
		return nil
	}
	switch missing := format.IsMissing(cell); {
	case missing && p.plan.matrix:
		p.block.add(feature, math.NaN())
		return nil
	case missing:
	case !utf8.Valid(cell):
		return p.notUTF8(cell, start, p.columnName(j))
	case kind == numberColumn:
		if err := p.strayRow(cell, j, start); err != nil {
			return err
		}
	case p.repeatsHeader(cell, j) && p.isHeader(start):
		return p.headerAgain(start)
	}
	p.block.addWord(feature, p.words.value(feature, cell))
	return nil
}

// storeNumber stores a weight or an offset.
func (p *csvParser) storeNumber(cell []byte, j, start int) error {
	other := kept - p.plan.fates[j]
	home := p.homes[other]
	switch v, ok := p.value(cell); {
	case !ok && format.IsMissing(cell):
		p.addGap(home, cell, start, p.where[other])
	case !ok:
		return p.notNumber(cell, j, start)
	case v < 0 && home == p.block.cells.weights:
		return p.errorAt(start, "%s: the weight %s is negative", p.columnName(j), cell)
	default:
		home.addValue(v)
	}
	return nil
}

func (p *csvParser) storeLabel(cell []byte, j, start int) error {
	other := kept - p.plan.fates[j]
	v, isNumber := p.plan.Number(cell)
	switch {
	case !isNumber && (format.IsNumber(cell) || p.repeatsHeader(cell, j) && p.isHeader(start)):
		return p.notNumber(cell, j, start)
	case isNumber && len(cell) > 1 && (p.plan.Mark != '.' || slices.Contains(cell, ',')) && bytes.ContainsAny(cell, ".,"):
		p.homes[other].addValue(v) // its spelling would be misread elsewhere
		return nil
	}
	return p.addLabel(p.homes[other], cell, v, isNumber, start, p.where[other])
}
