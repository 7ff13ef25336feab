package table

import (
	"math"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/internal/fault"
)

// offsetColumn reads data.offset: a column, or log(column).
func offsetColumn(setting string) Column {
	if inner, ok := strings.CutPrefix(setting, "log("); ok && strings.HasSuffix(inner, ")") {
		return Column{Name: inner[:len(inner)-1], Role: RoleOffset, Log: true}
	}
	return Column{Name: setting, Role: RoleOffset}
}

// takeLogOfOffsets turns exposures into offsets, if the schema says so.
func (t *Table) takeLogOfOffsets(schema Schema, s *survey) error {
	if !slices.ContainsFunc(schema.Others, func(c Column) bool { return c.Log }) {
		return nil
	}
	for i, exposure := range t.Offsets {
		_, isEmpty := slices.BinarySearch(s.empty, int32(i))
		_, isGap := slices.BinarySearch(t.cells.offset.gaps, int32(i))
		switch {
		case exposure > 0:
			t.Offsets[i] = math.Log(exposure)
		case isEmpty || isGap || t.weight(i) == 0 && !s.predicting:
			t.Offsets[i] = 0
		default:
			return fault.Input("%s: data row %d has the exposure %g, and data.offset takes its logarithm, so it must be above 0; remove the row", t.Name, i+1, exposure)
		}
	}
	return nil
}
