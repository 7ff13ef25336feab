package mtx

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

const start = "%%MatrixMarket matrix "

var sound = []struct {
	text string
	want []float64
}{
	{start + "coordinate real general\n% note\n\n2 3 4\n2 3 1.5\n1 2 -2\n2 1 7\n1 1 0\n", []float64{0, -2, 0, 7, 0, 1.5}},
	{"\ufeff" + start + "COORDINATE Integer General\r\n1 2 3\r\n1 2 1\r\n1 1 4\r\n1 2 2", []float64{4, 3}},
	{start + "coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n", []float64{0, 1, 1, 1}},
	{start + "coordinate real skew-symmetric\n2 2 1\n2 1 3\n", []float64{0, -3, 3, 0}},
	{start + "coordinate real general\n1 2 2\n +1\t01  +.5E1 \n\t% note\n1 2 1e-400\n", []float64{5, 0}},
	{start + "array real general\n2 3\n1\n2\n3\n4\n5\n6\n", []float64{1, 3, 5, 2, 4, 6}},
	{start + "array real symmetric\n2 2\n1\n2\n3\n", []float64{1, 2, 2, 3}},
	{start + "array real skew-symmetric\n3 3\n1\n2\n3\n", []float64{0, -1, -2, 1, 0, -3, 2, 3, 0}},
}

var faulty = map[string]string{
	"1 1 1\n":                                                            "m:1: a MatrixMarket file starts",
	start + "coordinate complex general\n":                               `"complex" entries`,
	start + "coordinate real general\n2 2\n":                             "m:2: expected the numbers",
	start + "coordinate real general\n2 2 2\n1 1 1\n":                    "after 1 of its 2",
	start + "coordinate real general\n2 2 1\n1 1 1\n2 2 1\n":             "m:4: more than the 1",
	start + "coordinate real general\n2 2 1\n0 1 1\n":                    "m:3: row 0, column 1",
	start + "coordinate real general\n2 2 1\n1 1 nan\n":                  "not a finite number",
	start + "coordinate real general\n2 2 1\n1 1\n":                      "2 fields",
	start + "coordinate real general\n2 2 1\n1 1.5\n":                    "row 1, column 1.5",
	start + "coordinate real general\n2 2 1\n1\n":                        "a row and a column",
	start + "coordinate real general\n2 2 1\n18446744073709551617 1 1\n": "row 18446744073709551617",
	start + "coordinate pattern general\n2 2 1\n1 1 1\n":                 "3 fields",
	start + "array real general\n1 1\n1.5x\n":                            `"1.5x" is not a finite`,
	start + "array real general\n1 1\n1e999\n":                           `"1e999" is not a finite`,
	start + "coordinate real symmetric\n2 3 0\n":                         "square",
	start + "coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n":           "one triangle",
	start + "coordinate real general\n99999999999 1 0\n":                 "99999999999",
	start + "coordinate real general\n200000000 1 0\n":                   "200000000 rows for 0 entries",
	start + "array real general\n1 1\n" + strings.Repeat("1", 2<<20):     "m:3: the line is longer",
}

func TestRead(t *testing.T) {
	for _, c := range sound {
		x, err := Read(strings.NewReader(c.text), "m")
		if err != nil || !Is([]byte(c.text)) {
			t.Fatalf("%q: %v", c.text, err)
		}
		checkCanonical(t, x)
		got := make([]float64, x.Rows*x.Cols)
		for i := range x.Rows {
			for k := x.Start[i]; k < x.Start[i+1]; k++ {
				got[i*x.Cols+int(x.Index[k])] = x.Value[k]
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q: got %v, want %v", c.text, got, c.want)
		}
	}
	for text, want := range faulty {
		if _, err := Read(strings.NewReader(text), "m"); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", text, err, want)
		}
	}
}

func checkCanonical(t *testing.T, x *kernel.CSR) {
	t.Helper()
	for i := range x.Rows {
		previous := int32(-1)
		for k := x.Start[i]; k < x.Start[i+1]; k++ {
			if x.Index[k] <= previous || int(x.Index[k]) >= x.Cols || x.Value[k] == 0 {
				t.Fatalf("row %d has %g in column %d, after column %d", i, x.Value[k], x.Index[k], previous)
			}
			previous = x.Index[k]
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range sound {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if x, err := Read(strings.NewReader(text), "m"); err == nil {
			checkCanonical(t, x)
		} else if !fault.IsInput(err) {
			t.Fatal(err)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const rows, cols = 20000, 100
	random := rand.New(rand.NewPCG(1, 1))
	array := fmt.Appendf(nil, "%sarray real general\n%d %d\n", start, rows, cols)
	coordinate := fmt.Appendf(nil, "%scoordinate real general\n%d %d %d\n", start, rows, rows, rows*cols)
	for range rows * cols {
		array = fmt.Appendln(array, random.NormFloat64())
		coordinate = fmt.Appendln(coordinate, 1+random.IntN(rows), 1+random.IntN(rows), random.NormFloat64())
	}
	for name, text := range map[string][]byte{"array": array, "coordinate": coordinate} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := Read(bytes.NewReader(text), name); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
