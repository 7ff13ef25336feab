package format

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	logical "github.com/parquet-go/parquet-go/format"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/stream"
)

// ParquetMagic starts a Parquet file.
const ParquetMagic = "PAR1"

// Parquet is a table in Apache Parquet.
type Parquet struct {
	Rows int
	// Columns are in the order of pandas' to_csv: a named index comes first. One without a name is left out.
	Columns []*ParquetColumn
	Notes   []string
}

// ParquetColumn reads one column from its first row on.
type ParquetColumn struct {
	Name string
	// IsText holds for strings, dates and times, and IsCategory for what pandas had as a category.
	IsText, IsCategory bool
	// Unreadable names the column's type if it is neither numbers nor text, such as a list.
	Unreadable string

	file   string
	decode decoder
	chunks []parquet.ColumnChunk // those not yet begun
	values parquet.ColumnChunkValueReader
}

// OpenParquet reads a file's footer. Each column gives hold its release.
func OpenParquet(f *stream.File, hold func(release func() error)) (p *Parquet, err error) {
	content, size, err := f.Whole()
	if err != nil {
		return nil, err
	}
	defer blameFile(f.Name, &err)
	file, err := parquet.OpenFile(content, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, err
	}
	p = &Parquet{Rows: int(file.NumRows())}
	index, categories := pandasColumns(file)
	var first []*ParquetColumn
	for _, field := range file.Root().Columns() {
		c := &ParquetColumn{Name: field.Name(), IsCategory: slices.Contains(categories, field.Name()), file: f.Name, Unreadable: "a list or a record"}
		if field.Leaf() && !field.Repeated() {
			c.decode, c.IsText, c.Unreadable = decoderOf(field.Type(), meaningOf(file, field))
			for _, group := range file.RowGroups() {
				c.chunks = append(c.chunks, group.ColumnChunks()[field.Index()])
			}
		}
		switch hold(c.endChunk); {
		case strings.HasPrefix(c.Name, "__index_level_"):
			p.Notes = []string{f.Name + ": the index that pandas saved is left out"}
		case slices.Contains(index, any(c.Name)):
			first = append(first, c)
		default:
			p.Columns = append(p.Columns, c)
		}
	}
	p.Columns = append(first, p.Columns...)
	return p, nil
}

// meaningOf gives a column's logical type, or nil. The library's own type forgets half precision.
func meaningOf(file *parquet.File, field *parquet.Column) logical.LogicalTypeValue {
	if l := field.Type().LogicalType(); l != nil {
		return l.Value
	}
	if field.Type().Kind() == parquet.FixedLenByteArray {
		for _, element := range file.Metadata().Schema {
			if element.Name == field.Name() {
				return element.LogicalType.Value
			}
		}
	}
	return nil
}

// blameFile is deferred around the library, which panics on some damaged files.
func blameFile(name string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	if *err != nil {
		*err = fault.Input("%s: the Parquet file is damaged or cut short (%.100q)", name, (*err).Error())
	}
}

// pandasColumns reads what pandas says of the frame. An index is a column's name, or a range.
func pandasColumns(file *parquet.File) (index []any, categories []string) {
	var frame struct {
		Index   []any `json:"index_columns"`
		Columns []struct {
			Name string `json:"field_name"`
			Type string `json:"pandas_type"`
		} `json:"columns"`
	}
	text, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &frame) // other writers say nothing
	for _, c := range frame.Columns {
		if c.Type == "categorical" {
			categories = append(categories, c.Name)
		}
	}
	return frame.Index, categories
}

// ParquetBatch is room for some rows of a column.
type ParquetBatch []parquet.Value

// Read passes the next len(batch) cells to visit. Text is nil for a plain number, and valid only during
// the call. The number is NaN for a word and for a null, which has no text.
func (c *ParquetColumn) Read(batch ParquetBatch, visit func(i int, v float64, text []byte)) error {
	for done := 0; done < len(batch); {
		n, err := c.readSome(batch[done:])
		if err != nil {
			return err
		}
		for i := done; i < done+n; i++ {
			if batch[i].IsNull() {
				visit(i, math.NaN(), nil)
			} else {
				v, text := c.decode(batch[i])
				visit(i, v, text)
			}
		}
		done += n
	}
	return nil
}

func (c *ParquetColumn) readSome(batch ParquetBatch) (n int, err error) {
	defer blameFile(c.file, &err)
	if c.values == nil {
		if len(c.chunks) == 0 {
			return 0, io.ErrUnexpectedEOF
		}
		c.values, c.chunks = parquet.NewColumnChunkValueReader(c.chunks[0]), c.chunks[1:]
	}
	if n, err = c.values.ReadValues(batch); errors.Is(err, io.EOF) {
		return n, c.endChunk()
	}
	return n, err
}

func (c *ParquetColumn) endChunk() (err error) {
	if c.values != nil {
		err, c.values = c.values.Close(), nil
	}
	return err
}
