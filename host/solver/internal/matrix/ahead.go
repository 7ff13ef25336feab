package matrix

import (
	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/kernel"
)

// ReadAhead has the disk start on the listed rows of dense data that do not fit in memory.
func (d *Design) ReadAhead(rows []int32) {
	for len(rows) > 0 && d.Source.OnDisk {
		run := 1
		for run < len(rows) && rows[run] == rows[run-1]+1 {
			run++
		}
		switch from, to := int(rows[0]), int(rows[0])+run; x := d.x.(type) {
		case *kernel.Dense:
			array.ReadAhead(x.Data[from*x.Cols : to*x.Cols])
		case *kernel.Dense32:
			array.ReadAhead(x.Data[from*x.Cols : to*x.Cols])
		}
		rows = rows[run:]
	}
}
