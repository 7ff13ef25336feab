package table

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// shared returns the path of one of the large public data sets, which are not in the repository.
func shared(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join("..", "..", "..", "shared", "data", name)
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("%s is absent", path)
	}
	return path
}

func piped(content string) Source { return Source{Path: "-", Stdin: strings.NewReader(content)} }

func write(tb testing.TB, name, content string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

func mustLoad(tb testing.TB, src Source, opts Options) *Table {
	tb.Helper()
	table, err := Load(tb.Context(), src, opts)
	if err != nil {
		tb.Fatal(err)
	}
	if table.Mapped {
		tb.Cleanup(func() { table.Close() })
	}
	return table
}

func mustEncode(tb testing.TB, table *Table, kind loss.Targets, opts Options) *Targets {
	tb.Helper()
	targets, err := table.Encode(kind, opts)
	if err != nil {
		tb.Fatal(err)
	}
	return targets
}

// entries returns a table's matrix in full, having checked what the kernels rely on.
func entries(tb testing.TB, table *Table) []float64 {
	tb.Helper()
	if table.X == nil {
		return nil
	}
	checkMatrix(tb, table)
	cols := table.Schema.Features
	all := make([]float64, table.Rows*cols)
	for i := range table.Rows {
		row := all[i*cols:][:cols]
		index, values := table.X.Row(i, row)
		if index == nil {
			copy(row, values)
		}
		for k, j := range index {
			row[j] = values[k]
		}
	}
	return all
}

func checkMatrix(tb testing.TB, table *Table) {
	tb.Helper()
	if rows, cols := table.X.Dims(); rows != table.Rows || cols != table.Schema.Features {
		tb.Fatalf("X is %d by %d in a table of %d by %d", rows, cols, table.Rows, table.Schema.Features)
	}
	switch x := table.X.(type) {
	case *kernel.CSR:
		if checkStarts("", x) != nil || checkIndices("", x) != nil || !isCanonical(x) || firstNotFinite(x.Value) >= 0 {
			tb.Fatalf("a malformed sparse matrix: %.200v", x)
		}
	case *kernel.Dense:
		if len(x.Data) != x.Rows*x.Cols || firstNotFinite(x.Data) >= 0 {
			tb.Fatalf("a malformed dense matrix: %.200v", x)
		}
	}
}

func wantData(tb testing.TB, table *Table, x, y []float64) {
	tb.Helper()
	wantEqual(tb, "X", entries(tb, table), x)
	wantEqual(tb, "Y", mustEncode(tb, table, loss.Numbers, Options{}).Y, y)
}

func wantEqual[T comparable](tb testing.TB, what string, got, want []T) {
	tb.Helper()
	if !slices.Equal(got, want) {
		tb.Errorf("%s: got %v, want %v (lengths %d and %d)", what, got[:min(len(got), 20)], want[:min(len(want), 20)], len(got), len(want))
	}
}

func wantClose(tb testing.TB, what string, got, want []float64, tol float64) {
	tb.Helper()
	if !floats.EqualApprox(got, want, tol) {
		tb.Errorf("%s: got %v, want %v", what, got[:min(len(got), 20)], want[:min(len(want), 20)])
	}
}

// wantRefusal checks for an error about the input, of one line or an indented list, that holds each part of want.
func wantRefusal(tb testing.TB, err error, want ...string) {
	tb.Helper()
	if !fault.IsInput(err) || strings.Contains(strings.ReplaceAll(err.Error(), "\n  ", ""), "\n") {
		tb.Fatalf("got %v, want a refusal with %q", err, want)
	}
	for _, part := range want {
		if !strings.Contains(err.Error(), part) {
			tb.Errorf("%q lacks %q", err, part)
		}
	}
}
