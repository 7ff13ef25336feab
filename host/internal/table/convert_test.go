package table

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

func converted(tb testing.TB, src Source, opts Options, single bool) string {
	tb.Helper()
	dir := filepath.Join(tb.TempDir(), "out")
	table, err := Convert(tb.Context(), src, opts, Destination{Dir: dir, Float32: single})
	if err != nil {
		tb.Fatal(err)
	}
	table.Close()
	return dir
}

func TestConvertKeepsTheTable(t *testing.T) {
	files := changingFiles()
	files["signal"], files["npz"] = "1\n2\n", fixture(t, "dense.npz")
	files["dense rows, then empty ones"] = strings.Repeat("1,2,3\n", 30_000) + strings.Repeat("0,0,1\n", 70_000)
	for name, content := range files {
		t.Run(name, func(t *testing.T) {
			want := mustLoad(t, piped(content), Options{})
			dir := converted(t, piped(content), Options{}, false)
			for _, path := range []string{dir, converted(t, Source{Path: dir}, Options{}, false)} {
				got := mustLoad(t, Source{Path: path}, Options{})
				if got.Fingerprint() != want.Fingerprint() || fmt.Sprint(got.Schema) != fmt.Sprint(want.Schema) || got.Mapped != (want.X != nil) {
					t.Errorf("got %T, mapped %v, %v; want %T, %v", got.X, got.Mapped, got.Schema, want.X, want.Schema)
				}
			}
		})
	}
}

func TestConvertKeepsNamesAndLabels(t *testing.T) {
	opts := Options{Weights: "w", Task: "school", Normalize: NormalizeRows}
	dir := converted(t, piped("a,b,w,school,y\n3,4,1,north,+1\n0,2,2,south,-1\n"), opts, true)
	table := mustLoad(t, Source{Path: dir}, opts)
	if err := table.NormalizeRows(); err != nil || !table.Mapped {
		t.Fatalf("normalised rows were copied again: %v", err)
	}
	wantEqual(t, "X", table.X.(*kernel.Dense32).Data, []float32{0.6, 0.8, 0, 1})
	wantEqual(t, "weights", table.Weights, []float64{1, 2})
	schema := mustEncode(t, table, loss.TwoClasses, opts).Schema
	wantEqual(t, "names", append(schema.Names, append(schema.Encoding.Classes, schema.Encoding.Tasks...)...), []string{"a", "b", "-1", "+1", "north", "south"})

	_, err := Load(t.Context(), Source{Path: dir}, Options{Ignore: []string{"a"}})
	wantRefusal(t, err, "convert the data again")
	_, err = Load(t.Context(), Source{Path: dir, Schema: saved(t, "a,b,y\n1,2,3\n", loss.Numbers, Options{})}, Options{})
	wantRefusal(t, err, "not normalised")
}

func TestFolderAsATestFile(t *testing.T) {
	schema := saved(t, "1 8:1\n", loss.Numbers, Options{})
	for text, want := range map[string][]float64{"5 2:3\n": {0, 3, 0, 0, 0, 0, 0, 0}, "5 7:3\n": {0, 0, 0, 0, 0, 0, 3, 0}, "5 1:3 20:1\n": {3, 0, 0, 0, 0, 0, 0, 0}} {
		wantData(t, mustLoad(t, Source{Path: converted(t, piped(text), Options{}, false), Schema: schema}, Options{}), want, []float64{5})
	}
}

func TestConvertDamagesNothing(t *testing.T) {
	dir := converted(t, piped("1 9:1\n"), Options{}, false)
	convert := func(text string) error {
		table, err := Convert(t.Context(), piped(text), Options{}, Destination{Dir: dir, Float32: true})
		if err == nil {
			table.Close()
		}
		return err
	}
	if err := convert("x,y\n1,2\n"); err != nil {
		t.Fatalf("an earlier conversion was not replaced: %v", err)
	}
	wantRefusal(t, convert("x,y\n1,2\nNA,3\n"), ":3:")
	wantRefusal(t, convert("x,y\n1e300,2\n"), "single precision")
	if err := os.WriteFile(filepath.Join(dir, "notes.txt"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, convert("x,y\n5,6\n"), "new or empty folder")
	wantData(t, mustLoad(t, Source{Path: dir}, Options{}), []float64{1}, []float64{2})
	if left, _ := os.ReadDir(filepath.Dir(dir)); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}
}

func TestDamagedFoldersAreRefused(t *testing.T) {
	for _, c := range []struct{ file, old, new, want string }{
		{manifestFile, `"version": 2`, `"version": 3`, "version 3"},
		{manifestFile, `"rows": 1`, `"rows": 2`, "a start for each row"},
		{manifestFile, `"name": "y"`, `"name": "../y"`, "damaged"},
		{indexFile, "\x08\x00\x00\x00", "\x63\x00\x00\x00", "index 99"},
		{valueFile, "\xf0\x3f", "", "cut short"},
		{"y.npy", "\xf0\x3f", "\xf8\x7f", "damaged"},
	} {
		dir := converted(t, piped("1 9:1\n"), Options{}, false)
		content, _ := os.ReadFile(filepath.Join(dir, c.file))
		if err := os.WriteFile(filepath.Join(dir, c.file), []byte(strings.Replace(string(content), c.old, c.new, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Load(t.Context(), Source{Path: dir}, Options{})
		wantRefusal(t, err, c.want)
	}
}

// Each fixture is a folder as that version of the format saved it. It must never be written again.
func TestEveryVersionOfAFolderOpens(t *testing.T) {
	old := mustLoad(t, Source{Path: filepath.Join("testdata", "folder-v1")}, Options{})
	wantEqual(t, "X", entries(t, old), []float64{1, 0.5, 2, -3, 3, 4})
	wantEqual(t, "names", old.Schema.Names, []string{"id", "a"})
	wantEqual(t, "weights", old.Weights, []float64{2, 1, 1})
	wantEqual(t, "classes", mustEncode(t, old, loss.TwoClasses, Options{}).Y, []float64{1, -1, 1})

	table := mustLoad(t, Source{Path: filepath.Join("testdata", "folder-v2")}, Options{})
	wantData(t, table, studyX, studyY)
	wantEqual(t, "names", table.Schema.Names, studyNames)
	wantEqual(t, "the mean of two rows", table.MeansOf([]int32{1, 2})[:1], []float64{20})
}
