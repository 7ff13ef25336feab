package table

import (
	"fmt"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/sdk/loss"
)

func fromTool(tb testing.TB, name string) Source { return piped(fixture(tb, "saved/"+name)) }

// Each file is p.csv as NumPy, pandas or R saved it.
func TestFilesThatOtherToolsWrite(t *testing.T) {
	clean := mustLoad(t, fromTool(t, "p.csv"), Options{})
	x, y := entries(t, clean), mustEncode(t, clean, loss.Numbers, Options{}).Y
	for name, opts := range map[string]Options{
		"savetxt_comma_header.txt": {},
		"r_subset_noquote.tsv":     {},
		"r_roundtrip2.csv":         {},
		"padded.csv.gz":            {},
		"cp1251_train.csv":         {},
		"r_escape.txt":             {Ignore: []string{"n"}},
		"times.tsv":                {Ignore: []string{"start", "end"}},
		"pandas_concat.csv":        {Header: new(true)},
	} {
		t.Run(name, func(t *testing.T) { wantData(t, mustLoad(t, fromTool(t, name), opts), x, y) })
	}
	wantEqual(t, "a resample", mustLoad(t, fromTool(t, "r_bootstrap.csv"), Options{}).Schema.Names, clean.Schema.Names)
	signs := mustEncode(t, mustLoad(t, fromTool(t, "plus_minus.csv"), Options{}), loss.TwoClasses, Options{})
	wantEqual(t, "signs", signs.Schema.Encoding.Classes, []string{"+", "-"})
	if square := mustLoad(t, fromTool(t, "A_x_b_square.npz"), Options{}); square.Schema.Features != 8 || square.Schema.Targets[0] != "b" {
		t.Errorf("A x = b was read as %+v", square.Schema)
	}
	for name, want := range map[string]string{
		"pandas_concat.csv":   "data.header",
		"pandas_species.csv":  "data.header",
		"csr_parts.npz":       "save_npz",
		"cut_at_block.csv.xz": "cut short",
		"r_stray.tsv":         ":5: a quote opens here and closes on line 17",
	} {
		_, err := Load(t.Context(), fromTool(t, name), Options{})
		wantRefusal(t, err, want)
	}
}

func TestNamesInACodePageStayApart(t *testing.T) {
	for page, first := range map[string]string{"": "<f0><ee><f1><f2>", "cp1251": "рост"} {
		train := mustLoad(t, fromTool(t, "cp1251_train.csv"), Options{Encoding: page})
		reordered := fromTool(t, "cp1251_test.csv")
		reordered.Schema = &train.Schema
		wantEqual(t, "X", entries(t, mustLoad(t, reordered, Options{Encoding: page})), entries(t, train))
		wantEqual(t, "the first name", train.Schema.Names[:1], []string{first})
	}
	old := piped("b,gr\xf6\xdfe\n1,2\n")
	old.Schema = &Schema{Features: 2, IndexBase: 1, Names: []string{"gr\ufffde", "b"}}
	wantEqual(t, "for a model of format 1", entries(t, mustLoad(t, old, Options{})), []float64{2, 1})
}

func TestCompressedFilesThatAreCutAnywhereAreRefused(t *testing.T) {
	for _, name := range []string{"table.csv.xz", "table.csv.bz2", "saved/padded.csv.gz"} {
		content := strings.TrimRight(fixture(t, name), "\x00")
		for end := 6; end < len(content); end++ {
			if _, err := Load(t.Context(), piped(content[:end]), Options{}); err == nil {
				t.Errorf("%s was read, cut to %d of %d bytes", name, end, len(content))
			}
		}
	}
}

func TestHeadersAsSavetxtWritesThem(t *testing.T) {
	const spaced, commas = "12 1.5 -2\n14 2 1200.5\n16.25 3 0\n", "12,1.5,-2\n14,2,1200.5\n16.25,3,0\n"
	for _, text := range []string{"# y;a;b\n" + spaced, "y, a, b\n" + spaced, "# y, a, b\n" + spaced, "y,a,b\n" + spaced, "# y a b\n" + commas, "# y\ta\tb\n# in metres\n" + commas} {
		wantData(t, mustLoad(t, piped(text), Options{}), cleanX, cleanY)
	}
	_, err := Load(t.Context(), piped("# y a (cm) b\n"+commas), Options{})
	wantRefusal(t, err, "may be a header", "data.header=false")
	if table := mustLoad(t, piped("# made by hand\n"+commas), Options{}); table.Schema.Names != nil {
		t.Errorf("a comment gave the names %q", table.Schema.Names)
	}
}

func TestAFirstRowThatCountsFromZero(t *testing.T) {
	for text, isAmbiguous := range map[string]bool{
		"0\n0.5\n1.0\n2.5\n3.0\n":                     true,
		"0,1\n0.5,1\n1.0,0\n2.5,1\n3.0,0\n":           true,
		"0,kind\n1,cat\n2,dog\n3,cat\n4,dog\n":        true,
		"0\n0.5\n1\n2.5\n3\n":                         false,
		"0,1,0\n1,1,0\n0,0,1\n1,0,1\n1,1,1\n":         false,
		"0,0,0\n0.5,1,2\n1.0,0,1\n2.5,1,3\n3.5,0,4\n": false,
	} {
		if _, err := Load(t.Context(), piped(text), Options{}); isAmbiguous {
			wantRefusal(t, err, "data.header")
		} else if err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestALastLabelThatIsAlsoASummaryWord(t *testing.T) {
	for rows := 16370; rows < 16390; rows++ { // so that it comes to start a chunk
		text := "a,y\n1,Average\n" + strings.Repeat("2.5,Bad\n", rows) + "3,Average\n"
		if _, err := Load(t.Context(), piped(text), Options{}); err != nil {
			t.Fatal(rows, err)
		}
	}
}

func TestMatrixMarketBanners(t *testing.T) {
	for _, banner := range []string{"%MatrixMarket", "% by hand\n%%MatrixMarket"} {
		text := fmt.Sprintf("%s matrix coordinate real general\n%% a comment\n2 2 3\n1 1 1.5\n1 2 7\n2 2 8\n", banner)
		wantData(t, mustLoad(t, piped(text), Options{Target: []string{"2"}}), []float64{1.5, 0}, []float64{7, 8})
	}
}

// A setting is offered only where it would lose no row, in this file or in the training file.
func TestAdviceLosesNoRows(t *testing.T) {
	_, err := Load(t.Context(), piped("a,b,y\n1,2,3\n4,5\n6,7,9\n"), Options{})
	wantRefusal(t, err, "correct the line, or remove it")
	test := piped("a,y\n1,2\n3,5\nSource: me\n")
	test.Schema = &mustLoad(t, piped("a,y\n1,2\n"), Options{}).Schema
	_, err = Load(t.Context(), test, Options{})
	wantRefusal(t, err, "remove the rest")
}

func TestQuotesWithinCells(t *testing.T) {
	table := mustLoad(t, piped(`x,y`+"\n"+`1,"say \"hi\""`+"\n"+`2,"C:\dir\"`+"\n"+`3,"a\""b"`+"\n"+`4,"5\", or 6"`+"\n"), Options{})
	classes := mustEncode(t, table, loss.Classes, Options{}).Schema.Encoding.Classes
	wantEqual(t, "labels", classes, []string{`5", or 6`, `a\"b`, `C:\dir\`, `say "hi"`})
}
